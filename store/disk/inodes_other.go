//go:build !linux

package disk

func inodes(string) (all, free uint64) { return 0, 0 }
