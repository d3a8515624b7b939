package journal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
)

// noise marks what NATS says about routes, which the host says better and less
// often, and about options that were chosen knowingly.
var noise = []string{" - rid:", "connect to route", "Maximum payloads over", "Plaintext passwords", "Waiting for routing"}

// logger passes on what NATS says, which is also the only way to hear of some failures.
type logger struct {
	log  *slog.Logger
	fail context.CancelCauseFunc
}

func (l *logger) say(level slog.Level, format string, args []any) string {
	text := fmt.Sprintf(format, args...)
	if slices.ContainsFunc(noise, func(mark string) bool { return strings.Contains(text, mark) }) {
		level = slog.LevelDebug
	}
	l.log.Log(context.Background(), level, "jetstream", "says", text)
	return text
}

func (l *logger) Tracef(string, ...any)              {}
func (l *logger) Debugf(string, ...any)              {}
func (l *logger) Noticef(format string, args ...any) { l.say(slog.LevelDebug, format, args) }
func (l *logger) Warnf(format string, args ...any)   { l.say(slog.LevelWarn, format, args) }

// Errorf watches for a failed write, after which JetStream leaves its publisher unanswered.
func (l *logger) Errorf(format string, args ...any) {
	text := l.say(slog.LevelError, format, args)
	if _, cause, failed := strings.Cut(text, "ritical write error: "); failed {
		l.fail(fmt.Errorf("%w: %s", ErrWrite, cause))
	}
}

func (l *logger) Fatalf(format string, args ...any) {
	l.fail(errors.New(l.say(slog.LevelError, format, args)))
}
