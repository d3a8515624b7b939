package main

import (
	"os"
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
	// changesNothing matches the commands that may be repeated until a tell has been handled.
	changesNothing = regexp.MustCompile(`^wasmactord (why|dead-letters --)`)
)

func TestTheSessionsInTheDocsRunAsShown(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(repo, "docs/cli.md"))
	must(t, err)
	steps := parseSessions(string(page))
	for _, node := range newParser(&cli{}, nil).Model.Children {
		if !strings.Contains(string(page), "$ wasmactord "+node.Name) {
			t.Errorf("no session shows %s", node.Name)
		}
	}

	sh := newShell(t)
	for _, dir := range []string{"examples", "guest-sdk"} {
		must(t, os.Symlink(filepath.Join(repo, dir), sh.path(dir)))
	}
	for _, s := range steps {
		var got string
		var err error
		matches := func() bool { got, err = sh.script(s.command); return s.shows(got) }
		switch args := strings.Fields(s.command); {
		case args[1] == "dev" || args[1] == "serve":
			d := sh.start(args[1:]...)
			sh = sh.with("WASMACTOR_SERVER=" + d.url)
			eventually(func() bool {
				got = logLine.ReplaceAllString(strings.ReplaceAll(d.printed(), d.url, "http://127.0.0.1:8080"), "")
				return strings.Count(got, "\n") >= strings.Count(s.output, "\n")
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
