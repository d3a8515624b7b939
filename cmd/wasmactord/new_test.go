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

	for range 2 {
		project.with("GOWORK=").passesItsTests()
		project.with("GOWORK=off").passesItsTests()
		project.goes("mod", "tidy")
	}
	must(t, fs.WalkDir(os.DirFS(project.path("sdk")), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata") {
			t.Errorf("the project holds sdk/%s", name)
		}
		return err
	}))
}

// The modules come from the cache that building this test has filled.
func TestANewProjectCanUseTheWorld(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("GOPROXY=off", "GOWORK=")
	sh.ok("new", "shop")
	project := sh.in("shop")
	project.goes("mod", "tidy") // It drops from go.mod and go.sum all that is not imported yet.
	project.write("world_test.go", `package main

import (
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest/world"
)

func TestInAWorld(t *testing.T) {
	w := world.New(t, behaviour)
	w.Tell("shop/a", Add{By: 2})
	w.Restart().State("shop/a", State{Total: 2})
}
`)
	sums := project.read("go.work.sum")
	project.passesItsTests()
	if project.read("go.work.sum") != sums {
		t.Error("the project came without some of the checksums that it needs")
	}
	// This fails if the SDK imports a package that is not embedded, or a module that it does not require.
	project.in("sdk").with("GOWORK=off").goes("list", "-deps", "./...")
}

func (s *shell) goes(args ...string) string {
	s.t.Helper()
	out, err := s.command("go", args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func (s *shell) passesItsTests() {
	s.t.Helper()
	if out := s.goes("test", "-trimpath", "./..."); !strings.HasPrefix(out, "ok") {
		s.t.Errorf("no test ran:\n%s", out)
	}
}

func TestNewRefusesWithoutWriting(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("taken/notes.txt", "mine")
	sh.fails("not empty", "new", "taken")
	sh.fails("new or empty folder", "new", "taken/notes.txt")
	sh.wantNo("taken/go.mod")
	sh.fails("--lang cobol is not available", "new", "other", "--lang", "cobol")
	sh.wantNo("other")
}
