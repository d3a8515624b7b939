package main

import (
	"fmt"
	"slices"
	"strings"
)

// A work is one way to load a peer.
type work string

const (
	orders   work = "orders"   // closed loop, at each of -conns
	batches  work = "batch"    // the same orders through /v1/batch
	hot      work = "hot"      // one counter
	lone     work = "lone"     // orders over one connection
	half     work = "half"     // open loop, at half the peak of orders
	overload work = "overload" // and at twice that peak

	slow          work = "slow" // a behaviour that computes for about a millisecond
	slowOverload  work = "slow-overload"
	batchOverload work = "batch-overload"
)

// peakOf gives each open loop the closed one that sets its rate.
var peakOf = map[work]work{half: orders, overload: orders, slowOverload: slow, batchOverload: batches}

// A job is one work on one peer.
type job struct {
	peer string
	work work
}

// A row is a figure of its subject, or of that against a rival, and its target.
type row struct {
	group, what    string
	subject, rival job
	target         float64
	judge          func(r row, subject, rival cell) (figure, target string, met bool)
}

const defaultRows = "go,rust,batch,hot,lone,half,overload"

var rows = []row{
	faster("go", "wasmactord", "postgres", 4),
	faster("go", "wasmactord", "restate", 14),
	faster("go", "wasmactord", "pekko", 5),
	faster("rust", "wasmactord-rust", "postgres", 5),
	{"batch", "Orders through /v1/batch, over Go + PostgreSQL's HTTP rate", job{"wasmactord", batches}, job{"postgres", orders}, 15, rateRatio},
	{"hot", "One hot actor, 64 connections, over workerd", job{"wasmactord", hot}, job{"workerd", hot}, 10, rateRatio},
	{"lone", "A lone client's median latency, Go + PostgreSQL's over ours", job{"wasmactord", lone}, job{"postgres", lone}, 1.5, latencyRatio},
	{"half", "At half the peak rate, open loop: p99 over the median", job{"wasmactord", half}, job{}, 5, tail},
	{"overload", "Orders at twice the peak rate, open loop: share of the peak kept", job{"wasmactord", overload}, job{}, 80, kept},
	{"overload", "The same: time until a 429, median and p99", job{"wasmactord", overload}, job{}, 100, refusals},
	{"overload", "A slow behaviour at twice its peak: share kept", job{"wasmactord", slowOverload}, job{}, 80, kept},
	{"overload", "The same: time until a 429, median and p99", job{"wasmactord", slowOverload}, job{}, 100, refusals},
	{"overload", "Batches at twice their peak: share kept", job{"wasmactord", batchOverload}, job{}, 80, kept},
	{"overload", "The same: time until a 429, median and p99", job{"wasmactord", batchOverload}, job{}, 100, refusals},
	faster("languages", "wasmactord-rust", "wasmactord", 1),
	faster("languages", "wasmactord-c", "wasmactord", 1),
	faster("languages", "wasmactord-ts", "workerd", 8),
	faster("languages", "wasmactord-python", "restate", 4),
	faster("cluster", "wasmactord-cluster", "restate-cluster", 5),
}

func faster(group, subject, rival string, target float64) row {
	return row{group, "Keyed orders: " + title(subject) + " over " + title(rival), job{subject, orders}, job{rival, orders}, target, rateRatio}
}

func title(peer string) string {
	if t, ok := map[string]string{
		"wasmactord": "wasmactord (Go)", "wasmactord-rust": "wasmactord (Rust)",
		"postgres": "Go + PostgreSQL", "restate": "Restate", "pekko": "Pekko",
	}[peer]; ok {
		return t
	}
	return peer
}

func rateRatio(r row, subject, rival cell) (figure, target string, met bool) {
	ours, theirs := subject.median(rate), rival.median(rate)
	return fmt.Sprintf("%.0f / %.0f = %.2f×", ours, theirs, ours/theirs), fmt.Sprintf("%g×", r.target), ours/theirs >= r.target
}

func latencyRatio(r row, subject, rival cell) (figure, target string, met bool) {
	ours, theirs := subject.median(p50), rival.median(p50)
	return fmt.Sprintf("%.3f / %.3f ms = %.2f×", theirs, ours, theirs/ours), fmt.Sprintf("%g×", r.target), theirs/ours >= r.target
}

func tail(r row, subject, _ cell) (figure, target string, met bool) {
	ratio := subject.median(p99) / subject.median(p50)
	figure = fmt.Sprintf("%.2f / %.2f ms = %.1f×", subject.median(p99), subject.median(p50), ratio)
	// A host that falls behind, or refuses, may have an even latency too.
	served := subject.median(func(r run) float64 { return r.Rate / r.Open.Offered })
	if served < .99 {
		figure += fmt.Sprintf(", but only %.0f%% was served", 100*served)
	}
	return figure, fmt.Sprintf("under %g×", r.target), ratio < r.target && served >= .99
}

func kept(r row, subject, _ cell) (figure, target string, met bool) {
	share := subject.median(func(r run) float64 { return 100 * r.Rate / (r.Open.Offered * max(r.Open.Commands, 1) / 2) })
	figure = fmt.Sprintf("%.0f%%", share)
	sent := subject.median(func(r run) float64 { return 100 * r.Open.Sent / r.Open.Offered })
	if sent < 95 {
		figure += fmt.Sprintf(", but only %.0f%% of the load could be sent", sent)
	}
	return figure, fmt.Sprintf("%g%%", r.target), share >= r.target && sent >= 95
}

func refusals(r row, subject, _ cell) (figure, target string, met bool) {
	target = fmt.Sprintf("p99 under %g ms", r.target)
	if slices.ContainsFunc(subject, func(r run) bool { return r.Open.Refused == 0 }) {
		return fmt.Sprintf("a run had no 429, over %d connections", subject[0].Conns), target, false
	}
	slow := subject.median(func(r run) float64 { return r.Open.RefusedP99 })
	return fmt.Sprintf("%.1f, %.1f ms", subject.median(func(r run) float64 { return r.Open.RefusedP50 }), slow), target, slow < r.target
}

// selectRows returns the rows of those groups.
func selectRows(groups []string) (selected []row, err error) {
	for _, group := range groups {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.group == group }) {
			return nil, fmt.Errorf("-rows: there is no %q; name any of %s,languages,cluster", group, defaultRows)
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !slices.Contains(groups, r.group) }), nil
}

// jobsFor returns what the rows need, of those peers or else of all, each job after those that it depends on.
func jobsFor(selected []row, peers []string) (jobs []job) {
	add := func(j job) {
		if j.peer != "" && !slices.Contains(jobs, j) && (peers == nil || slices.Contains(peers, j.peer)) {
			jobs = append(jobs, j)
		}
	}
	for _, r := range selected {
		if peak, open := peakOf[r.subject.work]; open {
			add(job{r.subject.peer, peak})
		}
		add(r.subject)
		add(r.rival)
	}
	// A peer that no row names is measured on orders.
	for _, peer := range peers {
		if !slices.ContainsFunc(jobs, func(j job) bool { return j.peer == peer }) {
			add(job{peer, orders})
		}
	}
	return jobs
}

func split(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ",")
}
