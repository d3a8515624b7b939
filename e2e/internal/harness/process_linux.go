package harness

import "syscall"

func init() {
	diesWithTheTests = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	Freeze, Thaw = syscall.SIGSTOP, syscall.SIGCONT
}
