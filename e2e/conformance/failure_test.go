package conformance

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var (
	// sourceLine matches `fail.go:21`, and Python's `"fail.py", line 21`.
	sourceLine    = regexp.MustCompile(`\w\.[a-z]+(:|", line )[1-9]`)
	probeFunction = regexp.MustCompile(`(?i)spin|hog|recurse|descend|probe`)
)

func aFailingGuestHarmsNobody(t *testing.T, m *Module) {
	k := shared.OwnType(t, m, `{}`)
	culprit, neighbour := k.Fresh(), k.Fresh()
	culprit.Append("before")
	calls := 0
	for command, codes := range map[string][]string{
		// It is a panic where the language notices before the host does.
		"crash": {"panic"}, "spin": {"out_of_fuel", "panic"}, "hog": {"out_of_memory", "panic"},
		"recurse": {"trap", "out_of_memory", "panic"}, // Whichever stack the language fills.
	} {
		answer := make(chan Response, 1)
		go func() { answer <- culprit.Ask(command, `{}`, Param("timeout", Patience.String())) }()
		for len(answer) == 0 {
			calls++
			neighbour.Ask("append", Value(calls-1), Param("timeout", Patience.String())).Replies(Count(calls))
			time.Sleep(20 * time.Millisecond)
		}
		p := (<-answer).Fails(500, k.Name+"/"+culprit.ID, command)
		if _, cause, _ := strings.Cut(p.Detail, `"`+command+`"`); !sourceLine.MatchString(cause) && !probeFunction.MatchString(cause) {
			t.Errorf("%s names no line or function of the probe: %s", command, p.Detail)
		}
		if !slices.Contains(codes, p.Code) {
			t.Errorf("%s failed with %+v, want one of %q", command, p, codes)
		}
		culprit.Logs("before")
	}
	culprit.Ask("append", Value("after")).Replies(Count(2))
	neighbour.Logs(Numbers(calls)...)
	Equal(t, "dead letters of failed asks", len(k.DeadLetters()), 0)
}

func aCrashNamesItsLine(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	for range 2 { // The first must not spoil the second.
		detail := a.Ask("crash", `{}`).Fails(500).Detail
		Check(t, Unless(sourceLine.MatchString(detail), "no file and line are named in: %s", detail))
	}
}

func aRejectionChangesNothing(t *testing.T, m *Module) {
	a := shared.TypeOf(t, m).Fresh()
	a.Ask("reject", `{}`).FailsAs(422, "probe_rejected")
	a.Get("").Fails(404)
	a.Ask("append", Value(1)).Replies(Count(1))
}

func logsNameTheirActor(t *testing.T, m *Module) {
	a, text := shared.TypeOf(t, m).Fresh(), Unique("greeting")
	a.Ask("log", ToJSON(Object{"text": text})).Is(200)
	var line string
	Eventually(t, func() error {
		line = regexp.MustCompile(`.*` + text + `\b.*\n`).FindString(shared.Output.String())
		return Unless(line != "", "the host's log has no %q", text)
	})
	Mentions(t, line, a.Name+"/"+a.ID)
}
