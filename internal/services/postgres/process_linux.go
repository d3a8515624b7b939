package postgres

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// nobody runs the server under root, as which it refuses to run.
const nobody = 65534

// confine makes a program end with this process, and gives it its folder.
func confine(cmd *exec.Cmd, dir string) error {
	// In a group of its own, Ctrl-C reaches only the caller, which stops things in order.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT, Setpgid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return handOver(dir)
}

func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}

// killChildren is needed since each leaves the server's process group. Any that it misses exits once the server has.
func killChildren(server *os.Process) {
	if server.Signal(syscall.SIGSTOP) != nil { // Stopped, it reaps none, so no pid is reused.
		return
	}
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", server.Pid))
	for child := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
