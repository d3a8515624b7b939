package pipeline

import (
	"path/filepath"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestARestoredSourceWaitsToBeResumedAndThenTakesAllThatItLacks(t *testing.T) {
	needKafka(t)
	f := newFeeder(t, newTopic(t, 1, nil))
	f.put().Is(201)
	f.produce(add("a", 1))
	f.counts("a", 1)
	file, restored := filepath.Join(t.TempDir(), "backup"), NewHost(t)
	Check(t, Run(Binary, "backup", file, "--server", *shared.URL.Load(), "--token", shared.Token))
	Check(t, Run(Binary, "restore", file, "--data", restored.Dir))
	restored.Start(t)
	restored.Get(t, f.path).Has(ToJSON(f.settings))
	restored.Do(t, "PUT", f.path, ToJSON(f.settings)).Has(`{"status":"paused","paused_by":"restore"}`)
	f.produce(add("a", 10))
	f.counts("a", 11)
	reaches(t, shared, f.path, caughtUp)

	shared.Do(t, "POST", f.path+"/pause", "").Is(204)
	shared.Get(t, f.path).Has(`{"status":"paused"}`)
	restored.Do(t, "POST", f.path+"/resume", "").Is(204)
	f.produce(add("a", 100))
	restored.Type(t, f.Name).Actor("a").Reaches("", `{"state":{"value":111}}`)
	f.counts("a", 11)
	shared.Do(t, "DELETE", f.path, "").Is(204)
}
