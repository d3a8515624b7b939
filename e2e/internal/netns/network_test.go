package netns

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const patience = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, ErrUnavailable) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}

func pair(t *testing.T) (n *Network, a, b *Node) {
	t.Helper()
	n = New(rand.New(rand.NewPCG(1, 2)))
	t.Cleanup(func() { must(t, n.Close()) })
	a, err := n.Add()
	must(t, err)
	b, err = n.Add()
	must(t, err)
	return n, a, b
}

// echo returns a connection from one node to an echo server at an address of another.
func echo(t *testing.T, from, to *Node, at string) net.Conn {
	t.Helper()
	var ln net.Listener
	must(t, to.Do(func() (err error) { ln, err = net.Listen("tcp", at+":0"); return err }))
	defer ln.Close()
	near, err := from.Dial(t.Context(), "tcp", ln.Addr().String())
	must(t, err)
	far, err := ln.Accept()
	must(t, err)
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	go func() { _, _ = io.Copy(far, far) }()
	must(t, near.SetDeadline(time.Now().Add(patience)))
	return near
}

func roundTrip(t *testing.T, conn net.Conn, size int) {
	t.Helper()
	sent, got := make([]byte, size), make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() { _, _ = conn.Write(sent) }()
	_, err := io.ReadFull(conn, got)
	if must(t, err); !bytes.Equal(got, sent) {
		t.Fatal("the echo differs")
	}
}

func TestTCPOutlastsLossAndWaitsOutDelay(t *testing.T) {
	n, a, b := pair(t)
	conn := echo(t, a, b, b.Addr.String())
	n.Spoil(a, b, Fault{Loss: 0.05})
	for n.Harm().Dropped == 0 {
		roundTrip(t, conn, 1<<20)
	}

	const delay = 50 * time.Millisecond
	n.Heal()
	n.Spoil(b, a, Fault{Delay: delay})
	start := time.Now()
	if roundTrip(t, conn, 1); time.Since(start) < delay || n.Harm().Delayed == 0 {
		t.Errorf("the echo came after %s, with %+v", time.Since(start), n.Harm())
	}
}

func TestABlackHoleHasOneDirectionAndSparesLoopback(t *testing.T) {
	n, a, b := pair(t)
	sockets := map[*Node]*net.UDPConn{}
	for _, node := range []*Node{a, b} {
		must(t, node.Do(func() (err error) { sockets[node], err = net.ListenUDP("udp4", &net.UDPAddr{Port: 9}); return err }))
		defer sockets[node].Close()
		must(t, sockets[node].SetDeadline(time.Now().Add(patience)))
	}
	send := func(from, to *Node, text string) {
		_, err := sockets[from].WriteToUDPAddrPort([]byte(text), netip.AddrPortFrom(to.Addr, 9))
		must(t, err)
	}
	receives := func(node *Node, want string) {
		got := make([]byte, 16)
		size, err := sockets[node].Read(got)
		if must(t, err); string(got[:size]) != want {
			t.Fatalf("got %q, want %q", got[:size], want)
		}
	}
	n.Spoil(a, b, Fault{Loss: 1})
	send(a, b, "lost")
	send(b, a, "back")
	receives(a, "back")
	roundTrip(t, echo(t, b, b, "127.0.0.1"), 1)
	for deadline := time.Now().Add(patience); n.Harm().Dropped == 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	n.Heal()
	send(a, b, "healed")
	receives(b, "healed")
}

func TestAProcessStartedInANodeIsInItsNamespace(t *testing.T) {
	_, a, _ := pair(t)
	var inside []byte
	must(t, a.Do(func() (err error) { inside, err = exec.Command("cat", "/proc/self/net/dev").Output(); return err }))
	outside, err := exec.Command("cat", "/proc/self/net/dev").Output()
	if must(t, err); !strings.Contains(string(inside), "wire:") || strings.Contains(string(outside), "wire:") {
		t.Errorf("the devices inside:\n%s\nand outside:\n%s", inside, outside)
	}
}
