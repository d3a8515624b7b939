package disk

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestOnlyAFixedNumberOfInodesCanRunOut(t *testing.T) {
	if all, _ := inodesOf(&unix.Statfs_t{Type: unix.FUSE_SUPER_MAGIC, Files: 28556}); all != 0 {
		t.Errorf("a file system that makes inodes as needed has used up its %d", all)
	}
	if all, free := inodesOf(&unix.Statfs_t{Type: unix.EXT4_SUPER_MAGIC, Files: 600, Ffree: 7}); all != 600 || free != 7 {
		t.Errorf("ext4 has %d of %d inodes free, want 7 of 600", free, all)
	}
}
