//go:build unix

package httpapi

import (
	"errors"
	"syscall"
)

// hangsUp waits until there is something to read, or the read deadline, and reports whether that was the end. It consumes nothing.
func hangsUp(socket syscall.Conn) (gone bool) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Read(func(fd uintptr) bool {
		n, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK) // Go's sockets never block, so no signal interrupts this.
		gone = n <= 0
		return !errors.Is(err, syscall.EAGAIN)
	})
	return err == nil && gone
}
