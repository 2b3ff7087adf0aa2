package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// wheelPlatforms has each target's tags. The command is static, so any C library will do,
// and Go 1.26 needs macOS 12.
var wheelPlatforms = map[target][]string{
	{"darwin", "amd64"}:  {"macosx_12_0_x86_64"},
	{"darwin", "arm64"}:  {"macosx_12_0_arm64"},
	{"linux", "amd64"}:   {"manylinux2014_x86_64", "manylinux_2_17_x86_64", "musllinux_1_1_x86_64"},
	{"linux", "arm64"}:   {"manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64"},
	{"windows", "amd64"}: {"win_amd64"},
	{"windows", "arm64"}: {"win_arm64"},
}

const wheelMetadata = `Metadata-Version: 2.4
Name: ijfw-wasm
Version: %s
Summary: %s
License-File: %s
License-File: %s
Requires-Python: >=3.9
Provides-Extra: remote
Requires-Dist: websockets>=15; extra == "remote"
Classifier: Typing :: Typed
Description-Content-Type: text/markdown

%s`

// wheel packs the Python client with the command.
func (b binary) wheel(src *sources) (member, error) {
	version, err := pythonVersion(b.version)
	if err != nil {
		return member{}, err
	}
	name, platforms := "ijfw_wasm-"+version, wheelPlatforms[b.target]
	info := func(file string, data []byte) member { return member{name + ".dist-info/" + file, 0o644, data} }

	about := []byte("Wheel-Version: 1.0\nGenerator: ijfw-wasm-release\nRoot-Is-Purelib: false\n")
	for _, platform := range platforms {
		about = fmt.Appendf(about, "Tag: py3-none-%s\n", platform)
	}
	members := slices.Concat(src.python, []member{
		b.in("ijfw_wasm/bin"),
		info("licenses/"+src.license.name, src.license.data),
		info("licenses/"+src.notices.name, src.notices.data),
		info("METADATA", fmt.Appendf(nil, wheelMetadata, version, src.description, src.license.name, src.notices.name, src.pythonReadme.data)),
		info("WHEEL", about),
		info("entry_points.txt", []byte("[console_scripts]\nijfw-wasm = ijfw_wasm.__main__:main\n")),
	})
	record := info("RECORD", nil)
	for _, m := range members {
		sum := sha256.Sum256(m.data)
		record.data = fmt.Appendf(record.data, "%s,sha256=%s,%d\n", m.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(m.data))
	}
	record.data = fmt.Appendf(record.data, "%s,,\n", record.name)

	data, err := packZip("", b.committed, append(members, record))
	return member{fmt.Sprintf("%s-py3-none-%s.whl", name, strings.Join(platforms, ".")), 0o644, data}, err
}

// goVersion matches a tag, or the pseudo-version of a commit after one.
var goVersion = regexp.MustCompile(`^v(\d+\.\d+\.\d+)(?:-(alpha|beta|rc)\.?(\d+))?(?:[-.](?:0\.)?(\d{14})-([0-9a-f]+))?(?:\+(dirty))?$`)

// pythonVersion spells a version of Go's as PEP 440 does, in the same order.
func pythonVersion(version string) (string, error) {
	m := goVersion.FindStringSubmatch(version)
	if m == nil {
		return "", fmt.Errorf("a wheel cannot have the version %s: use a tag such as v1.2.3 or v1.2.3-rc.1", version)
	}
	python, stage, number, committed := m[1], m[2], m[3], m[4]
	python += map[string]string{"alpha": "a", "beta": "b", "rc": "rc"}[stage] + number
	if committed != "" && stage != "" { // Go has not raised the number, as it does after a release
		python += ".post0"
	}
	if committed != "" {
		python += ".dev" + committed
	}
	if m[5] != "" {
		m[5] = "g" + m[5] // a hash of digits alone would lose its zeros
	}
	if local := strings.Trim(m[5]+"."+m[6], "."); local != "" {
		python += "+" + local
	}
	return python, nil
}
