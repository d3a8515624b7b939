package actor

import (
	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
)

// Logger writes lines at once, whether or not the turn commits. Its methods
// take a message and then keys and values in turn, as those of log/slog do.
type Logger struct{ guest *Guest }

// Debug logs at the debug level.
func (l Logger) Debug(message string, pairs ...any) { l.write(abi.LogDebug, message, pairs) }

// Info logs at the info level.
func (l Logger) Info(message string, pairs ...any) { l.write(abi.LogInfo, message, pairs) }

// Warn logs at the warning level.
func (l Logger) Warn(message string, pairs ...any) { l.write(abi.LogWarn, message, pairs) }

// Error logs at the error level.
func (l Logger) Error(message string, pairs ...any) { l.write(abi.LogError, message, pairs) }

func (l Logger) write(level abi.LogLevel, line string, pairs []any) {
	if l.guest.Log == nil {
		return
	}
	for i, v := range pairs {
		if i%2 == 0 {
			line += " " + textOf(v)
		} else {
			line += "=" + textOf(v)
		}
	}
	l.guest.Log(level, line)
}

// textOf stands in for fmt.Sprint, which would add much to every module.
func textOf(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case error:
		return v.Error()
	case interface{ String() string }:
		return v.String()
	}
	data, err := codec.Marshal(v)
	if err != nil {
		return "(" + err.Error() + ")"
	}
	return string(data)
}
