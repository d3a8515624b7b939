package plants

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/plant"
)

var sow = flag.Bool("plants", false, "build the product with each planted bug, and expect its test to fail")

type bug struct {
	Name    string
	Edits   []plant.Edit
	Package string
	Test    string   // As for -run, starting with a whole name.
	Flags   []string // For the test.
	Says    string   // A pattern in the failure, so that one for another cause does not count.
}

func TestPlantedBugsAreCaught(t *testing.T) {
	files, err := filepath.Glob("testdata/*.yaml")
	Check(t, err)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml"), func(t *testing.T) {
			text, err := os.ReadFile(file)
			Check(t, err)
			var bugs []bug
			decoder := yaml.NewDecoder(bytes.NewReader(text))
			decoder.KnownFields(true)
			Check(t, decoder.Decode(&bugs))
			for _, b := range bugs {
				t.Run(b.Name, b.check)
			}
		})
	}
}

func (b bug) check(t *testing.T) {
	overlay, err := plant.Overlay(t.TempDir(), Root, b.Edits...)
	Check(t, err)
	name, _, _ := strings.Cut(b.Test, "/")
	if b.Says == "" || !declares(t, b.Package, name) {
		t.Fatalf("the plant needs a test of %s, and what that says", b.Package)
	}
	if !*sow {
		return
	}
	cmd := Command("go", append([]string{"test", "./" + b.Package, "-count", "1", "-vet", "off", "-failfast", "-run", "^" + b.Test}, b.Flags...)...)
	// Through the environment the edits also reach the binary that the test builds.
	cmd.Env = append(cmd.Env, "E2E_BINARY=", "GOFLAGS="+os.Getenv("GOFLAGS")+" -overlay="+overlay)
	out, _ := cmd.CombinedOutput()
	if said := regexp.MustCompile(".*(" + b.Says + ").*").Find(out); said != nil && bytes.Contains(out, []byte("--- FAIL: "+name)) {
		t.Logf("%.200s", bytes.TrimSpace(said))
	} else {
		t.Errorf("%s did not fail with %q:\n%.6000s", b.Test, b.Says, out)
	}
}

func declares(t *testing.T, dir, test string) bool {
	files, err := filepath.Glob(filepath.Join(Root, dir, "*_test.go"))
	Check(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		Check(t, err)
		if bytes.Contains(text, []byte("\nfunc "+test+"(")) {
			return true
		}
	}
	return false
}
