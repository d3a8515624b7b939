package httpapi

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// dropIfUnacknowledged lets a heartbeat find a client that vanished without a word, which TCP would try to reach for 15 minutes.
func dropIfUnacknowledged(conn *net.TCPConn, after time.Duration) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(after.Milliseconds()))
		})
	}
}
