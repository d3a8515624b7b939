package kafka

import (
	"errors"

	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
)

// ParseSink reads a sink's settings.
func ParseSink([]byte) (sink.Config, error) { return nil, errors.ErrUnsupported }
