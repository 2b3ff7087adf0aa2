// Command release writes an archive, a wheel and an npm package of the command for each
// platform, and their checksums. The same commit and Go version give the same bytes on
// any machine.
//
//	go run ./scripts/release [-o DIR] [-platform OS/ARCH] [-snapshot]
package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/licenses"
)

const command = "ijfw-wasm"

type target struct{ os, arch string }

var targets = []target{
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"linux", "amd64"}, {"linux", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

func (t target) String() string { return t.os + "/" + t.arch }

// executable is the name of the command's file.
func (t target) executable() string {
	if t.os == "windows" {
		return command + ".exe"
	}
	return command
}

func main() {
	out := flag.String("o", "dist", "the `folder` to write to")
	snapshot := flag.Bool("snapshot", false, "do not ask git, and call the version v0.0.0")
	chosen := targets
	flag.Func("platform", "build only `OS/ARCH`, such as linux/amd64", func(name string) error {
		i := slices.IndexFunc(targets, func(t target) bool { return t.String() == name })
		if i < 0 {
			return fmt.Errorf("choose one of %v", targets)
		}
		chosen = targets[i : i+1]
		return nil
	})
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := release(*out, chosen, *snapshot); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(out string, chosen []target, snapshot bool) error {
	src, err := readSources(os.DirFS("."))
	if err != nil {
		return fmt.Errorf("run this in the repository's top folder: %w", err)
	}
	// Everything is built before anything is written: a new file in the checkout
	// would have the later binaries stamped as modified.
	var files []member
	for i, t := range chosen {
		b, err := t.compile(snapshot)
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		packers := []func(*sources) (member, error){b.archive, b.wheel, b.npmBinary}
		if i == len(chosen)-1 {
			packers = append(packers, b.npmClient)
		}
		for _, pack := range packers {
			file, err := pack(src)
			if err != nil {
				return fmt.Errorf("%s: %w", t, err)
			}
			files = append(files, file)
		}
	}
	var sums []byte
	for _, file := range files {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(file.data), file.name)
	}
	fmt.Printf("%s", sums)
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, file := range append(files, member{"SHA256SUMS", 0o644, sums}) {
		if err := os.WriteFile(filepath.Join(out, file.name), file.data, file.mode); err != nil {
			return err
		}
	}
	return nil
}

// sources has what is packed beside the command.
type sources struct {
	license, readme member
	notices         member // the licences of all that is in the command

	python, node             []member // the clients' code, by its path in a package
	pythonReadme, nodeReadme member
	nodeManifest             map[string]json.RawMessage // raw, since the order of exports matters
	description              string
}

func readSources(root fs.FS) (_ *sources, err error) {
	read := func(dir string, patterns ...string) (members []member) {
		for _, pattern := range patterns {
			names, _ := fs.Glob(root, path.Join(dir, pattern)) // the patterns are well formed
			if len(names) == 0 {
				names = []string{path.Join(dir, pattern)} // for the error
			}
			for _, name := range names {
				data, failure := fs.ReadFile(root, name)
				err = cmp.Or(err, failure)
				members = append(members, member{strings.TrimPrefix(name, dir+"/"), 0o644, data})
			}
		}
		return members
	}
	src := &sources{
		license:      read(".", "LICENSE")[0],
		readme:       read(".", "README.md")[0],
		python:       read("sdk/python", "ijfw_wasm/*.py", "ijfw_wasm/py.typed"),
		pythonReadme: read("sdk/python", "README.md")[0],
		node:         read("sdk/node", "index.*", "lib/*.js"),
		nodeReadme:   read("sdk/node", "README.md")[0],
	}
	manifest := read("sdk/node", "package.json")[0]
	var notices bytes.Buffer
	err = cmp.Or(err, json.Unmarshal(manifest.data, &src.nodeManifest), json.Unmarshal(src.nodeManifest["description"], &src.description), licenses.Write(&notices))
	src.notices = member{"THIRD_PARTY_LICENSES", 0o644, notices.Bytes()}
	return src, err
}

// binary is the command, built for a target.
type binary struct {
	target
	data      []byte
	version   string // as Go writes it, such as v1.2.3
	committed time.Time
}

func (t target) compile(snapshot bool) (b binary, err error) {
	work, err := os.MkdirTemp("", "ijfw-wasm-release")
	if err != nil {
		return b, err
	}
	defer os.RemoveAll(work)
	b = binary{target: t, version: "v0.0.0", committed: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	path := filepath.Join(work, t.executable())
	if err := t.build(path, !snapshot); err != nil {
		return b, err
	}
	if !snapshot {
		if b.version, b.committed, err = stamp(path); err != nil {
			return b, err
		}
	}
	b.data, err = os.ReadFile(path)
	return b, err
}

// in returns the command as a file in folder.
func (b binary) in(folder string) member {
	return member{path.Join(folder, b.executable()), 0o755, b.data}
}

// archive packs the command with the documents.
func (b binary) archive(src *sources) (member, error) {
	extension, pack := ".tar.gz", packTar
	if b.os == "windows" {
		extension, pack = ".zip", packZip
	}
	folder := fmt.Sprintf("%s_%s_%s_%s", command, b.version, b.os, b.arch)
	data, err := pack(folder, b.committed, []member{b.in(""), src.license, src.readme})
	return member{folder + extension, 0o644, data}, err
}

func (t target) build(path string, stamped bool) error {
	cmd := exec.Command("go", "build", "-trimpath", fmt.Sprint("-buildvcs=", stamped), "-ldflags=-s -w", "-o", path, "./cmd/"+command)
	// The user's own settings must not reach the binary.
	cmd.Env = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOEXPERIMENT=", "GOFIPS140=off", "GOWORK=off")
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	return cmd.Run()
}

// stamp returns the version that a binary reports, and the time of its commit.
func stamp(path string) (version string, committed time.Time, err error) {
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return "", committed, err
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			committed, err = time.Parse(time.RFC3339, setting.Value)
			return info.Main.Version, committed, err
		}
	}
	return "", committed, errors.New("the version comes from git: run this in a clone, or with -snapshot")
}
