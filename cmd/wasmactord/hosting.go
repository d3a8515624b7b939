package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/wasmactor/wasmactor/host"
)

// hosting holds the flags that serve and dev share.
type hosting struct {
	Listen string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where to answer HTTP; by default ${default}. Port 0 picks a free port."`
	opening
}

// opening holds the flags of every command that opens a data directory.
type opening struct {
	Cache        string        `placeholder:"DIR" help:"Where to keep compiled modules; by default in the data directory."`
	KeyRetention time.Duration `default:"24h" placeholder:"DURATION" help:"How long to remember a finished message and its idempotency key; by default ${default}."`
	LogLevel     slog.Level    `default:"info" placeholder:"LEVEL" help:"Log from this level up: debug, info (the default), warn or error."`
}

func (f *hosting) listen() (net.Listener, error) {
	if f.Listen == "" { // would mean every interface
		return nil, errors.New("--listen is empty; give an address such as 127.0.0.1:8080")
	}
	ln, err := net.Listen("tcp", f.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose a free address with --listen, such as 127.0.0.1:8081", err)
	}
	return ln, nil
}

func (f *opening) config(dataDir string) (host.Config, error) {
	if dataDir == "" {
		return host.Config{}, errors.New("--data is empty; name the directory to keep the actors in")
	}
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: f.LogLevel}))
	return host.Config{DataDir: dataDir, CacheDir: f.Cache, KeyRetention: f.KeyRetention, Logger: logger}, nil
}

// withHost opens a host, and closes it after use.
func withHost(ctx context.Context, cfg host.Config, use func(*host.Host) error) error {
	h, err := host.Open(ctx, cfg)
	if err != nil {
		return err
	}
	used, closed := use(h), h.Close()
	if errors.Is(used, closed) { // Serving has already said why the host failed.
		return used
	}
	return errors.Join(used, closed)
}

// announce prints the line that scripts read the address from.
func announce(ln net.Listener) string {
	url := "http://" + ln.Addr().String()
	fmt.Println("listening on", url)
	return url
}

// untilSignal runs work with a context that SIGTERM or SIGINT ends. Being
// stopped so is no error. A second signal ends the process at once.
func untilSignal(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	err := work(ctx)
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))) {
		return nil
	}
	return err
}
