package powerfs

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"sync"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

func (d *Disk) mount() error {
	// A child that inherited the device would wait for its own answers once this process had died.
	device, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	root, err := mountNowhere(device)
	if err != nil {
		return errors.Join(fmt.Errorf("%w: %w", ErrUnavailable, err), unix.Close(device))
	}
	d.Dir = fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), root)
	d.unmount = sync.OnceValue(func() error { return unix.Close(root) })
	server, err := fuse.NewServer(newServer(d), fmt.Sprint("/dev/fd/", device), &fuse.MountOptions{
		MaxWrite: 1 << 20, DisableXAttrs: true, DisableReadDirPlus: true, DisableSplice: true, ExplicitDataCacheControl: true,
		Logger: log.New(io.Discard, "", 0), // It takes the end of a mount for a failure.
	})
	if err != nil {
		return errors.Join(err, d.unmount())
	}
	go server.Serve()
	return nil
}

func mountNowhere(device int) (root int, err error) {
	config, err := unix.Fsopen("fuse", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, err
	}
	defer unix.Close(config)
	for option, value := range map[string]string{
		"fd": strconv.Itoa(device), "rootmode": "40000", "user_id": strconv.Itoa(os.Geteuid()), "group_id": strconv.Itoa(os.Getegid()),
	} {
		err = errors.Join(err, unix.FsconfigSetString(config, option, value))
	}
	if err = errors.Join(err, unix.FsconfigCreate(config)); err != nil {
		return 0, err
	}
	return unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NOATIME)
}
