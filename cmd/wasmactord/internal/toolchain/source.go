package toolchain

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
)

// Mentions reports whether an author's file holds a word, even if it does not parse.
func Mentions(dir, name, word string) bool {
	text, _ := input.File(filepath.Join(dir, name)) // One that cannot be read holds none.
	return bytes.Contains(text, []byte(word))
}

// ReadTOML decodes an author's file.
func ReadTOML(dir, name string, into any) error {
	text, err := input.File(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	if err := toml.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
