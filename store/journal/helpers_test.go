package journal_test

import (
	"testing"

	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tryStart starts a standalone server. It lets go of the directory's lock, so that Close alone stops the host.
func tryStart(t *testing.T, path string) (*journal.Server, error) {
	t.Helper()
	dir, err := datadir.Open(path, "")
	check(t, err)
	defer dir.Close()
	s, err := journal.Start(t.Context(), journal.Config{Dir: dir})
	if err == nil {
		t.Cleanup(s.Close)
	}
	return s, err
}

func start(t *testing.T, path string) *journal.Server {
	t.Helper()
	s, err := tryStart(t, path)
	check(t, err)
	return s
}

func follow(t *testing.T, s *journal.Server, from record.Mark) *journal.Follower {
	t.Helper()
	f, err := s.Stream("P0").Follow(t.Context(), from)
	check(t, err)
	return f
}

func drain(t *testing.T, f *journal.Follower) (commits []string, err error) {
	for {
		commit, err := f.Next(t.Context())
		if commit == nil {
			return commits, err
		}
		commits = append(commits, string(commit))
	}
}

func replay(t *testing.T, s *journal.Server, from record.Mark) ([]string, error) {
	f, err := s.Stream("P0").Follow(t.Context(), from)
	if err != nil {
		return nil, err
	}
	return drain(t, f)
}

// write stores commits in P0 as a new owner, and returns the mark after each.
func write(t *testing.T, s *journal.Server, commits ...string) (*journal.Log, []record.Mark) {
	t.Helper()
	check(t, s.CreateStream(t.Context(), "P0"))
	f := follow(t, s, record.Mark{})
	_, err := drain(t, f)
	check(t, err)
	l, err := f.Claim(t.Context())
	check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l, appendAll(t, l, commits...)
}

func appendAll(t *testing.T, l *journal.Log, commits ...string) (marks []record.Mark) {
	t.Helper()
	for _, commit := range commits {
		mark, err := l.Append(t.Context(), []byte(commit))
		check(t, err)
		marks = append(marks, mark)
	}
	return marks
}
