package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"
	"time"
)

// diskReserve is what a benchmark leaves free, in bytes. It ends early rather than take that.
const diskReserve = 1.5e9

// needDisk fails unless there is room for so many more bytes.
func (s *server) needDisk(bytes int) { check(s.lacksDisk(bytes)) }

func (s *server) lacksDisk(bytes int) error {
	var disk syscall.Statfs_t
	check(syscall.Statfs(s.built, &disk))
	if free, need := float64(disk.Bavail)*float64(disk.Bsize), float64(bytes)+diskReserve; free < need {
		return fmt.Errorf("%s has %s free, and this needs %s; make room, set TMPDIR to another disk, or lower -million or -soak-for",
			filepath.Dir(s.built), gigabytes(free), gigabytes(need))
	}
	return nil
}

// diskUsed returns the bytes that a folder of the data directory takes; with "", all of it.
func (s *server) diskUsed(folder string) (bytes float64) {
	// The host deletes files meanwhile, and those take nothing.
	_ = filepath.Walk(filepath.Join(s.data, folder), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += float64(info.Sys().(*syscall.Stat_t).Blocks) * 512
		}
		return nil
	})
	return bytes
}

func gigabytes(bytes float64) string { return fmt.Sprintf("%.2f GB", bytes/1e9) }

// footprint describes the host's memory and disk, for a line of progress.
func (s *server) footprint() string {
	return fmt.Sprintf("memory %s (peak %s), journal %s, state %s", megabytes(s.memory("VmRSS")), megabytes(s.memory("VmHWM")),
		gigabytes(s.diskUsed("journal")), gigabytes(s.diskUsed("state")))
}

// diskPerKeyedCommand is about the most that one of an order's commands takes, a checkpoint under way included.
const diskPerKeyedCommand = 550

// diskPerOrder uses the orders that the peers get. Their keys and replies are still kept at the end.
func diskPerOrder(s *server) {
	s.needDisk(3 * *million * diskPerKeyedCommand)
	s.deploy("order")
	s.storeOrders(1) // So that the compiled module counts as empty too.
	empty, orders := s.diskUsed(""), 0.0
	for length := min(10*time.Second, time.Duration(*million)*100*time.Microsecond); orders < float64(*million); {
		s.needDisk(0)
		orders += drive(max(length, time.Second), s).commands() / 3
		progress("%.0f orders: %s", orders, s.footprint())
	}
	each := func() string { return fmt.Sprintf("%.0f bytes", (s.diskUsed("")-empty)/orders) }
	report(fmt.Sprintf("disk for each of %.0f finished, keyed orders", orders), each(), "")
	s.must("POST", "/v1/compact", "")
	progress("compacted: %s", s.footprint())
	s.stop(syscall.SIGTERM)
	report("  after trimming, by a compaction", each(), "under 1,000 bytes")
}
