package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// The client is one npm package, and each platform's command is another. The client
// lists them all as optional, and npm installs the one whose os and cpu match.

// inNode returns the target as process.platform and process.arch name it.
func (t target) inNode() (platform, arch string) {
	names := map[string]string{"windows": "win32", "amd64": "x64"}
	return cmp.Or(names[t.os], t.os), cmp.Or(names[t.arch], t.arch)
}

func (t target) npmName() string {
	platform, arch := t.inNode()
	return command + "-" + platform + "-" + arch
}

// npmVersion leaves out "+dirty", as npm would.
func (b binary) npmVersion() string {
	return strings.TrimSuffix(strings.TrimPrefix(b.version, "v"), "+dirty")
}

// npmClient packs the Node client, for every platform.
func (b binary) npmClient(src *sources) (member, error) {
	binaries := map[string]string{}
	for _, t := range targets {
		binaries[t.npmName()] = b.npmVersion()
	}
	manifest := map[string]any{"optionalDependencies": binaries}
	for name, value := range src.nodeManifest {
		manifest[name] = value
	}
	return b.packNpm(command, manifest, slices.Concat(src.node, []member{src.license, src.nodeReadme}))
}

// npmBinary packs the command.
func (b binary) npmBinary(src *sources) (member, error) {
	platform, arch := b.inNode()
	file := b.in("bin")
	return b.packNpm(b.npmName(), map[string]any{
		"description":     fmt.Sprintf("The %s command for %s on %s", command, platform, arch),
		"license":         "SEE LICENSE IN " + src.notices.name,
		"os":              []string{platform},
		"cpu":             []string{arch},
		"bin":             map[string]string{command: file.name},
		"preferUnplugged": true, // Yarn cannot start a program that it keeps in an archive
	}, []member{file, src.license, src.notices})
}

func (b binary) packNpm(name string, manifest map[string]any, members []member) (member, error) {
	manifest["name"], manifest["version"] = name, b.npmVersion()
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(manifest); err != nil {
		return member{}, err
	}
	data, err := packTar("package", b.committed, append([]member{{"package.json", 0o644, text.Bytes()}}, members...))
	return member{fmt.Sprintf("%s-%s.tgz", name, b.npmVersion()), 0o644, data}, err
}
