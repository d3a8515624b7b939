//go:build !linux

package sandbox

import (
	"errors"
	"os"

	"github.com/wasmactor/wasmactor/host/internal/wasm/meter"
)

func shareImage(meter.Image) *os.File { return nil }

func mapImage(*os.File, []byte) error { return errors.ErrUnsupported }
