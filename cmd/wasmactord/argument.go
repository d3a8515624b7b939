package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
)

// readObject reads JSON, @FILE or - as settings that flags may add to. Blank input has none.
func readObject(arg string) (map[string]any, error) {
	text, err := input.JSON(arg, os.Stdin)
	if err != nil {
		return nil, err
	}
	var given map[string]json.RawMessage
	if text != nil && json.Unmarshal(text, &given) != nil {
		return nil, errors.New(`the settings must be a JSON object, as in {"name":"value"}`)
	}
	object := map[string]any{}
	for name, value := range given {
		object[name] = value
	}
	return object, nil
}

// readText reads a file, or standard input for -, as UTF-8 with no byte-order mark.
func readText(path string) (text []byte, err error) {
	const most = 64 << 20
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	if text, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), most+1)); len(text) > most {
		return nil, fmt.Errorf("%s is over %d MiB, more than any host takes; split it", file.Name(), most>>20)
	}
	return text, err
}
