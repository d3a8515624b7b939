//go:build !linux

package powerfs

func (d *Disk) mount() error { return ErrUnavailable }
