package s3

import (
	"os/exec"
	"syscall"
)

// confine makes a program end with this process.
func confine(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
