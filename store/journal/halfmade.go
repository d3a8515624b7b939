package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// removeHalfMade deletes the streams that a crash caught between their
// description and its checksum. JetStream ignores one, and makes it again
// without the checksum; so the start after that would ignore it, records and all.
func removeHalfMade(dir string) (err error) {
	streams, _ := os.ReadDir(streamsFolder(dir)) // A new journal has none.
	for _, stream := range streams {
		folder := filepath.Join(streamsFolder(dir), stream.Name())
		if _, missing := os.Stat(filepath.Join(folder, "meta.sum")); errors.Is(missing, fs.ErrNotExist) && !holdsRecords(folder) {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}
	return err
}

// holdsRecords says yes when in doubt.
func holdsRecords(folder string) bool {
	files, err := os.ReadDir(filepath.Join(folder, "msgs"))
	for _, file := range files {
		if info, err := file.Info(); filepath.Ext(file.Name()) == ".blk" && (err != nil || info.Size() > 0) {
			return true
		}
	}
	return err != nil && !errors.Is(err, fs.ErrNotExist)
}
