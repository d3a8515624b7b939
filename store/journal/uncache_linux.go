package journal

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// uncache makes the next server read the journal from the disk itself. After a
// failed fsync Linux keeps the lost pages in its cache and calls them clean, so
// a recovery could build on a record that the next power cut takes away.
func uncache(dir string) {
	// A file that cannot be opened here cannot be read by the recovery either.
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if file, err := os.Open(path); err == nil {
			_ = file.Sync()
			_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
			_ = file.Close()
		}
		return nil
	})
}
