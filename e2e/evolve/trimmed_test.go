package evolve

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestATrimmedHistoryIsRehearsedAndReplayedFromItsSnapshot(t *testing.T) {
	Parallel(t)
	v1, v2 := purse("go", "v1"), purse("go", "v2")
	v1.Name, v2.Name = Unique("old"), Unique("new")
	Check(t, shared.Install(v1))
	Check(t, shared.Install(v2))
	a := shared.OwnType(t, v1, `{"keep_events":1}`).Fresh()
	a.Ask("pay", `{"euros":5}`).Is(200)
	trim(t, a)
	a.Ask("pay", `{"euros":1}`).Is(200)

	rehearse := func(m *Module) Response { return shared.Do(t, "POST", "/v1/types/"+a.Name+"/rehearse", string(m.Wasm)) }
	rehearse(v1).Has(`{"actors":1,"identical":1}`)
	rehearse(bare).Has(`{"failed":1,"samples":[{"error":{"code":"history_trimmed"}}]}`)
	Mentions(t, rehearse(v2).Has(`{"different":1}`).Body, `{"path":"cents","after":600}`)

	file := filepath.Join(t.TempDir(), "purse.jsonl")
	Check(t, Run(Binary, "export", a.Name+"/"+a.ID, "-o", file, "--server", *shared.URL.Load(), "--token", shared.Token))
	replay := Command("go", "test", "-count=1", "./e2e/evolve/testdata/go/v2")
	replay.Env = append(replay.Env, "TYPE="+a.Name, "EXPORT="+file, `STATE={"cents":600,"labels":[],"migrated":true}`)
	if out, err := replay.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// trim pads a history until all that came before is gone.
func trim(t *testing.T, a Actor) {
	padding := ToJSON(Object{"text": strings.Repeat("x", 16<<10)})
	Eventually(t, func() error {
		a.Ask("pad", padding).Is(200)
		first := a.Events()[0]
		return Unless(first.Name == "padded", "the history still starts with %s", first.Name)
	})
}
