// Package token finds or makes a host's admin token. Its errors never hold one.
package token

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
	"github.com/wasmactor/wasmactor/internal/durable"
)

// Clean drops the white space and byte-order mark that editors and shells add.
func Clean(token string) string {
	return strings.TrimFunc(token, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// FromEnv returns the token in a variable, or "" if that is unset or empty.
func FromEnv(name string) (string, error) {
	value := os.Getenv(name)
	if value == "" {
		return "", nil
	}
	return usable(value, name, "unset")
}

// Path returns where a data directory keeps its token.
func Path(dataDir string) string { return filepath.Join(dataDir, "admin.token") }

// LoadOrCreate returns the token in a file, which it makes if there is none.
func LoadOrCreate(path string) (string, error) {
	stored, err := input.File(path)
	if errors.Is(err, fs.ErrNotExist) {
		token := rand.Text()
		if err := save(path, token); err != nil {
			return "", fmt.Errorf("save the admin token: %w", err)
		}
		return token, nil
	}
	if err != nil {
		return "", fmt.Errorf("read the admin token: %w", err)
	}
	return usable(string(stored), path, "delete")
}

// usable refuses a token that would admit everyone, or that no client could send.
func usable(token, source, remedy string) (string, error) {
	if token = Clean(token); token == "" || strings.ContainsFunc(token, unicode.IsControl) {
		return "", fmt.Errorf("%s holds no usable token; make it one line of text, or %s it to have a token made", source, remedy)
	}
	return token, nil
}

// save renames a whole file into place, so that a crash leaves no part of a token.
func save(path, token string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".admin.token-*") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(token + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return durable.Rename(file.Name(), path)
}
