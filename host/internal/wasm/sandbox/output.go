package sandbox

import (
	"bytes"
	"context"
	"log/slog"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/abi"
)

const (
	// maxLine is where a line of output is cut.
	maxLine = 4096
	// maxLinesPerOp keeps one operation from using up its module's allowance.
	maxLinesPerOp = 100
	// linesPerSecond and lineBurst bound a module's share of the host's log.
	linesPerSecond = 200
	lineBurst      = 1000
)

// moduleLog is the way to the host's log for all instances of a module.
type moduleLog struct {
	logger  *slog.Logger
	limiter *rate.Limiter
	dropped atomic.Int64 // Since the last line that got through.
}

func newModuleLog(logger *slog.Logger) *moduleLog {
	return &moduleLog{logger: logger, limiter: rate.NewLimiter(linesPerSecond, lineBurst)}
}

// output is what a guest prints during one operation.
type output struct {
	sink           *moduleLog
	stdout, stderr []byte // Unfinished lines.

	actor    abi.Address
	replayed bool // Replay repeats this operation, so its output is only for debugging.
	lines    int
	head     []byte // The start of its error output, or of its panic.
	panicked bool
	dumping  bool // A dying Go runtime is listing its goroutines.
}

func (o *output) begin(actor abi.Address, replayed bool) {
	o.flush()
	o.actor, o.replayed = actor, replayed
	o.lines, o.head, o.panicked, o.dumping = 0, o.head[:0], false, false
}

func (o *output) write(fd uint32, text []byte) {
	line := &o.stdout
	if fd == fdStderr {
		line = &o.stderr
	}
	for len(text) > 0 {
		part, rest, ended := bytes.Cut(text, []byte{'\n'})
		*line = append(*line, part[:min(len(part), maxLine-len(*line))]...)
		if text = rest; ended {
			o.endLine(fd)
		}
	}
}

func (o *output) flush() {
	o.endLine(fdStdout)
	o.endLine(fdStderr)
}

func (o *output) endLine(fd uint32) {
	switch {
	case fd == fdStdout && len(o.stdout) > 0:
		o.log(slog.LevelInfo, o.stdout)
		o.stdout = o.stdout[:0]
	case fd == fdStderr && len(o.stderr) > 0:
		o.remember(o.stderr)
		if o.panicked && (bytes.HasPrefix(o.stderr, []byte("goroutine ")) || bytes.HasPrefix(o.stderr, []byte("runtime stack:"))) {
			o.dumping = true
		}
		if !o.dumping {
			o.log(slog.LevelWarn, o.stderr)
		}
		o.stderr = o.stderr[:0]
	}
}

// remember keeps a line of error output for the fault that may follow.
func (o *output) remember(line []byte) {
	if !o.panicked && announcesPanic(line) {
		o.panicked, o.head = true, o.head[:0]
	}
	if room := maxDetail - len(o.head); room > 0 {
		o.head = append(append(o.head, line[:min(len(line), room)]...), '\n')
	}
}

// announcesPanic knows the words of Go, Rust and Zig.
func announcesPanic(line []byte) bool {
	return bytes.HasPrefix(line, []byte("panic")) || bytes.HasPrefix(line, []byte("fatal error: ")) ||
		bytes.Contains(line, []byte(" panicked at "))
}

func (o *output) log(level slog.Level, text []byte) {
	if o.replayed {
		level = slog.LevelDebug
	}
	ctx, sink := context.Background(), o.sink
	if !sink.logger.Enabled(ctx, level) {
		return
	}
	if o.lines++; o.lines > maxLinesPerOp || !sink.limiter.Allow() {
		sink.dropped.Add(1)
		return
	}
	var attrs []slog.Attr
	if !o.actor.IsZero() {
		attrs = append(attrs, slog.String("actor", o.actor.String()))
	}
	if n := sink.dropped.Swap(0); n > 0 {
		attrs = append(attrs, slog.Int64("lines_dropped", n))
	}
	sink.logger.LogAttrs(ctx, level, clip(string(text), maxLine), attrs...)
}
