package load

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages/golang"
	"github.com/wasmactor/wasmactor/host"
	"github.com/wasmactor/wasmactor/host/client"
)

// RunOnOwnHost carries out the plan against a new project's behaviour, on a
// host that exists only for the run. It sets the plan's type, command and body.
func RunOnOwnHost(ctx context.Context, p Plan) (_ Result, err error) {
	dir, err := os.MkdirTemp("", "wasmactor-bench-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(dir)

	project := filepath.Join(dir, "tally")
	if p.Type, err = languages.Create(project, &golang.Language); err != nil {
		return Result{}, err
	}
	p.Command, p.Body = "add", []byte(`{"by":1}`)
	wasm, err := languages.Build(ctx, project, io.Discard)
	if err != nil {
		return Result{}, err
	}

	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	h, err := host.Open(ctx, host.Config{DataDir: filepath.Join(dir, "data"), Logger: logger})
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, h.Close()) }()
	if _, err := h.Deploy(ctx, "", wasm); err != nil {
		return Result{}, err
	}
	return serveAndRun(ctx, h, p)
}

func serveAndRun(ctx context.Context, h *host.Host, p Plan) (Result, error) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return Result{}, err
	}
	defer ln.Close()
	token := rand.Text()
	api, err := client.New("http://"+ln.Addr().String(), token)
	if err != nil {
		return Result{}, err
	}

	serving, stop := context.WithCancel(ctx)
	served := make(chan error)
	go func() { served <- h.Serve(serving, ln, host.Access{Token: token}) }()
	r, err := Run(ctx, api, p)
	stop()
	return r, errors.Join(err, <-served)
}
