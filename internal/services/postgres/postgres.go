// Package postgres runs a real PostgreSQL on loopback, for tests, demonstrations and benchmarks.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wasmactor/wasmactor/internal/services/loopback"
)

// Password is the user's. A server asks for it, as a real one would.
const Password = "loopback-only-pw"

// patience bounds a start, with its recovery, and a stop.
const patience = 90 * time.Second

// Config may be empty.
type Config struct {
	// Dir holds the data, which outlasts the server. Under root the user nobody must
	// be able to reach it. By default it is a temporary folder, which Close removes.
	Dir string
	// Port is by default a free one.
	Port int
	// Settings are like "shared_buffers=512MB". Durability is on unless they turn it off.
	Settings []string
}

// Server is a database's files, and the processes that serve them one after another.
type Server struct {
	Config
	bin       string
	temporary bool
	process   *os.Process
	exited    chan struct{}
}

// Start makes a database unless cfg.Dir has one, and returns once it answers.
func Start(ctx context.Context, cfg Config) (_ *Server, err error) {
	s := &Server{Config: cfg, temporary: cfg.Dir == ""}
	if s.bin, err = find(); err != nil {
		return nil, err
	}
	if s.temporary {
		s.Dir, err = os.MkdirTemp("", "wasmactor-postgres-")
	} else {
		s.Dir, err = filepath.Abs(s.Dir)
	}
	if s.Port == 0 {
		s.Port = int(netip.MustParseAddrPort(loopback.FreeAddr()).Port())
	}
	if err == nil {
		err = s.initialise()
	}
	if err == nil {
		err = s.Restart(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// URL reaches the database as its superuser. It stays the same through restarts.
func (s *Server) URL() string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", Password, s.Port)
}

func (s *Server) data() string { return filepath.Join(s.Dir, "data") }

func (s *Server) command(program string, args ...string) (*exec.Cmd, error) {
	cmd := exec.Command(filepath.Join(s.bin, program), append([]string{"-D", s.data()}, args...)...)
	cmd.Dir, cmd.Env = s.Dir, append(cmd.Environ(), "LC_ALL=C")
	return cmd, confine(cmd, s.Dir)
}

func (s *Server) initialise() error {
	if _, err := os.Stat(filepath.Join(s.data(), "PG_VERSION")); err == nil {
		return nil
	}
	password := filepath.Join(s.Dir, "password")
	if err := errors.Join(os.MkdirAll(s.Dir, 0o700), os.WriteFile(password, []byte(Password), 0o600), handOver(password)); err != nil {
		return err
	}
	cmd, err := s.command("initdb", "-U", "postgres", "--auth=scram-sha-256", "--pwfile", password, "--no-locale", "-E", "UTF8", "--no-sync")
	if err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb in %s, which under root the user nobody must be able to reach: %w\n%s", s.Dir, err, out)
	}
	return nil
}

// Restart starts a server that was killed or stopped, on the same data and port, and returns once it answers.
func (s *Server) Restart(ctx context.Context) error {
	const mostLaunches = 20 // It exits while a killed server's processes linger.
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for launches := 0; ; time.Sleep(25 * time.Millisecond) {
		if !s.running() {
			if launches++; launches > mostLaunches {
				return s.failure(errors.New("it exited"))
			}
			time.Sleep(time.Duration(launches-1) * 20 * time.Millisecond)
			if err := s.launch(); err != nil {
				return err
			}
		}
		conn, err := pgconn.Connect(ctx, s.URL()+"&connect_timeout=5")
		if err == nil {
			return conn.Close(ctx)
		}
		if ctx.Err() != nil {
			return s.failure(err)
		}
	}
}

func (s *Server) logPath() string { return filepath.Join(s.Dir, "log") }

func (s *Server) failure(cause error) error {
	log, _ := os.ReadFile(s.logPath()) // It only adds to the message.
	return fmt.Errorf("PostgreSQL did not start: %w\n%s", cause, log[max(0, len(log)-2000):])
}

func (s *Server) launch() error {
	args := []string{"-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-k", ""}
	for _, setting := range s.Settings {
		args = append(args, "-c", setting)
	}
	cmd, err := s.command("postgres", args...)
	if err != nil {
		return err
	}
	log, err := os.OpenFile(s.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // Its log says why.
		close(exited)
	}()
	return nil
}

func (s *Server) running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.exited != nil
	}
}

// Kill ends the server's processes with SIGKILL, as a crash would.
func (s *Server) Kill() {
	if s.running() {
		killChildren(s.process)
		_ = s.process.Kill() // It may just have exited.
		<-s.exited
	}
}

// Stop shuts the server down cleanly, without waiting for its clients.
func (s *Server) Stop() {
	if s.running() && s.process.Signal(syscall.SIGINT) == nil {
		select {
		case <-s.exited:
		case <-time.After(patience):
		}
	}
	s.Kill()
}

// Close stops the server, and removes its data if that is temporary.
func (s *Server) Close() error {
	if s.Stop(); s.temporary {
		return os.RemoveAll(s.Dir)
	}
	return nil
}
