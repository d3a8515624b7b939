package main

import (
	"strings"
	"testing"
)

func TestRatiosUseEachPeersBestMedian(t *testing.T) {
	var runs []run
	add := func(peer string, conns int, rates ...float64) {
		for _, r := range rates {
			runs = append(runs, run{Peer: peer, Conns: conns, Rate: r})
		}
	}
	add("wasmactord", 64, 90000, 10000, 11000) // one lucky run must not count
	add("wasmactord", 256, 19000, 21000)
	add("restate", 64, 2000)
	add("restate", 256, 1000)
	add("postgres", 64, 8000)
	add("workerd", 64, 1000)
	add("wasmactord-cluster", 64, 6000)
	add("restate-cluster", 64, 1000)
	add("wasmactord-rust", 64, 19000)
	add("wasmactord-ts", 64, 9000)

	var out strings.Builder
	printRatios(&out, summarise(runs), true)
	want := `
wasmactord / restate = 20000 / 2000 = 10.00× (target 10×: met)
wasmactord / postgres = 20000 / 8000 = 2.50× (target 3×: missed)
wasmactord / workerd = 20000 / 1000 = 20.00×
wasmactord-cluster / restate-cluster = 6000 / 1000 = 6.00× (target 5×: met)
wasmactord-rust / wasmactord = 19000 / 20000 = 0.95× (target 1×: missed)
wasmactord-ts / workerd = 9000 / 1000 = 9.00× (target 8×: met)
`
	if out.String() != want {
		t.Errorf("got:%s\nwant:%s", &out, want)
	}
}
