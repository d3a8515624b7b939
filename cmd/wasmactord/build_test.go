package main

import (
	"strings"
	"testing"
)

func TestTheSameSourceBuildsToTheSameBytesAnywhere(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("GOPROXY=off")
	for _, dir := range []string{"here", "over/there"} {
		sh.ok("new", dir+"/tally")
		sh.ok("build", dir+"/tally", "-o", dir+"/out/tally.wasm")
	}
	here, there := sh.read("here/out/tally.wasm"), sh.read("over/there/out/tally.wasm")
	if !strings.HasPrefix(here, "\x00asm") || here != there {
		t.Errorf("got different modules, of %d and %d bytes", len(here), len(there))
	}
}

func TestBuildSaysWhyAFolderIsNoBehaviour(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("rust/Cargo.toml", "")
	sh.write("library/lib.go", "package library")
	sh.write("program/main.go", "package main")
	sh.fails("no Go source", "build", "rust", "-o", "out.wasm")
	sh.fails("a behaviour is package main", "build", "library", "-o", "out.wasm")
	sh.fails("is a file", "build", "program/main.go", "-o", "out.wasm")
	sh.with("PATH=").fails("install Go", "build", "program", "-o", "out.wasm")
	sh.wantNo("out.wasm")
}
