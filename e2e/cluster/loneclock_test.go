package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// This is of a standalone host, and is here for the variant whose clock can be set.
func TestAStandaloneHostKeepsTimeThroughJumpsOfItsClock(t *testing.T) {
	Parallel(t)
	const year = 365 * 24 * time.Hour
	h, file := NewHost(t), filepath.Join(t.TempDir(), "clock")
	var err error
	h.Program, err = skewable()
	Check(t, err)
	h.Env = []string{clockVariable + "=" + file}
	set := func(by time.Duration) { setClock(t, file, by) }
	h.Start(t)
	h.Deploy(t, probe.Name, probe.Wasm)
	probes := h.TypeOf(t, probe)
	keyed, patient := probes.Fresh(), probes.Fresh()
	keyed.Ask("append", Value(1), Key("k")).Replies(Count(1))
	patient.Remind("later", 30*time.Minute, 1)
	patient.Ask("remind", ToJSON(Object{"name": "yearly", "cron": fmt.Sprintf("0 0 1 %d *", time.Now().AddDate(0, 6, 0).Month()), "value": 2})).Is(200)
	token := Decode[struct{ Token string }](h.Do(t, "POST", "/v1/tokens", `{"name":"brief","role":"read","expires_in":"30m"}`).Is(201)).Token

	holds := func() {
		t.Helper()
		a, began := probes.Fresh(), time.Now()
		a.Remind("soon", 200*time.Millisecond, 1)
		a.Logs(1)
		if took := time.Since(began); took < 199*time.Millisecond { // The host's clock has whole milliseconds.
			t.Fatalf("a timer of 200ms fired after %s", took)
		}
		a.Ask("call", ToJSON(With(a.Mail("hold", `{}`), "timeout_ms", 50))).Is(200)
		a.Logs(1, Object{"error": "timeout"})
		keyed.Ask("append", Value(1), Key("k")).Replies(Count(1))
		patient.Logs()
		h.Get(t, "/v1/whoami", Header("Authorization", "Bearer "+token)).Is(200)
		if off := time.Since(a.Events()[0].Time); off.Abs() > 10*time.Minute {
			t.Fatalf("an event's time is %s off", off)
		}
	}
	jumps := []time.Duration{5 * year, -2 * time.Hour}
	if *duration > 0 {
		jumps = append(jumps, -5*time.Second, -5*year)
	}
	for _, by := range jumps {
		t.Log("the clock is off by", by)
		set(by)
		holds()
		if by.Abs() > time.Hour {
			Eventually(t, func() error { _, err := os.Stat(filepath.Join(h.Dir, "clock.json")); return err })
			h.Crash(t)
			holds()
		}
		set(0)
		holds()
	}

	// A journal that has been told of the future stays there, but its timers go on.
	h.Terminate(t)
	Check(t, os.Remove(filepath.Join(h.Dir, "clock.json")))
	set(5 * year)
	h.Start(t)
	patient.AwaitEntries(2)
	set(0)
	h.Crash(t)
	a := probes.Fresh()
	a.Remind("soon", 200*time.Millisecond, 1)
	a.Logs(1)
	Eventually(t, func() error {
		return Unless(strings.Contains(h.Output.String(), "clock is behind"), "the log says nothing of the clock")
	})
}
