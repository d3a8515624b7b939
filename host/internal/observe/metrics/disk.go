package metrics

import (
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/store/disk"
)

// diskPause is how long a measure of the folders is reused, since it looks at each file.
const diskPause = 5 * time.Second

// Disk is in bytes. Size is zero if the file system would not say.
type Disk struct{ Size, Free, Journal, State uint64 }

type diskMeter struct {
	mu   sync.Mutex
	at   time.Time
	last Disk
}

// Disk measures the host's data directory, with its two large folders.
func (h *Host) Disk(dir, journal, state string) Disk {
	m := &h.disk
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.at) > diskPause {
		m.last, m.at = Disk{Journal: folderSize(journal), State: folderSize(state)}, time.Now()
		m.last.Size, m.last.Free = disk.Capacity(dir)
	}
	return m.last
}

func folderSize(dir string) (size uint64) {
	_ = filepath.WalkDir(dir, func(_ string, file fs.DirEntry, err error) error { // Files come and go meanwhile.
		if err == nil && file.Type().IsRegular() {
			if info, err := file.Info(); err == nil {
				size += uint64(info.Size())
			}
		}
		return nil
	})
	return size
}
