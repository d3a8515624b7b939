//go:build !wasip1

// Command run shows the pipeline. It starts Kafka, PostgreSQL and a host, writes
// records to Kafka, and prints what comes out. It carries no data between them.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

var (
	program = flag.String("wasmactord", "bin/wasmactord", "the host's program")
	listen  = flag.String("listen", "127.0.0.1:8080", "the host's address")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := run(ctx); err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "pipeline:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var s servers
	defer s.stop()
	if err := s.start(ctx); err != nil {
		return err
	}
	fmt.Printf("host        %s\nKafka       %s\nPostgreSQL  %s\n\n", s.url, s.broker.Addr, s.database.URL())
	return show(ctx, &s)
}
