package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A step is one command of a session in the docs, and what is shown after it.
type step struct{ command, output string }

var (
	session = regexp.MustCompile("(?s)```console\n(.*?)```")
	spaces  = regexp.MustCompile(` +`)
	logLine = regexp.MustCompile(`(?m)^time=.*\n`)
	// changesNothing matches the commands that may be repeated until a tell has been handled, or an index filled.
	changesNothing = regexp.MustCompile(`^wasmactord (why|dead-letters --|actors)`)
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(repo, name))
	must(t, err)
	return string(page)
}

func TestTheDocsShowEveryCommand(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(repo, "docs", "*.md"))
	must(t, err)
	var page string
	for _, path := range pages {
		page += readPage(t, "docs/"+filepath.Base(path))
	}
	for _, node := range newParser(&cli{}, nil).Model.Children {
		if !node.Hidden && !strings.Contains(page, "$ wasmactord "+node.Name) {
			t.Errorf("no session shows %s", node.Name)
		}
		for _, sub := range node.Children {
			if sub != node.DefaultCmd && !strings.Contains(page, sub.FullPath()) {
				t.Errorf("no page shows %s", sub.FullPath())
			}
		}
	}
}

func TestTheSessionsInTheDocsRunAsShown(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"README.md", "docs/cli.md", "docs/events.md", "docs/http.md", "docs/upgrades.md", "docs/live.md"} {
		t.Run(name, func(t *testing.T) { runSessions(t, readPage(t, name)) })
	}
}

func runSessions(t *testing.T, page string) {
	const shownURL = "http://127.0.0.1:8080"
	if _, err := exec.LookPath("curl"); err != nil && strings.Contains(page, "$ curl") {
		t.Skip("this page needs curl")
	}
	// The test's own binary stands in for the one that go run would build.
	steps := parseSessions(strings.ReplaceAll(page, "$ go run ./cmd/wasmactord", "$ wasmactord"))
	if len(steps) == 0 {
		t.Fatal("the page has no session")
	}
	url := "http://127.0.0.1:0"
	sh := newShell(t)
	for _, dir := range []string{"examples", "guest-sdk"} {
		must(t, os.Symlink(filepath.Join(repo, dir), sh.path(dir)))
	}
	for _, s := range steps {
		var got string
		var err error
		matches := func() bool {
			got, err = sh.script(quietCurl(strings.ReplaceAll(s.command, shownURL, url)))
			return s.shows(got)
		}
		switch args := strings.Fields(s.command); {
		case args[1] == "dev" || args[1] == "serve":
			d := sh.start(args[1:]...)
			sh, url = sh.with("WASMACTOR_SERVER="+d.url), d.url
			eventually(func() bool {
				got = logLine.ReplaceAllString(strings.ReplaceAll(d.printed(), d.url, shownURL), "")
				return s.shows(got)
			})
		case changesNothing.MatchString(s.command):
			eventually(matches)
		default:
			matches()
		}
		if wantFailure := strings.HasPrefix(s.output, "wasmactord:"); !s.shows(got) || (err != nil) != wantFailure {
			t.Fatalf("$ %s\nended with %v and printed:\n%s\nbut the docs show:\n%s", s.command, err, got, s.output)
		}
	}
}

// quietCurl leaves out the progress meter, which curl shows only when it is not on a terminal.
func quietCurl(command string) string {
	if rest, ok := strings.CutPrefix(command, "curl "); ok {
		return "curl -sS --noproxy '*' " + rest
	}
	return command
}

func parseSessions(page string) (steps []step) {
	for _, block := range session.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				steps = append(steps, step{command: strings.TrimSpace(command)})
			} else {
				steps[len(steps)-1].output += line
			}
		}
	}
	return steps
}

// shows reports whether got is what the docs show, but for widths and "…".
func (s step) shows(got string) bool {
	squeeze := func(text string) string { return spaces.ReplaceAllString(strings.TrimSpace(text), " ") }
	pattern := strings.ReplaceAll(regexp.QuoteMeta(squeeze(s.output)), "…", ".*")
	return regexp.MustCompile(`(?s)^` + pattern + `$`).MatchString(squeeze(got))
}

// script runs a line of shell, and keeps the variables that the sessions set.
func (s *shell) script(line string) (string, error) {
	const keep = `printf 'id=%s\nWASMACTOR_TOKEN=%s' "$id" "$WASMACTOR_TOKEN" > .variables`
	out, err := s.command("sh", "-c", line+" && "+keep).CombinedOutput()
	if err == nil {
		s.env = append(s.env, strings.Split(s.read(".variables"), "\n")...)
	}
	return string(out), err
}
