//go:build !unix

package httpapi

import "syscall"

// hangsUp cannot look at a socket here, so a long poll runs to its end.
func hangsUp(syscall.Conn) bool { return false }
