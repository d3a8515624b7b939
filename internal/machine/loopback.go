package machine

import (
	"net/netip"
	"strings"
)

// IsLoopback reports whether a host name, with no port, can only mean this machine.
func IsLoopback(name string) bool {
	ip, err := netip.ParseAddr(name)
	return err == nil && ip.IsLoopback() || strings.EqualFold(name, "localhost")
}
