package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var (
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	inHTML      = regexp.MustCompile(`\b(?:href|src|srcset)="([^"]+)"`)
	testName    = regexp.MustCompile(`^(Test|Fuzz)\w+$`)
	// notOurs are folders that tools fill.
	notOurs = []string{"node_modules", "target", "dist", "build"}
)

type link struct{ label, target string }

type page struct {
	links   []link
	anchors map[string]bool
}

func parse(source []byte) page {
	p := page{anchors: map[string]bool{}}
	walk(goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source)), func(n ast.Node) {
		var html []byte
		switch n := n.(type) {
		case *ast.Link:
			p.links = append(p.links, link{textOf(n, source), string(n.Destination)})
		case *ast.Image:
			p.links = append(p.links, link{target: string(n.Destination)})
		case *ast.HTMLBlock:
			html = n.Lines().Value(source)
		case *ast.RawHTML:
			html = n.Segments.Value(source)
		case *ast.Heading: // As GitHub names it.
			name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(textOf(n, source)), ""), " ", "-")
			anchor := name
			for i := 1; p.anchors[anchor]; i++ {
				anchor = fmt.Sprint(name, "-", i)
			}
			p.anchors[anchor] = true
		}
		for _, found := range inHTML.FindAllSubmatch(html, -1) {
			p.links = append(p.links, link{target: string(found[1])})
		}
	})
	return p
}

func walk(n ast.Node, visit func(ast.Node)) {
	visit(n)
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

func textOf(n ast.Node, source []byte) (all string) {
	walk(n, func(n ast.Node) {
		if part, ok := n.(*ast.Text); ok {
			all += string(part.Value(source))
		}
	})
	return all
}

// brokenLinks also checks that a link which is labelled with a test's name leads to that test.
func brokenLinks(t *testing.T, files fs.FS) (broken []string) {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || slices.Contains(notOurs, entry.Name())):
			return fs.SkipDir
		case path.Ext(name) != ".md":
			return nil
		}
		source, err := fs.ReadFile(files, name)
		for _, l := range parse(source).links {
			if !resolves(files, name, l) {
				broken = append(broken, fmt.Sprintf("%s: [%s](%s)", name, l.label, l.target))
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return broken
}

func resolves(files fs.FS, from string, l link) bool {
	to, err := url.Parse(l.target)
	if err != nil || to.IsAbs() {
		return err == nil
	}
	name := from
	if to.Path != "" {
		name = path.Join(path.Dir(from), to.Path)
	}
	info, err := fs.Stat(files, name)
	if err != nil {
		return false
	} else if info.IsDir() {
		name = path.Join(name, "README.md")
	}
	source, _ := fs.ReadFile(files, name) // A folder need have no page.
	if testName.MatchString(l.label) {
		return strings.Contains(string(source), "\nfunc "+l.label+"(")
	}
	return to.Fragment == "" || parse(source).anchors[to.Fragment]
}

func TestEveryLinkAnchorAndNamedTestExists(t *testing.T) {
	for _, l := range brokenLinks(t, os.DirFS("..")) {
		t.Errorf("this leads nowhere: %s", l)
	}
}

func TestEachGuaranteeNamesATest(t *testing.T) {
	source, err := os.ReadFile("guarantees.md")
	if err != nil {
		t.Fatal(err)
	}
	promises := regexp.MustCompile(`(?m)^## \d+\. `).Split(string(source), -1)[1:]
	if len(promises) == 0 {
		t.Fatal("the page has no promise")
	}
	for i, promise := range promises {
		if !slices.ContainsFunc(parse([]byte(promise)).links, func(l link) bool { return testName.MatchString(l.label) }) {
			t.Errorf("promise %d names no test", i+1)
		}
	}
}

func TestOnlyBrokenLinksAreFound(t *testing.T) {
	got := brokenLinks(t, fstest.MapFS{
		"a_test.go": {Data: []byte("package a\nfunc TestHere(t *testing.T) {}")},
		"b/b.md":    {Data: []byte("# `Two` words, more\n# Two words more\n```\n# code\n[x](nowhere)\n```")},
		"a.md": {Data: []byte("[ok](b/b.md#two-words-more-1) [ok](b) [ok](https://example.com/x) [`TestHere`](a_test.go) `[x](nowhere)`\n" +
			`[1](c.md) [2](b/b.md#code) [3](#b) [TestGone](a_test.go) [FuzzGone](a_test.go) <img src="c.png">`)},
	})
	want := []string{"a.md: [1](c.md)", "a.md: [2](b/b.md#code)", "a.md: [3](#b)", "a.md: [TestGone](a_test.go)", "a.md: [FuzzGone](a_test.go)", "a.md: [](c.png)"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
