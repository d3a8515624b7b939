package languages

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func folderWith(t *testing.T, name, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func inUTF16(text string) string {
	text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return text
}

// One that does not parse counts too, so that `dev` builds it and shows the mistake.
func TestABehaviourIsKnownHoweverItIsWritten(t *testing.T) {
	const crate, sdk = "[package]\nname = 'a'\n", `"github.com/wasmactor/wasmactor/guest-sdk/go/actor"`
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"pyproject.toml", "[tool.wasmactor]\n", true},
		{"pyproject.toml", "[ tool.\"wasmactor\" ]\nbehaviour = 'a:b'\n", true},
		{"pyproject.toml", "[tool]\nwasmactor.behaviour = 'a:b'\n", true},
		{"pyproject.toml", "[tool.wasmactor\n", true},
		{"pyproject.toml", "# [tool.wasmactor]\n", false},
		{"pyproject.toml", "[tool\n", false},
		{"Cargo.toml", crate + "[dependencies]\nwasmactor = '1'\n", true},
		{"Cargo.toml", "[ dependencies.'wasmactor' ]\npath = 'sdk'\n" + crate, true},
		{"Cargo.toml", crate + "[dependencies]\nsdk = { package = 'wasmactor' }\n", true},
		{"Cargo.toml", crate + "[target.'cfg(all())'.dependencies]\nwasmactor.workspace = true\n", true},
		{"Cargo.toml", crate + "[dependencies]\nwasmactor = {\n", true},
		{"Cargo.toml", "[workspace.dependencies]\nwasmactor = '1'\n", false},
		{"package.json", `{"dependencies":{"wasmactor":"file:sdk"}}`, true},
		{"package.json", `{"dependencies":{"wasmactor":"file:sdk",}}`, true},
		{"package.json", `{"name":"wasmactor"}`, false},
		{"a.go", "package main\nimport " + sdk + "\n", true},
		{"a.go", "package main\nimport (" + sdk + "\n", true},
		{"a.go", "package main\n", false},
		{"a.c", "WA_EXPORT(a);\n", true},
	} {
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n\r\n"), inUTF16(c.text)} {
			if got := IsBehaviour(folderWith(t, c.name, text)); got != c.want {
				t.Errorf("%s with %q: got %v", c.name, text, got)
			}
		}
	}
}
