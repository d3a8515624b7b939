package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestATrialThatIsStoppedFromOutsideBlamesNoModuleAndAdmitsNone(t *testing.T) {
	dir := t.TempDir()
	r, outcome := newRuntime(t, Config{CacheDir: dir}), make(chan error, 1)
	go func() {
		_, err := r.load(t.Context(), functionsTimesExports(100_000).Bytes(), func(int) budget { return budget{time.Hour, 1 << 40, time.Hour} })
		outcome <- err
	}()
	for len(outcome) == 0 {
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		if lists == nil {
			t.Skip("this kernel does not list a process's children")
		}
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				if job, _ := os.ReadFile("/proc/" + child + "/environ"); strings.Contains(string(job), dir) {
					pid, _ := strconv.Atoi(child)
					_ = syscall.Kill(pid, syscall.SIGTERM) // It may have had one already.
				}
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
	if err := <-outcome; !errors.Is(err, errInterrupted) || errors.Is(err, ErrInvalidModule) {
		t.Errorf("got %v; want an interruption", err)
	}
}
