// Command features measures wasmactord's features through HTTP, each on a fresh
// `wasmactord serve` on loopback, and prints each figure beside its target.
// Run it from the repository's root, on Linux. Arguments choose what to measure.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

var million = flag.Int("million", 1_000_000, "how many timers, waiting messages, actors or events count as a million")

type benchmark struct {
	name string
	run  func(*server)
}

var benchmarks = []benchmark{
	{"restart", restart},
	{"state", largeState},
	{"talk", talk},
	{"timers", timers},
	{"stuck", stuck},
	{"neighbours", neighbours},
	{"batch", batchOrders},
	{"history", longHistory},
}

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "features:", err)
		os.Exit(1)
	}
}

// failure unwinds a benchmark: a figure from a run with a wrong answer means nothing.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func run(names []string) (err error) {
	defer func() {
		if r := recover(); r != nil {
			f, ok := r.(failure)
			if !ok {
				panic(r)
			}
			err = f.error
		}
	}()
	for _, name := range names {
		if !slices.ContainsFunc(benchmarks, func(b benchmark) bool { return b.name == name }) {
			return fmt.Errorf("there is no benchmark %q; bench/README.md lists them", name)
		}
	}
	built, err := os.MkdirTemp("", "wasmactor-features")
	check(err)
	defer os.RemoveAll(built)
	build(built)
	for _, b := range benchmarks {
		if len(names) == 0 || slices.Contains(names, b.name) {
			(&server{built: built, data: filepath.Join(built, "data")}).with(b.run)
		}
	}
	return nil
}

func report(what, figure, target string) {
	if target != "" {
		target = "target: " + target
	}
	fmt.Printf("%-64s %-22s %s\n", what, figure, target)
}

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}
