//go:build unix

package sandbox

import "syscall"

// reserve maps the whole limit at once. Pages cost nothing until touched, so
// growing copies nothing, and the garbage collector does not count them.
func reserve(limit int) ([]byte, error) {
	return syscall.Mmap(-1, 0, max(limit, 1), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
}

func unreserve(backing []byte) error { return syscall.Munmap(backing) }
