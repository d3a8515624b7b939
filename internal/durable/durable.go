// Package durable makes files and their names outlast a power cut. A name does so only once its folder has been synced.
package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// SyncFile syncs a file's bytes, but not its name.
func SyncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// SyncFolder syncs the names in a folder, unless the system has no way to or lets us only pass through it.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err == nil {
		err = errors.Join(folder.Sync(), folder.Close())
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// SyncTree syncs all that is in a folder.
func SyncTree(root string) error {
	return filepath.WalkDir(root, func(path string, f fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case f.IsDir():
			return SyncFolder(path)
		}
		return SyncFile(path)
	})
}

// SyncFolders syncs the names in a folder and all below it, so that what has been deleted stays so. They may change meanwhile.
func SyncFolders(root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(path string, f fs.DirEntry, err error) error {
		if err == nil && f.IsDir() {
			err = SyncFolder(filepath.Join(root, path))
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) { // As for a volume's lost+found.
			return nil
		}
		return err
	})
}

// Rename gives a file or folder another name in the same folder.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(to))
}

// MkdirAll makes a folder and those that lead to it, for this user alone.
func MkdirAll(path string) error {
	path = filepath.Clean(path)
	existing := filepath.Dir(path)
	for _, err := os.Stat(existing); errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	if _, err := os.Stat(path); err == nil {
		return os.MkdirAll(path, 0o700) // Which refuses a file.
	}
	err := os.MkdirAll(path, 0o700)
	for err == nil && path != existing {
		path = filepath.Dir(path)
		err = SyncFolder(path)
	}
	return err
}
