package e2e

import "syscall"

func init() { diesWithTheTests = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
