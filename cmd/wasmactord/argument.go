package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
)

// readObject reads JSON, @FILE or - as settings that flags may add to. No argument gives none.
func readObject(arg string) (map[string]any, error) {
	text, err := input.JSON(arg, os.Stdin)
	if err != nil {
		return nil, err
	}
	if text == nil && arg != "" { // As a failed export leaves it. An empty filter would match everything.
		return nil, fmt.Errorf("%s is empty; for no settings, give {}", input.NameOf(arg))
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

// readFile reads a file, whose @ is optional, or standard input for -.
func readFile(name string) ([]byte, error) {
	if name != "-" {
		name = "@" + strings.TrimPrefix(name, "@")
	}
	return input.Text(name, os.Stdin)
}
