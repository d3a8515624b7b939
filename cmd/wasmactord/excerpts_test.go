package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
	// notCode are the fences of commands and their output.
	notCode = []string{"sh", "console", "text"}
)

// testedSource is the text, unindented, of every file that tests build or run.
func testedSource(t *testing.T, files fs.FS) string {
	t.Helper()
	templates, err := fs.Glob(files, "cmd/wasmactord/internal/languages/*/template")
	must(t, err)
	var all strings.Builder
	for _, root := range append(templates, "examples", "guest-sdk/conformance", "e2e/evolve/testdata", "host/example_test.go") {
		must(t, fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains([]string{"node_modules", "target", "build"}, entry.Name())):
				return fs.SkipDir
			case !entry.Type().IsRegular() || path.Ext(strings.TrimSuffix(name, ".tmpl")) == ".md":
				return nil
			}
			text, err := fs.ReadFile(files, name)
			all.WriteString(strings.ReplaceAll(string(text), "{{type}}", "tally"))
			return err
		}))
	}
	return indentation.ReplaceAllString(all.String(), "")
}

func TestTheCodeInTheDocsIsTakenFromTestedFiles(t *testing.T) {
	t.Parallel()
	files := os.DirFS(repo)
	source := testedSource(t, files)
	pages, err := fs.Glob(files, "docs/*-sdk.md")
	must(t, err)
	for _, page := range append(pages, "docs/operations.md") {
		excerpts := 0
		for _, block := range codeBlock.FindAllStringSubmatch(readPage(t, page), -1) {
			if block[1] == "" || slices.Contains(notCode, block[1]) {
				continue
			}
			if excerpts++; !strings.Contains(source, indentation.ReplaceAllString(block[2], "")) {
				t.Errorf("no example or template has this; update %s:\n%s", page, block[2])
			}
		}
		if excerpts == 0 {
			t.Errorf("%s shows no code", page)
		}
	}
}
