package harness

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Command runs in the repository's root, free of the developer's own settings.
func Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = Root, diesWithTheTests, 5*time.Second
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool {
		// The engines in the build cache take too long to make again.
		return strings.HasPrefix(v, "WASMACTOR_") && !strings.HasPrefix(v, "WASMACTOR_BUILD_CACHE=")
	})
	return cmd
}

// diesWithTheTests keeps a panic or a time-out from leaving hosts behind, where the system can.
var diesWithTheTests *syscall.SysProcAttr

// Freeze and Thaw suspend a process and let it go on. They are set on Linux only.
var Freeze, Thaw os.Signal

func Run(name string, args ...string) error {
	if out, err := Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %q: %w\n%s", name, args, err, out)
	}
	return nil
}
