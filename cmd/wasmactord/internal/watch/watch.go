// Package watch tells when the sources under a folder have been saved.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/realpath"
)

// quiet is how long a folder must rest before a change is reported, since one
// save is often several writes and renames.
const quiet = 100 * time.Millisecond

// notSources are the endings of files that editors and builds leave beside the
// source. Any other file counts, because it may be embedded.
var notSources = []string{"~", "#", ".swp", ".swx", ".tmp", ".log", ".out", ".wasm", ".test", "_test.go"}

// Folder watches a folder and those below it. Watching folders, not files, is
// what sees editors that save by renaming.
type Folder struct {
	root                  string
	ignored, ignoredNames []string
	watcher               *fsnotify.Watcher
}

// New starts to watch root, but for hidden names, the ignored folders, and whatever has one of the ignored names.
func New(root string, ignored, ignoredNames []string) (_ *Folder, err error) {
	f := &Folder{ignoredNames: ignoredNames}
	if f.root, err = realpath.Of(root); err != nil { // A walk would not follow a link.
		return nil, err
	}
	f.ignored = slices.DeleteFunc(slices.Clone(ignored), func(dir string) bool { return dir == "" })
	if f.watcher, err = fsnotify.NewWatcher(); err != nil {
		return nil, fmt.Errorf("watch %s: %w", root, err)
	}
	if err := f.addFolders(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close ends the watch.
func (f *Folder) Close() error { return f.watcher.Close() }

// Wait returns once something has changed since the last call and the folder
// has come to rest. An error other than ctx's means that later changes may be missed.
func (f *Folder) Wait(ctx context.Context) error {
	var rested <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-rested:
			return f.addFolders()
		case event := <-f.watcher.Events:
			if event.Op != fsnotify.Chmod && !f.ignores(event.Name) {
				rested = time.After(quiet)
			}
		case err := <-f.watcher.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return fmt.Errorf("watch %s: %w", f.root, err)
			}
			rested = time.After(quiet) // the lost events may have been saves
		}
	}
}

// addFolders watches every folder not yet watched.
func (f *Folder) addFolders() error {
	return filepath.WalkDir(f.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			if f.ignores(path) {
				return fs.SkipDir
			}
			err = f.watcher.Add(path)
		}
		vanishedOrPrivate := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
		if err != nil && (path == f.root || !vanishedOrPrivate) {
			return fmt.Errorf("watch %s: %w", path, err)
		}
		return nil
	})
}

func (f *Folder) ignores(path string) bool {
	if path == f.root {
		return false
	}
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || name == "node_modules" || slices.Contains(f.ignoredNames, name) ||
		slices.ContainsFunc(notSources, func(ending string) bool { return strings.HasSuffix(name, ending) }) ||
		slices.ContainsFunc(f.ignored, func(dir string) bool {
			dir, err := realpath.Of(dir) // only now, since it may not have existed at the start
			return err == nil && dir == path
		})
}
