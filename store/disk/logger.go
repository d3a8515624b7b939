package disk

import (
	"fmt"
	"strings"

	"github.com/wasmactor/wasmactor/store/state"
)

type logger struct{ *DB }

func (l logger) Infof(format string, args ...any) {
	l.log.Debug("pebble", "says", fmt.Sprintf(format, args...))
}

func (l logger) Errorf(format string, args ...any) {
	l.log.Error("pebble", "says", fmt.Sprintf(format, args...))
}

// Fatalf returns only from a failure to write the manifest. Pebble then passes that on, and a panic on its goroutine would end the process.
func (l logger) Fatalf(format string, args ...any) {
	err := fmt.Errorf(format, args...)
	if !strings.Contains(err.Error(), "MANIFEST") || len(args) != 1 {
		panic(state.Failure{Err: err})
	}
	l.setbacks.fatal.Store(&err)
}
