package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestANewProjectPassesItsTestAnywhereOffline(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("GOPROXY=off", "GOMODCACHE="+t.TempDir())
	sh.write("go.mod", "module outer\n\ngo 1.26\n")
	sh.write("go.work", "go 1.26\n\nuse .\n")
	sh.prints("behaviour my-shop.", "new", "2 My Shop!", "--lang", "go")
	project := sh.in("2 My Shop!")

	for _, workspace := range []string{"GOWORK=", "GOWORK=off"} {
		out, err := project.with(workspace).command("go", "test", "-trimpath", "./...").CombinedOutput()
		if err != nil || !strings.HasPrefix(string(out), "ok") {
			t.Errorf("with %s: %v\n%s", workspace, err, out)
		}
	}
	if out, err := project.in("sdk").with("GOWORK=off").command("go", "list", "-deps", "./...").CombinedOutput(); err != nil {
		t.Errorf("the SDK imports a package that is not embedded: %v\n%s", err, out)
	}
	must(t, fs.WalkDir(os.DirFS(project.path("sdk")), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata") {
			t.Errorf("the project holds sdk/%s", name)
		}
		return err
	}))
}

func TestNewRefusesWithoutWriting(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("taken/notes.txt", "mine")
	sh.fails("not empty", "new", "taken")
	sh.fails("new or empty folder", "new", "taken/notes.txt")
	sh.wantNo("taken/go.mod")
	sh.fails("--lang rust is not available", "new", "other", "--lang", "rust")
	sh.wantNo("other")
}
