package netns

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const (
	threadsNamespace = "/proc/thread-self/ns/net"
	deviceName       = "wire"
)

func newNode(addr netip.Addr) (*Node, error) {
	n := &Node{Addr: addr}
	err := away(func() (err error) {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		if n.namespace, err = os.Open(threadsNamespace); err != nil {
			return err
		}
		if n.device, err = openDevice(); err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		return configure(addr)
	})
	if err != nil {
		_, _ = n.namespace.Close(), n.device.Close() // Either may be nil.
		return nil, err
	}
	return n, nil
}

// Do runs f inside the node. The sockets that f opens, and the processes that it starts, stay there.
func (n *Node) Do(f func() error) error {
	return away(func() error {
		if err := enter(n.namespace); err != nil {
			return err
		}
		return f()
	})
}

// away runs f, which may move its thread to another namespace, and brings the
// thread back. Ending the thread instead would kill the hosts that it ever started.
func away(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, err := os.Open(threadsNamespace)
	if err == nil {
		defer home.Close()
		err = enter(home) // Do not leave without the right to return.
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	defer func() {
		if err := enter(home); err != nil {
			panic(fmt.Sprint("a thread is stuck in a node's namespace: ", err))
		}
	}()
	return f()
}

func enter(namespace *os.File) error {
	defer runtime.KeepAlive(namespace)
	return os.NewSyscallError("setns", unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET))
}

func openDevice() (*os.File, error) {
	const path = "/dev/net/tun"
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	// Go's poller takes the file only once it is a device.
	if err := set(fd, deviceName, unix.TUNSETIFF, flags(unix.IFF_TUN|unix.IFF_NO_PI)); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), path), nil
}

func configure(addr netip.Addr) error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return errors.Join(
		set(fd, "lo", unix.SIOCSIFFLAGS, flags(unix.IFF_UP)),
		set(fd, deviceName, unix.SIOCSIFMTU, func(r *unix.Ifreq) error { r.SetUint32(mtu); return nil }),
		set(fd, deviceName, unix.SIOCSIFADDR, func(r *unix.Ifreq) error { return r.SetInet4Addr(addr.AsSlice()) }),
		set(fd, deviceName, unix.SIOCSIFNETMASK, func(r *unix.Ifreq) error { return r.SetInet4Addr([]byte{255, 255, 255, 0}) }),
		set(fd, deviceName, unix.SIOCSIFFLAGS, flags(unix.IFF_UP)),
	)
}

func flags(bits uint16) func(*unix.Ifreq) error {
	return func(r *unix.Ifreq) error { r.SetUint16(bits); return nil }
}

func set(fd int, device string, setting uint, fill func(*unix.Ifreq) error) error {
	r, err := unix.NewIfreq(device)
	if err == nil {
		err = fill(r)
	}
	if err == nil {
		err = unix.IoctlIfreq(fd, setting, r)
	}
	if err != nil {
		return fmt.Errorf("ioctl %#x on %s: %w", setting, device, err)
	}
	return nil
}
