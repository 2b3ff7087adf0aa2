// Command release writes an archive of the command for each platform, and their
// checksums. The same commit and Go version give the same bytes on any machine.
//
//	go run ./scripts/release [-o DIR]
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const command = "ijfw-wasm"

type target struct{ os, arch string }

var targets = []target{
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"linux", "amd64"}, {"linux", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

func main() {
	out := flag.String("o", "dist", "the `folder` to write to")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := release(*out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(out string) error {
	var documents []member
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(name)
		if err != nil {
			return fmt.Errorf("run this in the repository's top folder: %w", err)
		}
		documents = append(documents, member{name, 0o644, data})
	}
	// Everything is built before anything is written: a new file in the checkout
	// would have the later binaries stamped as modified.
	archives := make([]member, len(targets))
	var sums []byte
	for i, t := range targets {
		var err error
		if archives[i], err = t.archive(documents); err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		line := fmt.Sprintf("%x  %s\n", sha256.Sum256(archives[i].data), archives[i].name)
		fmt.Print(line)
		sums = append(sums, line...)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, file := range append(archives, member{"SHA256SUMS", 0o644, sums}) {
		if err := os.WriteFile(filepath.Join(out, file.name), file.data, file.mode); err != nil {
			return err
		}
	}
	return nil
}

// archive builds the command and packs it with the documents.
func (t target) archive(documents []member) (member, error) {
	work, err := os.MkdirTemp("", "ijfw-wasm-release")
	if err != nil {
		return member{}, err
	}
	defer os.RemoveAll(work)
	name, extension, pack := command, ".tar.gz", packTar
	if t.os == "windows" {
		name, extension, pack = command+".exe", ".zip", packZip
	}
	path := filepath.Join(work, name)
	if err := t.build(path); err != nil {
		return member{}, err
	}
	version, committed, err := stamp(path)
	if err != nil {
		return member{}, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return member{}, err
	}
	folder := fmt.Sprintf("%s_%s_%s_%s", command, version, t.os, t.arch)
	data, err := pack(folder, committed, append([]member{{name, 0o755, binary}}, documents...))
	return member{folder + extension, 0o644, data}, err
}

func (t target) build(path string) error {
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", path, "./cmd/"+command)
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
	return "", committed, errors.New("the version comes from git: run this in a clone")
}
