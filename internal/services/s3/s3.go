// Package s3 runs a real S3-compatible server, rclone's, on loopback for tests.
package s3

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/wasmactor/wasmactor/internal/services/loopback"
)

// The server's one bucket, and the keys that it checks each request's signature against.
const Bucket, AccessKey, SecretKey = "backups", "loopback-only-id", "loopback-only-secret"

// ErrNotInstalled is the cause for which a test skips.
var ErrNotInstalled = errors.New("rclone 1.65 or later is not installed (conda-forge: micromamba install rclone; macOS: brew install rclone)")

// Server keeps each object as a file.
type Server struct {
	URL string
	cmd *exec.Cmd
}

// find looks where .ci/run installs it, and then on the PATH, whose rclone may be too old.
func find() (string, error) {
	cache, _ := os.UserCacheDir() // Without one, the PATH is left.
	for _, program := range []string{filepath.Join(cache, "wasmactor-rclone", "bin", "rclone"), "rclone"} {
		if help, _ := exec.Command(program, "serve", "s3", "--help").Output(); bytes.Contains(help, []byte("--auth-key")) {
			return program, nil
		}
	}
	return "", ErrNotInstalled
}

// Start returns once the server listens. It keeps its files in dir.
func Start(dir string) (*Server, error) {
	program, err := find()
	data, addr := filepath.Join(dir, "data"), loopback.FreeAddr()
	if err == nil {
		err = os.MkdirAll(filepath.Join(data, Bucket), 0o700)
	}
	if err != nil {
		return nil, err
	}
	var log bytes.Buffer
	cmd := exec.Command(program, "serve", "s3", data, "--addr", addr, "--auth-key", AccessKey+","+SecretKey, "--config", "", "--cache-dir", filepath.Join(dir, "cache"))
	cmd.Stderr = &log
	confine(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &Server{"http://" + addr, cmd}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", addr); err == nil {
			return s, conn.Close()
		}
	}
	s.Kill()
	return nil, fmt.Errorf("rclone did not start:\n%s", &log)
}

// Kill ends the server.
func (s *Server) Kill() {
	_ = s.cmd.Process.Kill() // It may have exited.
	_ = s.cmd.Wait()
}
