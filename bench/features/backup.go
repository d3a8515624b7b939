package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"
)

// command runs wasmactord against the server, and returns how long it took and its peak memory in MB.
func (s *server) command(args ...string) (took time.Duration, peak float64) {
	cmd := exec.Command(filepath.Join(s.built, "wasmactord"), args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "WASMACTOR_SERVER="+s.client.Addr, "WASMACTOR_TOKEN="+token), os.Stderr
	began := time.Now()
	check(cmd.Run())
	return time.Since(began), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// during repeats one piece of work for as long as another lasts.
func during(once, repeated func()) {
	var done atomic.Bool
	together(2, func(side int) error {
		if side == 0 {
			defer done.Store(true)
			once()
		}
		for side == 1 && !done.Load() {
			repeated()
		}
		return nil
	})
}

// backupSpeeds measures at two sizes, to show what grows.
func backupSpeeds(s *server) {
	file, restored := filepath.Join(s.built, "backup"), &server{built: s.built, data: filepath.Join(s.built, "restored")}
	defer os.Remove(file)
	s.deploy("order")
	stored := 0
	for _, orders := range []int{(*million + 3) / 4, *million} {
		s.batch(3*(orders-stored), func(i int) string {
			command, body := orderStep(i)
			return fmt.Sprintf(`{"type":"order","id":"%x","command":%q,"body":%s,"idempotency_key":"%d"}`, scatter(stored+i/3), command, body, i)
		})
		stored = orders
		time.Sleep(settleTime)
		s.backUpAndRestore(orders, file, restored)
	}

	const length = 10 * time.Second
	rate := func() float64 { return drive(length, s).commands() / length.Seconds() }
	before, beside := rate(), 0.0
	during(func() { beside = rate() }, func() { s.command("backup", file) })
	report("keyed orders beside backups, over those before and after", fmt.Sprintf("%.2f×", 2*beside/(before+rate())), "at least 0.5×")
}

func (s *server) backUpAndRestore(orders int, file string, restored *server) {
	var took time.Duration
	var peak float64
	idle := s.memory("VmRSS")
	busy := idle
	during(func() { took, peak = s.command("backup", file) }, func() {
		busy = max(busy, s.memory("VmRSS"))
		time.Sleep(10 * time.Millisecond)
	})
	info, err := os.Stat(file)
	check(err)
	size := float64(info.Size()) / 1e6
	speed := func() string { return megabytes(size/took.Seconds()) + "/s" }
	report(fmt.Sprintf("a backup of %d orders, %s", orders, megabytes(size)), speed(), "100 MB/s")
	report("  peak memory of the command; the host's growth", megabytes(peak)+"; "+megabytes(busy-idle), "does not grow")
	took, peak = s.command("restore", file, "--data", restored.data)
	report("  its restore", speed(), "100 MB/s")
	report("  peak memory of that", megabytes(peak), "does not grow")
	began := time.Now()
	restored.with(func(r *server) {
		r.must("GET", fmt.Sprintf("/v1/actors/order/%x", scatter(orders-1)), "")
		report("  first start, which rebuilds the state folder", seconds(time.Since(began).Seconds()), "")
	})
}
