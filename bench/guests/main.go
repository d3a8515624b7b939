// Command guests measures what each language costs: the size of its order's
// module, an instance's memory, a turn's time, and the wait after a save in dev.
// Run it from the repository's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	languages = flag.String("languages", "go,rust,c,ts,python", "comma-separated languages")
	rounds    = flag.Int("rounds", 10, "how often to take 1,000 orders through their three commands")
	saves     = flag.Int("saves", 3, "edits to time in dev")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "guests:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if *rounds < 1 || *saves < 1 || flag.NArg() > 0 {
		return errors.New("-rounds and -saves must be positive, and there are no arguments; -h lists the options")
	}
	dir, err := os.MkdirTemp("", "wasmactor-guests")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "wasmactord")
	if err := command(ctx, "go", "build", "-o", program, "./cmd/wasmactord").Run(); err != nil {
		return err
	}
	fmt.Println("\n| Language | Module KB | Memory MB, started | With 1,000 orders | Turn µs | Save to answer s | Target s |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	for language := range strings.SplitSeq(*languages, ",") {
		if err := printRow(ctx, program, language, filepath.Join(dir, language)); err != nil {
			return fmt.Errorf("%s: %w", language, err)
		}
	}
	return nil
}

func printRow(ctx context.Context, program, language, dir string) error {
	example, saveTarget := "examples/order-"+language, 5
	switch language {
	case "go":
		example = "examples/order-wasm"
	case "ts":
		saveTarget = 2
	}
	file := filepath.Join(dir, "order.wasm")
	if err := command(ctx, program, "build", example, "-o", file).Run(); err != nil {
		return err
	}
	wasm, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	cost, err := measureTurns(ctx, wasm)
	if err != nil {
		return err
	}
	wait, err := measureSaves(ctx, program, language, dir)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("| %s | %.0f | %.1f | %.1f | %.1f | %.2f | %d |\n", language, float64(len(wasm))/1e3,
		float64(cost.memoryStarted)/1e6, float64(cost.memoryInUse)/1e6, cost.turn.Seconds()*1e6, wait.Seconds(), saveTarget)
	return err
}

func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = os.Stderr
	return cmd
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
