package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/wasmactor/wasmactor/host"
	"github.com/wasmactor/wasmactor/internal/machine"
)

// hosting holds the flags that serve and dev share.
type hosting struct {
	Listen     string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where to answer HTTP; by default ${default}. Port 0 picks a free port."`
	NATSListen string `name:"nats-listen" placeholder:"ADDR" help:"Where to answer NATS clients, such as 127.0.0.1:4222; by default nowhere."`
	TLSCert    string `name:"tls-cert" placeholder:"FILE" help:"A PEM certificate, with which HTTP and NATS clients must use TLS. Replace the file to renew it."`
	TLSKey     string `name:"tls-key" placeholder:"FILE" help:"That certificate's private key."`
	opening
	tracing
}

func (f *hosting) config(dataDir string) (host.Config, error) {
	cfg, err := f.opening.config(dataDir)
	if err == nil {
		err = f.trace(&cfg)
	}
	return cfg, err
}

// opening holds the flags of every command that opens a data directory.
type opening struct {
	Cache        string        `placeholder:"DIR" help:"Where to keep compiled modules; by default in the data directory."`
	KeyRetention time.Duration `default:"24h" placeholder:"DURATION" help:"How long to remember a finished message and its idempotency key; by default ${default}."`
	logging
}

func (f *opening) config(dataDir string) (host.Config, error) {
	if dataDir == "" {
		return host.Config{}, errors.New("--data is empty; name the directory to keep the actors in")
	}
	return host.Config{DataDir: dataDir, CacheDir: f.Cache, KeyRetention: f.KeyRetention, Logger: f.logger()}, nil
}

// withHost opens a host, and closes it after use.
func withHost(ctx context.Context, cfg host.Config, use func(*host.Host) error) error {
	if err := machine.LimitHeap(); err != nil {
		cfg.Logger.Debug("no limit on memory is known", "cause", err)
	}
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
