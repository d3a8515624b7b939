package harness

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/wasmactor/wasmactor/internal/plant"
)

// Variant builds wasmactord with edits, in a new folder inside dir.
func Variant(dir, name string, edits ...plant.Edit) (binary string, err error) {
	if dir, err = os.MkdirTemp(dir, name); err != nil {
		return "", err
	}
	overlay, err := plant.Overlay(dir, Root, edits...)
	if err != nil {
		return "", fmt.Errorf("the %s variant: %w", name, err)
	}
	binary = filepath.Join(dir, "wasmactord")
	return binary, Run("go", "build", "-overlay", overlay, "-o", binary, "./cmd/wasmactord")
}
