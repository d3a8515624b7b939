// Package powerfs is a disk in memory whose power a test can cut, served through FUSE.
//
// It keeps only the weakest promises of POSIX. A file's bytes and size are safe once the file has been synced,
// and a name once its folder has. Of the rest a cut may keep any part: sectors in any mix of old and new,
// a size with zeros behind it, and a later change to a folder without an earlier one to another name.
package powerfs

import (
	"errors"
	"path"
	"sync"
	"sync/atomic"
	"time"
)

// ErrUnavailable means that this system or user cannot mount a disk.
var ErrUnavailable = errors.New("FUSE cannot be mounted, which takes Linux and root")

// ErrSkip, from a hook, fails an operation with no other effect, as if its process had been killed just before.
var ErrSkip = errors.New("the operation was skipped")

// Kind is a sort of operation.
type Kind string

// The operations that change a disk.
const (
	Create     Kind = "create" // A file, a folder or a hard link.
	Write      Kind = "write"
	Truncate   Kind = "truncate"
	Rename     Kind = "rename" // Its path is the new one.
	Remove     Kind = "remove"
	Sync       Kind = "sync"
	SyncFolder Kind = "sync-folder"
)

// Op is an operation that is about to happen. Its path starts at the disk's root, with no slash.
type Op struct {
	Kind Kind
	Path string
}

func (op Op) String() string { return string(op.Kind) + " " + op.Path }

// Disk is a mounted file system.
type Disk struct {
	// Dir is its root for other processes, while this one lives. It is mounted in no namespace, so
	// it cannot be left behind. The path must not be resolved. This process, which could wait for itself, reads [Images] instead.
	Dir string

	unmount func() error
	hook    atomic.Pointer[func(Op) error]

	mu       sync.Mutex
	root     *node
	unsynced []change // Oldest first.
	off      bool
}

// node is a file or a folder.
type node struct {
	mode     uint32
	modified time.Time
	parent   *node // With name, its latest link.
	name     string
	links    int

	file             // Unless it is a folder.
	names, safeNames map[string]*node

	id, lookups uint64 // The kernel's.
}

func newFolder(mode uint32) *node {
	return &node{mode: mode, modified: time.Now(), names: map[string]*node{}, safeNames: map[string]*node{}}
}

func (n *node) isFolder() bool { return n.names != nil }

func (n *node) path() string {
	if n.parent == nil {
		return ""
	}
	return path.Join(n.parent.path(), n.name)
}

// Mount serves what an image holds, which for the zero image is nothing.
func Mount(image Image) (*Disk, error) {
	d := &Disk{root: newFolder(0o700)}
	if image.root != nil {
		d.root = survivor(image.root, nil, func(f *file) content { return f.safe }, map[*node]*node{})
	}
	return d, d.mount()
}

// Close lets go of the disk, which lasts until no process uses it.
func (d *Disk) Close() error { return d.unmount() }

// Before has hook called before each operation, from many goroutines. It may take an image, cut the power or wait.
// If it returns an error the operation fails, with EIO unless that is an errno. A file whose sync fails
// forgets its unsynced bytes, though as on Linux they can be read until the kernel's cache drops them.
func (d *Disk) Before(hook func(Op) error) { d.hook.Store(&hook) }
