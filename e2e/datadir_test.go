package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestADirectoryInUseIsRefused(t *testing.T) {
	parallel(t)
	first := startHost(t, counter)
	a := first.typeOf(t, counter).fresh()
	a.ask("add", `{"by":1}`).is(200)
	second := newHost(t)
	second.dir = first.dir
	second.refusesToStart(t, first.dir, "in use")
	a.ask("add", `{"by":1}`).replies(value(2))

	first.kill(t)
	second.start(t)
	second.typeOf(t, counter).actor(a.id).get("").has(`{"state":{"value":2}}`)
}

func TestADirectoryThatCouldBeMisreadIsLeftAlone(t *testing.T) {
	parallel(t)
	original := startHost(t, counter)
	original.terminate(t)
	stamp, err := os.ReadFile(filepath.Join(original.dir, "format.json"))
	check(t, err)
	for name, tc := range map[string]struct{ stamp, cause string }{
		"a newer format":  {regexp.MustCompile(`"format":\d+`).ReplaceAllString(string(stamp), `"format":999`), "newer"},
		"a garbled stamp": {string(stamp[:len(stamp)/2]), "format.json"},
		"no stamp":        {"", "format.json"},
	} {
		t.Run(name, func(t *testing.T) {
			h := original.clone(t)
			path := filepath.Join(h.dir, "format.json")
			if check(t, os.Remove(path)); tc.stamp != "" {
				check(t, os.WriteFile(path, []byte(tc.stamp), 0o600))
			}
			before := contents(t, h.dir)
			h.refusesToStart(t, tc.cause)
			if !maps.Equal(contents(t, h.dir), before) {
				t.Error("the refused directory was changed")
			}
		})
	}
}

func TestAFileIsNotADataDirectory(t *testing.T) {
	parallel(t)
	h := newHost(t)
	check(t, os.WriteFile(h.dir, []byte("notes"), 0o600))
	h.refusesToStart(t, h.dir)
}
