package main

import (
	"fmt"
	"io"
	"slices"
)

// A run is one line of bench/measure, and what it was a run of.
type run struct {
	Peer      string  `json:"peer"`
	Work      work    `json:"work"`
	SyncDelay float64 `json:"sync_delay_ms"`
	Conns     int     `json:"conns"`
	Warmup    float64 `json:"warmup_s"`
	Rate      float64 `json:"commands_per_s"`
	Min       float64 `json:"min_ms"`
	P50       float64 `json:"p50_ms"`
	P99       float64 `json:"p99_ms"`
	CPU       float64 `json:"cpu_us_per_command"`
	DriverCPU float64 `json:"driver_cpu_us_per_command"`
	RSS       float64 `json:"rss_mb"`
	Open      struct {
		Commands   float64 `json:"commands_per_request"`
		Offered    float64 `json:"offered_per_s"`
		Sent       float64 `json:"sent_per_s"`
		Refused    float64 `json:"refused_per_s"`
		RefusedP50 float64 `json:"refused_p50_ms"`
		RefusedP99 float64 `json:"refused_p99_ms"`
	} `json:"open"`
}

func (r run) job() job { return job{r.Peer, r.Work} }

func rate(r run) float64 { return r.Rate }
func p50(r run) float64  { return r.P50 }
func p99(r run) float64  { return r.P99 }

// A cell is the runs of one job at one number of connections.
type cell []run

// results are cells, in the order first seen.
type results []cell

func summarise(runs []run) (cells results) {
	for _, r := range runs {
		i := slices.IndexFunc(cells, func(c cell) bool { return c[0].job() == r.job() && (c[0].Conns == r.Conns || r.Work != orders) })
		if i < 0 {
			i, cells = len(cells), append(cells, nil)
		}
		cells[i] = append(cells[i], r)
	}
	return cells
}

// best returns the job's cell with the highest median rate, or nil.
func (cells results) best(j job) (best cell) {
	for _, c := range cells {
		if c[0].job() == j && (best == nil || c.median(rate) > best.median(rate)) {
			best = c
		}
	}
	return best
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

// printTable writes Markdown, ready for the docs.
func printTable(w io.Writer, cells results) {
	const line = "| %-14s | %-18s | %5v | %10s | %13s | %7s | %7s | %14s | %12s | %12s |\n"
	fmt.Fprintf(w, line, "Work", "Peer", "Conns", "Commands/s", "Range", "p50 ms", "p99 ms", "CPU µs/command", "The driver's", "Peak RSS MiB")
	fmt.Fprintf(w, line, "---", "---", "--:", "--:", "--:", "--:", "--:", "--:", "--:", "--:")
	for _, c := range cells {
		rates := c.sorted(rate)
		fmt.Fprintf(w, line, c[0].Work, c[0].Peer, c[0].Conns,
			fmt.Sprintf("%.0f", c.median(rate)),
			fmt.Sprintf("%.0f–%.0f", rates[0], rates[len(rates)-1]),
			fmt.Sprintf("%.2f", c.median(p50)),
			fmt.Sprintf("%.2f", c.median(p99)),
			fmt.Sprintf("%.0f", c.median(func(r run) float64 { return r.CPU })),
			fmt.Sprintf("%.1f", c.median(func(r run) float64 { return r.DriverCPU })),
			fmt.Sprintf("%.0f", c.median(func(r run) float64 { return r.RSS })))
	}
}

// printRows judges each row whose sides were measured, each side at its best median.
// The targets are for the disk as it is.
func printRows(w io.Writer, selected []row, cells results) {
	fmt.Fprint(w, "\n| What | Figure | Target |\n|---|--:|---|\n")
	for _, r := range selected {
		subject, rival := cells.best(r.subject), cells.best(r.rival)
		if subject == nil || rival == nil && r.rival != (job{}) {
			continue
		}
		figure, target, met := r.judge(r, subject, rival)
		switch {
		case subject[0].SyncDelay > 0:
			target = "none"
		case met:
			target += ": met"
		default:
			target += ": missed"
		}
		fmt.Fprintf(w, "| %s | %s | %s |\n", r.what, figure, target)
	}
}
