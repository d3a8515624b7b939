// Package netns gives each of several hosts a Linux network namespace, and
// carries the packets between them as badly as a test wishes.
//
// A namespace has loopback and one TUN device, whose other end is this process.
// So TCP is the kernel's own, the machine's network is never touched, and
// neither tc's netem nor a firewall is needed.
package netns

import (
	"errors"
	"math/rand/v2"
	"net/netip"
	"sync"
	"time"
)

const (
	// mtu is large because each packet costs two system calls.
	mtu = 16 << 10
	// wireLength is how many packets a link holds. Like a router, it drops the rest.
	wireLength = 4096
)

// Fault is what is wrong with one direction of a link. The zero Fault is nothing.
type Fault struct {
	Loss   float64 // 1 is a black hole.
	Delay  time.Duration
	Jitter time.Duration // The most that is added to Delay.
}

// Harm counts the packets that faults have touched.
type Harm struct{ Dropped, Delayed int }

// Network is nodes, each with a link to every other.
type Network struct {
	running sync.WaitGroup
	closed  chan struct{}

	mu     sync.Mutex
	random *rand.Rand
	nodes  map[netip.Addr]*Node
	wires  map[link]chan packet
	faults map[link]Fault
	harm   Harm
}

type link struct{ from, to *Node }

type packet struct {
	data []byte
	due  time.Time
}

// New returns a network with no nodes. It takes random for its own.
func New(random *rand.Rand) *Network {
	return &Network{
		closed: make(chan struct{}), random: random,
		nodes: map[netip.Addr]*Node{}, wires: map[link]chan packet{}, faults: map[link]Fault{},
	}
}

// Add makes a node.
func (n *Network) Add() (*Node, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	node, err := newNode(netip.AddrFrom4([4]byte{192, 0, 2, byte(len(n.nodes) + 1)}))
	if err != nil {
		return nil, err
	}
	n.nodes[node.Addr] = node
	n.running.Go(func() { n.collect(node) })
	return node, nil
}

// Spoil sets the fault of the packets from one node to another.
func (n *Network) Spoil(from, to *Node, f Fault) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults[link{from, to}] = f
}

// Heal ends every fault.
func (n *Network) Heal() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.faults)
}

// Harm returns the counts so far.
func (n *Network) Harm() Harm {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.harm
}

// Close lets go of the namespaces. Each lasts until its last process exits.
func (n *Network) Close() (err error) {
	close(n.closed)
	for _, node := range n.nodes {
		err = errors.Join(err, node.device.Close(), node.namespace.Close())
	}
	n.running.Wait()
	return err
}

func (n *Network) collect(from *Node) {
	const version, headerSize, destinationAt = 4, 20, 16
	buffer := make([]byte, mtu)
	for {
		size, err := from.device.Read(buffer)
		if err != nil {
			return // The network is closed.
		}
		if size >= headerSize && buffer[0]>>4 == version {
			n.route(from, netip.AddrFrom4([4]byte(buffer[destinationAt:])), append([]byte(nil), buffer[:size]...))
		}
	}
}

func (n *Network) route(from *Node, to netip.Addr, data []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	l := link{from, n.nodes[to]}
	if l.to == nil {
		return
	}
	f := n.faults[l]
	if n.random.Float64() < f.Loss {
		n.harm.Dropped++
		return
	}
	delay := f.Delay + time.Duration(n.random.Float64()*float64(f.Jitter))
	if delay > 0 {
		n.harm.Delayed++
	}
	if n.wires[l] == nil {
		wire := make(chan packet, wireLength)
		n.wires[l] = wire
		n.running.Go(func() { n.deliver(wire, l.to) })
	}
	select {
	case n.wires[l] <- packet{data, time.Now().Add(delay)}:
	default:
	}
}

func (n *Network) deliver(wire <-chan packet, to *Node) {
	for {
		select {
		case p := <-wire:
			time.Sleep(time.Until(p.due))
			_, _ = to.device.Write(p.data) // A network may lose a packet.
		case <-n.closed:
			return
		}
	}
}
