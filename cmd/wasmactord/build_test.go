package main

import "testing"

func TestBuildSaysWhyAFolderIsNoBehaviour(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("notes/notes.txt", "")
	sh.write("library/lib.go", "package library")
	sh.write("program/main.go", "package main")
	sh.fails("no Go source", "build", "notes", "-o", "out.wasm")
	sh.fails("a behaviour is package main", "build", "library", "-o", "out.wasm")
	sh.fails("is a file", "build", "program/main.go", "-o", "out.wasm")
	sh.with("PATH=").fails("install Go", "build", "program", "-o", "out.wasm")
	sh.wantNo("out.wasm")
}
