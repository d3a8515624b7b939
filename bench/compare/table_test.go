package main

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func sample() results {
	var runs []run
	add := func(peer string, w work, conns int, median float64, rates ...float64) {
		for _, r := range rates {
			runs = append(runs, run{Peer: peer, Work: w, Conns: conns, Rate: r, P50: median})
		}
	}
	add("wasmactord", orders, 64, 1, 90000, 10000, 11000) // one lucky run must not count
	add("wasmactord", orders, 256, 1, 19000, 21000)
	add("restate", orders, 64, 1, 1000)
	add("restate", orders, 256, 1, 500)
	add("postgres", orders, 64, 1, 8000)
	add("wasmactord", batches, 8, 1, 120000)
	add("wasmactord", hot, 64, 1, 50000) // and no rival
	add("wasmactord", lone, 1, .2, 5000)
	add("postgres", lone, 1, .4, 2500)
	return summarise(runs)
}

func TestRowsUseEachPeersBestMedian(t *testing.T) {
	var out strings.Builder
	printRows(&out, rows, sample())
	want := `
| What | Figure | Target |
|---|--:|---|
| Keyed orders: wasmactord (Go) over Go + PostgreSQL | 20000 / 8000 = 2.50× | 4×: missed |
| Keyed orders: wasmactord (Go) over Restate | 20000 / 1000 = 20.00× | 14×: met |
| Orders through /v1/batch, over Go + PostgreSQL's HTTP rate | 120000 / 8000 = 15.00× | 15×: met |
| A lone client's median latency, Go + PostgreSQL's over ours | 0.400 / 0.200 ms = 2.00× | 1.5×: met |
`
	if out.String() != want {
		t.Errorf("got:%s\nwant:%s", &out, want)
	}
}

func TestOpenLoopTargetsNeedTheWholeLoad(t *testing.T) {
	for name, tc := range map[string]struct {
		work                work
		rate, sent, refused float64 // of 1,000 offered
		p99, refusedP99     float64 // beside a median of 1
		met, missed         int
	}{
		"a short tail":           {half, 1000, 1000, 0, 4, 0, 1, 0},
		"a long tail":            {half, 1000, 1000, 0, 5, 0, 0, 1},
		"even, but behind":       {half, 900, 900, 0, 2, 0, 0, 1},
		"sheds quickly":          {overload, 400, 1000, 600, 2, 10, 2, 0},
		"sheds slowly, too much": {overload, 390, 1000, 610, 2, 200, 0, 2},
		"sheds batches":          {batchOverload, 400 * 999, 1000, 600, 2, 10, 2, 0},
		"sheds too many batches": {batchOverload, 390 * 999, 1000, 610, 2, 10, 1, 1},
		"only queues":            {overload, 500, 500, 0, 2, 0, 0, 2},
	} {
		r := run{Peer: "wasmactord", Work: tc.work, Rate: tc.rate, P50: 1, P99: tc.p99}
		r.Open.Offered, r.Open.Sent, r.Open.Refused, r.Open.RefusedP99 = 1000, tc.sent, tc.refused, tc.refusedP99
		if r.Open.Commands = 1; tc.work == batchOverload {
			r.Open.Commands = 999
		}
		var out strings.Builder
		printRows(&out, rows, results{{r}})
		if strings.Count(out.String(), ": met") != tc.met || strings.Count(out.String(), ": missed") != tc.missed {
			t.Errorf("%s:%s", name, &out)
		}
	}
}

func TestJobsAreWhatTheRowsNeedOfThePeers(t *testing.T) {
	selected, err := selectRows([]string{"half", "hot"})
	if err != nil {
		t.Fatal(err)
	}
	got := jobsFor(selected, []string{"wasmactord", "pekko"})
	if want := []job{{"wasmactord", hot}, {"wasmactord", orders}, {"wasmactord", half}, {"pekko", orders}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := selectRows([]string{"hto"}); err == nil {
		t.Error("an unknown row was accepted")
	}
}

func TestTheChartsBarsAreToScale(t *testing.T) {
	var svg struct {
		Rects []struct {
			Width float64 `xml:"width,attr"`
		} `xml:"rect"`
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(chart(sample()), &svg); err != nil {
		t.Fatal(err)
	}
	var shares []float64
	for _, bar := range svg.Rects[1:] {
		shares = append(shares, bar.Width/longestBar)
	}
	if !slices.Equal(shares, []float64{1, .4, .05, 1, 1, .5}) || !slices.Contains(svg.Texts, "20,000") || !slices.Contains(svg.Texts, "0.20") {
		t.Errorf("bars %v, texts %q", shares, svg.Texts)
	}
}
