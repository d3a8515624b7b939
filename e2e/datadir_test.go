package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestADirectoryInUseIsRefused(t *testing.T) {
	Parallel(t)
	first := StartHost(t, counter)
	a := first.TypeOf(t, counter).Fresh()
	a.Ask("add", `{"by":1}`).Is(200)
	second := NewHost(t)
	second.Dir = first.Dir
	second.RefusesToStart(t, first.Dir, "in use")
	a.Ask("add", `{"by":1}`).Replies(Value(2))

	first.Kill(t)
	second.Start(t)
	second.TypeOf(t, counter).Actor(a.ID).Get("").Has(`{"state":{"value":2}}`)
}

func TestADirectoryThatCouldBeMisreadIsLeftAlone(t *testing.T) {
	Parallel(t)
	original := StartHost(t, counter)
	original.Terminate(t)
	stamp, err := os.ReadFile(filepath.Join(original.Dir, "format.json"))
	Check(t, err)
	for name, tc := range map[string]struct{ stamp, cause string }{
		"a newer format":  {regexp.MustCompile(`"format":\d+`).ReplaceAllString(string(stamp), `"format":999`), "newer"},
		"a garbled stamp": {string(stamp[:len(stamp)/2]), "format.json"},
		"no stamp":        {"", "format.json"},
	} {
		t.Run(name, func(t *testing.T) {
			h := original.Clone(t)
			path := filepath.Join(h.Dir, "format.json")
			if Check(t, os.Remove(path)); tc.stamp != "" {
				Check(t, os.WriteFile(path, []byte(tc.stamp), 0o600))
			}
			before := Contents(t, h.Dir)
			h.RefusesToStart(t, tc.cause)
			if !maps.Equal(Contents(t, h.Dir), before) {
				t.Error("the refused directory was changed")
			}
		})
	}
}

func TestAFileIsNotADataDirectory(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	Check(t, os.WriteFile(h.Dir, []byte("notes"), 0o600))
	h.RefusesToStart(t, h.Dir)
}
