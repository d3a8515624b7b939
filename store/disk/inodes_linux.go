package disk

import "golang.org/x/sys/unix"

// inodes returns zeros for a file system that has no fixed number.
func inodes(dir string) (all, free uint64) {
	var stat unix.Statfs_t
	_ = unix.Statfs(dir, &stat)
	return stat.Files, stat.Ffree
}
