//go:build !linux

package netns

import "net/netip"

func newNode(netip.Addr) (*Node, error) { return nil, ErrUnavailable }

// Do is never reached, since there are no nodes.
func (*Node) Do(func() error) error { return ErrUnavailable }
