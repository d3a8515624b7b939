package kafka

import "syscall"

// In a group of its own, Ctrl-C reaches only whoever started the broker, which may still need it.
func init() { diesWithUs = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true} }
