// Command compare measures wasmactord and its peers in alternating runs, each
// under bench/isolated, and prints the medians and the ratios between them.
// Run it from the repository's root.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type options struct {
	peers            []string
	conns            []int
	rounds           int
	duration, warmup time.Duration
	workload         string
	keyed            bool
	out              string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	opts, err := parseFlags()
	if err == nil {
		err = compare(ctx, opts)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func parseFlags() (options, error) {
	var o options
	peers := flag.String("peers", "wasmactord,restate,postgres", "comma-separated folders of bench/peers")
	conns := flag.String("conns", "64,256", "comma-separated numbers of connections")
	flag.IntVar(&o.rounds, "rounds", 3, "runs of each peer at each number of connections")
	flag.DurationVar(&o.duration, "duration", 8*time.Second, "measured time of a run")
	flag.DurationVar(&o.warmup, "warmup", 2*time.Second, "unmeasured time before it")
	flag.StringVar(&o.workload, "workload", "order", "order or hot")
	flag.BoolVar(&o.keyed, "keyed", true, "send an Idempotency-Key with each request")
	flag.StringVar(&o.out, "out", os.DevNull, "append each run's JSON line to this `file`")
	flag.Parse()

	switch {
	case flag.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q; -h lists the options", flag.Arg(0))
	case o.rounds < 1:
		return o, errors.New("-rounds must be at least 1")
	case o.workload != "order" && o.workload != "hot":
		return o, errors.New("-workload must be order or hot")
	}
	o.peers = strings.Split(*peers, ",")
	for _, peer := range o.peers {
		if _, err := os.Stat(startScript(peer)); err != nil {
			return o, fmt.Errorf("%w; name folders of bench/peers, and run from the repository's root", err)
		}
	}
	for field := range strings.SplitSeq(*conns, ",") {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 {
			return o, fmt.Errorf("-conns: %q is not a positive number", field)
		}
		o.conns = append(o.conns, n)
	}
	return o, nil
}

func startScript(peer string) string { return filepath.Join("bench", "peers", peer, "start") }

func compare(ctx context.Context, o options) error {
	out, err := os.OpenFile(o.out, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer out.Close()

	// Installing needs the network, which the runs do not have.
	for _, peer := range o.peers {
		fmt.Fprintln(os.Stderr, "installing", peer)
		if err := script(ctx, startScript(peer), "--install").Run(); err != nil {
			return fmt.Errorf("install %s: %w", peer, err)
		}
	}

	if err := os.Setenv("INSTALLED", "1"); err != nil { // So that no run builds again.
		return err
	}

	// Peers alternate, so that a drift in the machine's speed touches them alike.
	var runs []run
	for round := range o.rounds {
		for _, conns := range o.conns {
			for _, peer := range o.peers {
				r, err := measure(ctx, o, peer, conns, out)
				if err != nil {
					return fmt.Errorf("%s at %d connections: %w", peer, conns, err)
				}
				fmt.Fprintf(os.Stderr, "round %d/%d: %s, %d connections: %.0f commands/s\n",
					round+1, o.rounds, peer, conns, r.Rate)
				runs = append(runs, r)
			}
		}
	}
	cells := summarise(runs)
	fmt.Printf("\nWorkload %s, keyed %t: medians of %d runs of %s.\n\n", o.workload, o.keyed, o.rounds, o.duration)
	printTable(os.Stdout, cells)
	printRatios(os.Stdout, cells, o.workload == "order" && o.keyed)
	return nil
}

// measure does one run on a fresh server, and logs its JSON line to out.
func measure(ctx context.Context, o options, peer string, conns int, out io.Writer) (run, error) {
	r := run{Peer: peer}
	line, err := script(ctx, "bench/isolated", "bench/measure", startScript(peer),
		"-workload", o.workload, "-conns", strconv.Itoa(conns), "-idempotent="+strconv.FormatBool(o.keyed),
		"-warmup", o.warmup.String(), "-duration", o.duration.String()).Output()
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(line, &r); err != nil {
		return r, fmt.Errorf("measure printed %q: %w", line, err)
	}
	_, err = fmt.Fprintf(out, `{"peer":%q,%s`, peer, line[1:])
	return r, err
}

func script(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stderr = os.Stderr
	// SIGTERM lets the script stop its servers and remove their data.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}
