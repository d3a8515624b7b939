//go:build !unix

package sandbox

// Without mmap, a memory grows on the Go heap and is freed by the garbage collector.

func reserve(int) ([]byte, error) { return []byte{}, nil }

func unreserve([]byte) error { return nil }
