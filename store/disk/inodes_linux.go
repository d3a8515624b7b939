package disk

import "golang.org/x/sys/unix"

// inodes returns zeros for a file system that has no fixed number.
func inodes(dir string) (all, free uint64) {
	var stat unix.Statfs_t
	_ = unix.Statfs(dir, &stat)
	return inodesOf(&stat)
}

// inodesOf believes only the kinds that can run out. Some that make inodes as needed, such as Ceph's FUSE client, say that none is free.
func inodesOf(stat *unix.Statfs_t) (all, free uint64) {
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return stat.Files, stat.Ffree
	}
	return 0, 0
}
