package main

import (
	"fmt"
	"io"
	"slices"
)

// comparisons say how many times faster than a peer its subject is meant to be,
// on keyed orders, if there is a target.
var comparisons = []struct {
	subject, peer string
	target        float64
}{
	{"wasmactord", "restate", 10},
	{"wasmactord", "postgres", 3},
	{"wasmactord", "workerd", 0},
	{"wasmactord-cluster", "restate-cluster", 5},
	{"wasmactord-rust", "wasmactord", 1},
	{"wasmactord-c", "wasmactord", 1},
	{"wasmactord-ts", "workerd", 8},
	{"wasmactord-python", "restate", 4},
}

// A run is one line of bench/measure.
type run struct {
	Peer  string  `json:"-"`
	Conns int     `json:"conns"`
	Rate  float64 `json:"commands_per_s"`
	P50   float64 `json:"p50_ms"`
	P99   float64 `json:"p99_ms"`
	CPU   float64 `json:"cpu_us_per_command"`
	RSS   float64 `json:"rss_mb"`
}

// A cell is the runs of one peer at one number of connections.
type cell []run

// summarise groups runs into cells, in the order first seen.
func summarise(runs []run) []cell {
	var cells []cell
	for _, r := range runs {
		i := slices.IndexFunc(cells, func(c cell) bool { return c[0].Peer == r.Peer && c[0].Conns == r.Conns })
		if i < 0 {
			i, cells = len(cells), append(cells, nil)
		}
		cells[i] = append(cells[i], r)
	}
	return cells
}

func (c cell) sorted(field func(run) float64) []float64 {
	values := make([]float64, len(c))
	for i, r := range c {
		values[i] = field(r)
	}
	slices.Sort(values)
	return values
}

func (c cell) median(field func(run) float64) float64 {
	values := c.sorted(field)
	return (values[(len(c)-1)/2] + values[len(c)/2]) / 2
}

func rate(r run) float64 { return r.Rate }

// printTable writes Markdown, ready for the docs.
func printTable(w io.Writer, cells []cell) {
	const row = "| %-18s | %5v | %10s | %13s | %7s | %7s | %14s | %12s |\n"
	fmt.Fprintf(w, row, "Peer", "Conns", "Commands/s", "Range", "p50 ms", "p99 ms", "CPU µs/command", "Peak RSS MiB")
	fmt.Fprintf(w, row, "---", "--:", "--:", "--:", "--:", "--:", "--:", "--:")
	for _, c := range cells {
		rates := c.sorted(rate)
		fmt.Fprintf(w, row, c[0].Peer, c[0].Conns,
			fmt.Sprintf("%.0f", c.median(rate)),
			fmt.Sprintf("%.0f–%.0f", rates[0], rates[len(rates)-1]),
			fmt.Sprintf("%.1f", c.median(func(r run) float64 { return r.P50 })),
			fmt.Sprintf("%.1f", c.median(func(r run) float64 { return r.P99 })),
			fmt.Sprintf("%.0f", c.median(func(r run) float64 { return r.CPU })),
			fmt.Sprintf("%.0f", c.median(func(r run) float64 { return r.RSS })))
	}
}

// printRatios makes each comparison whose two sides were measured, each at its best median.
func printRatios(w io.Writer, cells []cell, withTargets bool) {
	best := map[string]float64{}
	for _, c := range cells {
		best[c[0].Peer] = max(best[c[0].Peer], c.median(rate))
	}
	fmt.Fprintln(w)
	for _, c := range comparisons {
		if best[c.subject] == 0 || best[c.peer] == 0 {
			continue
		}
		ratio := best[c.subject] / best[c.peer]
		fmt.Fprintf(w, "%s / %s = %.0f / %.0f = %.2f×", c.subject, c.peer, best[c.subject], best[c.peer], ratio)
		if c.target > 0 && withTargets {
			verdict := "met"
			if ratio < c.target {
				verdict = "missed"
			}
			fmt.Fprintf(w, " (target %g×: %s)", c.target, verdict)
		}
		fmt.Fprintln(w)
	}
}
