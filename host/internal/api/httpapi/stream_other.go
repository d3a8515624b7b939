//go:build !linux

package httpapi

import (
	"net"
	"time"
)

// dropIfUnacknowledged leaves it to the system's own time-out.
func dropIfUnacknowledged(*net.TCPConn, time.Duration) {}
