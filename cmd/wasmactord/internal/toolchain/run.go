package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// Tool is a program that an author installs.
type Tool struct {
	Program string
	// Install says how, as in "install Go 1.26 or later".
	Install string
}

// Failed is the error of a tool that ran, with all that it printed.
type Failed struct {
	Err    error
	Output []byte
}

func (f *Failed) Error() string { return fmt.Sprintf("%v\n%s", f.Err, bytes.TrimSpace(f.Output)) }
func (f *Failed) Unwrap() error { return f.Err }

// Available says how to install the tool, unless it is on PATH.
func (t Tool) Available() error {
	if _, err := exec.LookPath(t.Program); err != nil {
		return t.missing()
	}
	return nil
}

func (t Tool) missing() error {
	return fmt.Errorf("this needs the %s command on PATH; %s", t.Program, t.Install)
}

// Run runs the tool in dir, with more environment variables, and returns its standard output.
func (t Tool) Run(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, t.Program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	cmd.WaitDelay = time.Second // A killed tool's children keep its output open.
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, t.missing()
	case err != nil:
		return nil, &Failed{fmt.Errorf("%s: %w", t.Program, err), append(stdout.Bytes(), stderr.Bytes()...)}
	}
	return stdout.Bytes(), nil
}
