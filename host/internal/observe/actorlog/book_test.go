package actorlog

import (
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
)

func TestLinesAreKeptWhateverTheLevelOfTheLog(t *testing.T) {
	var printed strings.Builder
	logger := Keeping(slog.New(slog.NewTextHandler(&printed, &slog.HandlerOptions{Level: slog.LevelWarn})))
	logger.Debug("replayed", "actor", "order/a/b")
	logger.Info("quiet \xff", "actor", "order/a/b")
	logger.Warn("loud", "actor", "order/a/b", "code", "panic")
	logger.Warn("of nobody")

	lines := Of(logger).Lines(abi.Address{Type: "order", ID: "a/b"})
	if len(lines) != 2 || lines[0].Text != "loud code=panic" || lines[1].Text != "quiet \uFFFD" {
		t.Errorf("kept %v", lines)
	}
	if got := printed.String(); strings.Contains(got, "quiet") || strings.Count(got, "\n") != 2 {
		t.Errorf("printed %q, want the two warnings", got)
	}
}

func TestTheOldestLinesAndActorsGoFirst(t *testing.T) {
	var b Book
	actor := func(n int) abi.Address { return abi.Address{Type: "t", ID: strconv.Itoa(n)} }
	for n := range maxLines + 1 {
		b.add(actor(0), Line{Text: strconv.Itoa(n)})
	}
	if lines := b.Lines(actor(0)); len(lines) != maxLines || lines[maxLines-1].Text != "1" {
		t.Fatalf("kept %d lines", len(lines))
	}
	long := Line{Text: strings.Repeat("x", 4096)}
	for n := range 2 * maxBytes / len(long.Text) {
		b.add(actor(2+n), long)
		b.add(actor(1), long)
	}
	if n := len(b.Lines(actor(1))); b.bytes > maxBytes || b.Lines(actor(0)) != nil || n == 0 || n*len(long.Text) > maxActorBytes {
		t.Fatalf("the book has %d bytes, and %d lines of the actor that goes on talking", b.bytes, n)
	}
	b.Forget(actor(1))
	b.ForgetAll(func(a abi.Address) bool { return a != actor(1) })
	if b.bytes != 0 || len(b.chapters) != 0 {
		t.Errorf("%d bytes are left", b.bytes)
	}
}
