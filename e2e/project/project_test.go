package project

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var shared *Host

func TestMain(m *testing.M) { Main(m, Share(&shared)) }

// rejection is the code with which every new project refuses to go below zero.
const rejection = "below_zero"

type project struct {
	t     *testing.T
	dir   string
	tests []string // The commands that new suggests.
}

var suggested = regexp.MustCompile(`(?s)\n  cd [^\n]*\n(.*)\n  wasmactord dev\n`)

func create(t *testing.T, language, parent string) project {
	t.Helper()
	p := project{t: t, dir: filepath.Join(t.TempDir(), parent, "tally")}
	out, err := Command(Binary, "new", p.dir, "--lang", language).CombinedOutput()
	next := suggested.FindSubmatch(out)
	Check(t, Unless(err == nil && next != nil, "new ended with %v, and printed:\n%s", err, out))
	p.tests = strings.Split(string(next[1]), "\n")
	return p
}

// try runs lines of shell in the project, with wasmactord on PATH.
func (p project) try(script string, env ...string) (string, error) {
	cmd := Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.dir, slices.Concat(cmd.Env, []string{
		"PATH=" + filepath.Dir(Binary) + string(os.PathListSeparator) + os.Getenv("PATH"), "BINARY=" + Binary,
		"WASMACTOR_SERVER=" + *shared.URL.Load(), "WASMACTOR_TOKEN=" + shared.Token,
	}, env)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (p project) run(script string) string {
	p.t.Helper()
	out, err := p.try(script)
	Check(p.t, Unless(err == nil, "%s: %v\n%s", script, err, out))
	return out
}

func (p project) build() []byte {
	p.t.Helper()
	p.run(`"$BINARY" build -o ../tally.wasm`)
	wasm, err := os.ReadFile(filepath.Join(p.dir, "../tally.wasm"))
	Check(p.t, err)
	return wasm
}

// behaviour finds the file that an author edits. Call it before any tool has written to the project.
func (p project) behaviour() (path, source string) {
	p.t.Helper()
	Check(p.t, fs.WalkDir(os.DirFS(p.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(filepath.Join(p.dir, name)) // A folder has none.
		isCode := !strings.HasPrefix(name, "sdk/") && !strings.Contains(name, "test") && filepath.Ext(name) != ".md"
		if isCode && bytes.Contains(text, []byte(rejection)) {
			path, source = filepath.Join(p.dir, name), string(text)
		}
		return err
	}))
	Check(p.t, Unless(path != "", "no source file in %s has %q", p.dir, rejection))
	return path, source
}

// The steps share a project, since its first build is the slow one.
func TestFromNewToDev(t *testing.T) {
	for _, language := range Languages {
		t.Run(language, func(t *testing.T) {
			Needs(t, language)
			Parallel(t)
			p := create(t, language, "my projects")
			path, source := p.behaviour()
			save := func(text string) { Check(t, os.WriteFile(path, []byte(text), 0o644)) }
			p.run(strings.Join(p.tests, "\n"))

			here, there := p.build(), create(t, language, "some/where/else").build()
			Check(t, Unless(bytes.Equal(here, there), "two folders gave different modules, of %d and %d bytes", len(here), len(there)))

			p.run(`"$BINARY" deploy . --as ` + language)
			shared.Type(t, language).Fresh().Ask("add", `{"by":2}`).Replies(`{"total":2}`)

			dev := NewHost(t)
			dev.Args, dev.Token = []string{"dev", p.dir}, ""
			dev.Start(t)
			prints := func(pattern string) {
				t.Helper()
				Eventually(t, func() error {
					return Unless(regexp.MustCompile(pattern).MatchString(dev.Output.String()), "dev has not printed %s", pattern)
				})
			}
			a := dev.Type(t, "tally").Fresh()
			a.Ask("add", `{"by":1}`).Replies(`{"total":1}`)
			a.Ask("add", `{"by":-5}`).FailsAs(422, rejection)

			save(source + ") no language reads this\n")
			prints(fmt.Sprintf(`(?s)%s\D{1,8}%d\b.*old code`, regexp.QuoteMeta(filepath.Base(path)), strings.Count(source, "\n")+1))
			a.Ask("add", `{"by":1}`).Replies(`{"total":2}`)

			// As an editor on Windows saves it.
			save("\ufeff" + strings.NewReplacer(rejection, "too_low", "\n", "\r\n").Replace(source))
			prints(`deployed tally version 2`)
			a.Ask("add", `{"by":-5}`).FailsAs(422, "too_low")
			a.Ask("add", `{"by":1}`).Replies(`{"total":3}`)
			dev.Terminate(t)
		})
	}
}

// This needs no language's tools, so it is never skipped.
func TestAMissingToolIsNamedWithHowToInstallIt(t *testing.T) {
	for _, language := range Languages {
		t.Run(language, func(t *testing.T) {
			Parallel(t)
			p, empty := create(t, language, ""), t.TempDir()
			bare := []string{"PATH=" + empty, "HOME=" + empty, "WASMACTOR_BUILD_CACHE=" + empty}
			advice := regexp.MustCompile(`(?i)\binstall\b`)

			out, err := p.try(`"$BINARY" build -o tally.wasm`, bare...)
			Check(t, Unless(err != nil && advice.MatchString(out), "build ended with %v, and printed:\n%s", err, out))
			t.Log(out)

			out, err = p.try(`"$BINARY" languages`, bare...)
			row := regexp.MustCompile(`(?m)^` + language + ` .*`).FindString(out)
			Check(t, Unless(err == nil && advice.MatchString(row), "languages ended with %v, and printed:\n%s", err, out))
		})
	}
}
