package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// shipped are the repository's files that go beside the program.
var shipped = []string{"LICENSE", "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md", "docs/*.png", "docs/*/*.png", "deploy/*/*.service", "deploy/*/*.y*ml", "deploy/*/*.json"}

const versionVariable = "github.com/wasmactor/wasmactor/internal/version.release"

type target struct{ system, arch string }

// goTool runs go for the target, free of the settings that would change what it builds.
func (t target) goTool(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	// An empty value would let in that of `go env -w`.
	cmd.Env = append(cmd.Environ(), "GOOS="+t.system, "GOARCH="+t.arch, "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off", "GOEXPERIMENT=", "GOWORK=off")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, nil
}

func (t target) build(version string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "wasmactor-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, program)
	if _, err := t.goTool("build", "-ldflags=-s -w -buildid= -X "+versionVariable+"="+version, "-o", binary, mainPath); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// archive returns the name and the bytes of the target's.
func (t target) archive(version string) (string, []byte, error) {
	notices, err := t.notices()
	if err != nil {
		return "", nil, err
	}
	binary, err := t.build(version)
	if err != nil {
		return "", nil, err
	}
	executable, extension, pack := program, ".tar.gz", packTar
	if t.system == "windows" {
		executable, extension, pack = program+".exe", ".zip", packZip
	}
	files := []file{{executable, 0o755, binary}, {"THIRD_PARTY_LICENSES.txt", 0o644, notices}}
	for _, pattern := range shipped {
		paths, _ := filepath.Glob(pattern) // The patterns are well formed.
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				return "", nil, err
			}
			files = append(files, file{filepath.ToSlash(path), 0o644, content})
		}
	}
	folder := fmt.Sprintf("%s_%s_%s_%s", program, version, t.system, t.arch)
	packed, err := pack(folder, files)
	return folder + extension, packed, err
}
