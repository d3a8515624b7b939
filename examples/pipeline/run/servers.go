//go:build !wasip1

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/wasmactor/wasmactor/examples/pipeline"
	"github.com/wasmactor/wasmactor/internal/services/kafka"
	"github.com/wasmactor/wasmactor/internal/services/postgres"
)

// servers run on loopback, and leave nothing behind.
type servers struct {
	dir      string
	broker   *kafka.Broker
	database *postgres.Server
	sql      *pgx.Conn
	host     *exec.Cmd
	url      string
}

func (s *servers) start(ctx context.Context) (err error) {
	if s.dir, err = os.MkdirTemp("", "wasmactor-pipeline-"); err != nil {
		return err
	}
	fmt.Println("starting Kafka, PostgreSQL and a host")
	starting, startCtx := errgroup.WithContext(ctx)
	for _, start := range []func(context.Context) error{s.startKafka, s.startPostgres, s.startHost} {
		starting.Go(func() error { return start(startCtx) })
	}
	if err := starting.Wait(); err != nil {
		return err
	}
	for path, body := range pipeline.Settings(s.broker.Addr, s.database.URL()) {
		if err := s.call(ctx, http.MethodPut, path, body, new(any)); err != nil {
			return err
		}
	}
	return nil
}

func (s *servers) startKafka(ctx context.Context) (err error) {
	s.broker, err = kafka.Start(ctx, kafka.Config{Dir: filepath.Join(s.dir, "kafka")})
	for _, topic := range append(pipeline.Inputs, pipeline.Output) {
		if err == nil {
			err = s.broker.CreateTopic(ctx, topic, 4, nil)
		}
	}
	return err
}

func (s *servers) startPostgres(ctx context.Context) (err error) {
	if s.database, err = postgres.Start(ctx, postgres.Config{}); err != nil {
		return err
	}
	if s.sql, err = pgx.Connect(ctx, s.database.URL()); err == nil {
		_, err = s.sql.Exec(ctx, pipeline.Schema)
	}
	return err
}

func (s *servers) startHost(ctx context.Context) error {
	host := exec.Command(*program, "dev", "examples/pipeline/order", "examples/pipeline/stock", "--listen", *listen, "--data", filepath.Join(s.dir, "host"))
	output, err := host.StdoutPipe()
	if host.Stderr = host.Stdout; err == nil {
		err = host.Start()
	}
	if err != nil {
		return fmt.Errorf("%w; run `task pipeline` in the repository's root", err)
	}
	s.host = host
	defer context.AfterFunc(ctx, func() { output.Close() })()
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		if url, ok := strings.CutPrefix(lines.Text(), "listening on "); ok {
			s.url = url
			go relay(lines)
			return nil
		}
		fmt.Println(lines.Text())
	}
	return errors.New("the host did not start; if its address is taken, give another, as in `task pipeline -- -listen 127.0.0.1:8090`")
}

// relay prints what the host says later, but for its hints and its routine log.
func relay(lines *bufio.Scanner) {
	for lines.Scan() {
		if line := lines.Text(); !strings.HasPrefix(line, "try: ") && !strings.Contains(line, "level=INFO") {
			fmt.Println(line)
		}
	}
}

func (s *servers) call(ctx context.Context, method, path, body string, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		text, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s %s: %s", method, path, text)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}

func (s *servers) stop() {
	if s.host != nil {
		_ = s.host.Process.Kill() // Its data is about to go.
		_ = s.host.Wait()
	}
	if s.broker != nil {
		s.broker.Kill()
	}
	if s.database != nil {
		s.database.Close()
	}
	os.RemoveAll(s.dir)
}
