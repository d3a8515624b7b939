package powerfs

import (
	"errors"
	"maps"
	"path"
	"slices"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// cached is how long the kernel may trust an answer. Every change passes through it anyway.
const cached = time.Hour

const skipped = syscall.ECANCELED

// server answers the kernel, which itself does locks and mappings, checks the kinds of files, and follows each O_SYNC write with a sync.
type server struct {
	fuse.RawFileSystem
	*Disk
	kernel   *fuse.Server
	known    map[uint64]*node
	listings map[uint64][]fuse.DirEntry
	lastID   uint64
}

type interrupt = <-chan struct{}

func newServer(d *Disk) *server {
	d.root.id = fuse.FUSE_ROOT_ID
	return &server{
		RawFileSystem: fuse.NewDefaultRawFileSystem(), Disk: d,
		known: map[uint64]*node{d.root.id: d.root}, listings: map[uint64][]fuse.DirEntry{}, lastID: d.root.id,
	}
}

func (s *server) Init(kernel *fuse.Server) { s.kernel = kernel }

func (s *server) with(id uint64, work func(*node) fuse.Status) fuse.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return work(s.known[id])
}

// alter is with, for an operation on a node or on a name in it.
func (s *server) alter(kind Kind, id uint64, name string, work func(*node) fuse.Status) fuse.Status {
	if hook := s.hook.Load(); hook != nil {
		s.mu.Lock()
		op := Op{kind, path.Join(s.known[id].path(), name)}
		s.mu.Unlock()
		if err := (*hook)(op); err != nil {
			errno := syscall.EIO
			if errors.As(err, &errno); errors.Is(err, ErrSkip) {
				errno = skipped
			}
			return fuse.Status(errno)
		}
	}
	return s.with(id, func(n *node) fuse.Status {
		if s.off {
			return fuse.EIO
		}
		return work(n)
	})
}

func (s *server) idOf(n *node) uint64 {
	if n.id == 0 {
		s.lastID++
		n.id = s.lastID
	}
	return n.id
}

func (s *server) describe(n *node) fuse.Attr {
	a := fuse.Attr{Ino: s.idOf(n), Mode: n.mode | unix.S_IFREG, Nlink: uint32(n.links), Size: uint64(n.seen.size), Blocks: uint64(n.seen.size / sectorSize), Blksize: pageSize}
	if n.isFolder() {
		a.Mode, a.Nlink = n.mode|unix.S_IFDIR, 1
	}
	a.SetTimes(&n.modified, &n.modified, &n.modified)
	return a
}

func (s *server) introduce(n *node, out *fuse.EntryOut) fuse.Status {
	out.NodeId, out.Attr = s.idOf(n), s.describe(n)
	out.SetEntryTimeout(cached)
	out.SetAttrTimeout(cached)
	s.known[n.id] = n
	n.lookups++
	return fuse.OK
}

func (s *server) Lookup(_ interrupt, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	return s.with(in.NodeId, func(folder *node) fuse.Status {
		if folder.names[name] == nil {
			return fuse.ENOENT
		}
		return s.introduce(folder.names[name], out)
	})
}

func (s *server) Forget(id, lookups uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := s.known[id]; n != nil && n != s.root {
		if n.lookups -= lookups; n.lookups == 0 {
			delete(s.known, id)
		}
	}
}

func (s *server) GetAttr(_ interrupt, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	return s.with(in.NodeId, func(n *node) fuse.Status {
		out.Attr = s.describe(n)
		out.SetTimeout(cached)
		return fuse.OK
	})
}

func (s *server) SetAttr(_ interrupt, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	size, resized := in.GetSize()
	set := func(n *node) fuse.Status {
		if resized {
			n.truncate(int64(size))
		}
		if mode, ok := in.GetMode(); ok {
			n.mode = mode
		}
		if at, ok := in.GetMTime(); ok {
			n.modified = at
		}
		out.Attr = s.describe(n)
		return fuse.OK
	}
	if resized {
		return s.alter(Truncate, in.NodeId, "", set)
	}
	return s.with(in.NodeId, set)
}

func (s *server) add(id uint64, name string, n *node, out *fuse.EntryOut) fuse.Status {
	return s.alter(Create, id, name, func(folder *node) fuse.Status {
		s.change(change{{folder, name}: n})
		return s.introduce(n, out)
	})
}

const openFlags = fuse.FOPEN_KEEP_CACHE | fuse.FOPEN_NOFLUSH

func (s *server) Create(_ interrupt, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	out.OpenFlags = openFlags
	return s.add(in.NodeId, name, &node{mode: in.Mode &^ unix.S_IFMT, modified: time.Now()}, &out.EntryOut)
}

func (s *server) Mkdir(_ interrupt, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	return s.add(in.NodeId, name, newFolder(in.Mode&^unix.S_IFMT), out)
}

func (s *server) Link(_ interrupt, in *fuse.LinkIn, name string, out *fuse.EntryOut) fuse.Status {
	s.mu.Lock()
	n := s.known[in.Oldnodeid]
	s.mu.Unlock()
	return s.add(in.NodeId, name, n, out)
}

func occupied(n *node) bool { return n != nil && len(n.names) > 0 }

func (s *server) Unlink(_ interrupt, in *fuse.InHeader, name string) fuse.Status {
	return s.alter(Remove, in.NodeId, name, func(folder *node) fuse.Status {
		if occupied(folder.names[name]) {
			return fuse.Status(syscall.ENOTEMPTY)
		}
		s.change(change{{folder, name}: nil})
		return fuse.OK
	})
}

func (s *server) Rmdir(_ interrupt, in *fuse.InHeader, name string) fuse.Status {
	return s.Unlink(nil, in, name)
}

func (s *server) Rename(_ interrupt, in *fuse.RenameIn, oldName, newName string) fuse.Status {
	return s.alter(Rename, in.Newdir, newName, func(to *node) fuse.Status {
		from := s.known[in.NodeId]
		var left *node
		if in.Flags&unix.RENAME_EXCHANGE != 0 {
			left = to.names[newName]
		} else if occupied(to.names[newName]) {
			return fuse.Status(syscall.ENOTEMPTY)
		}
		s.change(change{{from, oldName}: left, {to, newName}: from.names[oldName]})
		return fuse.OK
	})
}

func (s *server) Open(_ interrupt, _ *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	out.OpenFlags = openFlags
	return fuse.OK
}

func (s *server) Read(_ interrupt, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fuse.ReadResultData(s.known[in.NodeId].seen.read(buf[:in.Size], int64(in.Offset))), fuse.OK
}

func (s *server) Write(_ interrupt, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	return uint32(len(data)), s.alter(Write, in.NodeId, "", func(n *node) fuse.Status {
		n.write(data, int64(in.Offset))
		n.modified = time.Now()
		return fuse.OK
	})
}

func (s *server) Fallocate(_ interrupt, in *fuse.FallocateIn) fuse.Status {
	if in.Mode != unix.FALLOC_FL_KEEP_SIZE {
		return fuse.ENOTSUP
	}
	return fuse.OK
}

func (s *server) Fsync(_ interrupt, in *fuse.FsyncIn) fuse.Status {
	status := s.alter(Sync, in.NodeId, "", func(n *node) fuse.Status {
		n.sync()
		return fuse.OK
	})
	if !status.Ok() && status != fuse.Status(skipped) {
		s.mu.Lock()
		lost := s.known[in.NodeId].forget()
		s.mu.Unlock()
		for at, bytes := range lost {
			if len(bytes) > 0 {
				s.kernel.InodeNotifyStoreCache(in.NodeId, at, bytes)
			}
		}
	}
	return status
}

func (s *server) FsyncDir(_ interrupt, in *fuse.FsyncIn) fuse.Status {
	return s.alter(SyncFolder, in.NodeId, "", func(folder *node) fuse.Status {
		s.syncFolder(folder)
		return fuse.OK
	})
}

func (s *server) OpenDir(_ interrupt, _ *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	out.Fh = s.lastID
	return fuse.OK
}

func (s *server) ReadDir(_ interrupt, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return s.with(in.NodeId, func(folder *node) fuse.Status {
		if in.Offset == 0 {
			s.listings[in.Fh] = nil
			for i, name := range slices.Sorted(maps.Keys(folder.names)) {
				a := s.describe(folder.names[name])
				s.listings[in.Fh] = append(s.listings[in.Fh], fuse.DirEntry{Name: name, Mode: a.Mode, Ino: a.Ino, Off: uint64(i + 1)})
			}
		}
		for _, entry := range s.listings[in.Fh][in.Offset:] {
			if !out.AddDirEntry(entry) {
				break
			}
		}
		return fuse.OK
	})
}

func (s *server) ReleaseDir(in *fuse.ReleaseIn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.listings, in.Fh)
}

func (s *server) StatFs(_ interrupt, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	const blocks = 64 << 30 / pageSize
	*out = fuse.StatfsOut{Blocks: blocks, Bfree: blocks, Bavail: blocks, Bsize: pageSize, Frsize: pageSize, NameLen: 255}
	return fuse.OK
}
