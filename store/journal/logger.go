package journal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/wasmactor/wasmactor/store/journal/internal/admission"
)

// noise marks what NATS says about routes and quorums, which the host says better and less
// often, about options that were chosen knowingly, and about its routine.
var noise = []string{
	" - rid:", "connect to route", "Waiting for routing",
	"Maximum payloads over", "Plaintext passwords", "failed to be ready for connections",
	"Metalayer blocking snapshot", "resetting first sequence", "Stream state outdated", "prior state file",
	"our server was removed", "has NO quorum, stalled", "Catchup for stream",
}

// logger passes on what NATS says, which is also the only way to hear of some failures.
type logger struct{ server *Server }

func (l logger) say(level slog.Level, format string, args []any) string {
	text := fmt.Sprintf(format, args...)
	if slices.ContainsFunc(noise, func(mark string) bool { return strings.Contains(text, mark) }) {
		level = slog.LevelDebug
	}
	l.server.log.Log(context.Background(), level, "jetstream", "says", text)
	return text
}

func (l logger) Tracef(string, ...any)              {}
func (l logger) Debugf(format string, args ...any)  { l.server.hearDebugging(format, args) }
func (l logger) Noticef(format string, args ...any) { l.say(slog.LevelDebug, format, args) }

// unrepaired is a stream whose torn end could not be cut off. JetStream goes on without it, which would pass for its loss.
var unrepaired = regexp.MustCompile(`Error recreating stream .*\b((sync|truncate|write) .*)`)

func (l logger) Warnf(format string, args ...any) {
	if found := unrepaired.FindStringSubmatch(l.say(slog.LevelWarn, format, args)); found != nil {
		l.server.fail(fmt.Errorf("%w: %s", ErrWrite, found[1]))
	}
}

// Errorf watches for a failed write, after which JetStream leaves its publisher unanswered.
func (l logger) Errorf(format string, args ...any) {
	if format == "%s Accept error: %v" && l.server.cluster != nil {
		l.server.cluster.idleAcceptLoop()
		return
	}
	s, text := l.server, l.say(slog.LevelError, format, args)
	_, cause, failed := strings.Cut(text, "critical write error: ")
	if !failed && strings.HasPrefix(text, "RAFT") {
		_, cause, failed = strings.Cut(text, "Critical write error: ")
	}
	switch {
	case failed:
		s.fail(fmt.Errorf("%w: %s", ErrWrite, cause))
	case strings.Contains(text, "will be DISABLED"):
		s.fail(fmt.Errorf("%w: %s", ErrWrite, text))
	case strings.Contains(text, "our server was removed") && s.cluster != nil:
		s.fail(admission.Removed(s.cluster.dir))
	}
}

func (l logger) Fatalf(format string, args ...any) {
	if strings.HasPrefix(format, "Error listening on port") {
		return // See noPort.
	}
	text := l.say(slog.LevelError, format, args)
	if strings.Contains(text, "listening on router port") {
		l.server.fail(fmt.Errorf("%w: %s; stop what uses that address, or choose another for --cluster-listen", ErrRefused, text))
	}
	l.server.fail(errors.New(text))
}
