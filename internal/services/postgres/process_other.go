//go:build !linux

package postgres

import (
	"os"
	"os/exec"
)

func confine(*exec.Cmd, string) error { return nil }
func handOver(string) error           { return nil }

// killChildren leaves them to exit by themselves, once the server has.
func killChildren(*os.Process) {}
