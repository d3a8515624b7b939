package trace_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/store/entry"
)

const id, span = "0123456789abcdef0123456789abcdef", "fedcba9876543210"

func headers(t *entry.Trace) map[string]string {
	set := map[string]string{}
	trace.Inject(t, func(name, value string) { set[name] = value })
	return set
}

func TestOnlyAWellFormedTraceparentCounts(t *testing.T) {
	const ids = "-" + id + "-" + span + "-"
	for given, want := range map[string]string{
		"00" + ids + "01": "00" + ids + "01", "00" + ids + "00": "00" + ids + "00", " \t00" + ids + "03 ": "00" + ids + "03",
		"00" + ids + "f9": "00" + ids + "01", "cc" + ids + "01": "00" + ids + "01", "cc" + ids + "01-more": "00" + ids + "01",

		"": "", "ff" + ids + "01": "", "00" + ids + "01-more": "", "cc" + ids + "01more": "", "00" + ids + "1": "", "0x" + ids + "01": "",
		"00" + strings.ToUpper(ids) + "01": "", "00" + ids + "0g": "", "00" + strings.ReplaceAll(ids, "-", "_") + "01": "",
		"00-" + strings.Repeat("0", 32) + "-" + span + "-01": "", "00-" + id + "-" + strings.Repeat("0", 16) + "-01": "",
		"00-" + id[2:] + "-00" + span + "-01": "",
	} {
		if got := headers(trace.Parse(given, ""))[trace.Parent]; got != want {
			t.Errorf("%q is passed on as %q, want %q", given, got, want)
		}
	}
}

func TestATracestateIsBoundedAndCannotBreakAHeader(t *testing.T) {
	long := "k=" + strings.Repeat("v", 250)
	for given, want := range map[string]string{
		"a=1": "a=1", " a=1 ,,\tb@c=x y": "a=1,b@c=x y", long + "," + long + "," + long: long + "," + long,
		strings.Repeat("a=1,", 40): strings.Repeat("a=1,", 31) + "a=1",
		"a=1\r\nHost: x":           "", "a=1,b": "", "a=é": "", "aAa=1": "", "=1": "", "a=1=2": "",
	} {
		if got := headers(trace.Parse("00-"+id+"-"+span+"-01", given))[trace.State]; got != want {
			t.Errorf("%q is passed on as %q, want %q", given, got, want)
		}
	}
}

func TestTheSampleIsOfRequestsWithNoTrace(t *testing.T) {
	const requests = 4000
	for _, share := range []float64{0, 0.25, 1} {
		tracer := trace.Tracer{Sample: share, Now: func() int64 { return 1 }, Random: rand.New(rand.NewPCG(1, 1)).Uint64}
		var begun float64
		for range requests {
			var none *entry.Trace
			if tracer.Request(&none) != nil {
				begun++
			}
		}
		if want := share * requests; begun < want*0.9 || begun > min(want*1.1, requests) {
			t.Errorf("a share of %v begins %v traces", share, begun)
		}
		for flags, want := range map[string]bool{"01": true, "00": false} {
			if got := tracer.Request(new(trace.Parse("00-"+id+"-"+span+"-"+flags, ""))) != nil; got != want {
				t.Errorf("with a share of %v, the flags %s get a span: %t", share, flags, got)
			}
		}
	}
}

func TestASpanHoldsBoundedValidText(t *testing.T) {
	s := new(trace.Span).Describe(trace.Server, "\xff").Text("k", "x"+strings.Repeat("é", 1<<20))
	if text := s.Attributes[0].Text; s.Name != "\uFFFD" || len(text) > 300 || !strings.HasSuffix(text, "é\uFFFD…") {
		t.Errorf("got %q and %.400q", s.Name, text)
	}
}
