package actor_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestGuestsImportNothingHeavyOrForeign(t *testing.T) {
	list := exec.Command("go", "list", "-deps", ".")
	list.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(out)) {
		host, _, _ := strings.Cut(path, "/")
		foreign := strings.Contains(host, ".") && !strings.HasPrefix(path, "github.com/wasmactor/wasmactor/")
		if foreign || slices.Contains([]string{"encoding/json", "regexp", "log/slog"}, path) {
			t.Errorf("every module would contain %s", path)
		}
	}
}
