package actor_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualsSnippetsStandInTheExamples(t *testing.T) {
	repo := os.DirFS("../../..")
	unindented := func(path string) string {
		data, err := fs.ReadFile(repo, path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(data), "\t", "")
	}
	var examples string
	for _, pattern := range []string{"examples/*/*.go", "examples/checkout/*/*.go", "host/example_test.go"} {
		paths, err := fs.Glob(repo, pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			examples += unindented(path)
		}
	}
	snippets := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(unindented("docs/go-sdk.md")+unindented("docs/operations.md"), -1)
	if len(snippets) == 0 {
		t.Fatal("the manual has no Go snippets")
	}
	for _, snippet := range snippets {
		if !strings.Contains(examples, snippet[1]) {
			t.Errorf("no example contains this; update the docs:\n%s", snippet[1])
		}
	}
}
