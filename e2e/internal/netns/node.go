package netns

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
)

// ErrUnavailable means that this system or this user cannot have namespaces.
var ErrUnavailable = errors.New("network namespaces need Linux, /dev/net/tun, and either root or go test -exec $PWD/bench/isolated")

// Node is a network namespace, with an address at which the other nodes reach it.
type Node struct {
	Addr              netip.Addr
	namespace, device *os.File
}

// Dial connects from inside the node. No fault touches a connection to its loopback.
func (n *Node) Dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	err = n.Do(func() error {
		conn, err = new(net.Dialer).DialContext(ctx, network, address)
		return err
	})
	return conn, err
}
