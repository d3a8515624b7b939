package machine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
)

// ErrNoSpace is for a disk that is too full to be given more, though it may have some bytes left.
var ErrNoSpace = errors.New("no space left on device")

// ErrNoFiles is the same for open files.
var ErrNoFiles = errors.New("too many open files")

// OutOfSpace reports whether an error comes of a full disk.
func OutOfSpace(err error) bool {
	return says(err, ErrNoSpace.Error(), syscall.EDQUOT.Error(), "not enough space on the disk")
}

// Shortage reports whether an error comes of a lack of space or of open files. Such a one says nothing about the data.
func Shortage(err error) bool { return OutOfSpace(err) || says(err, ErrNoFiles.Error()) }

// says goes by the text, which is all that JetStream passes on.
func says(err error, causes ...string) bool {
	return err != nil && slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(err.Error(), cause) })
}

// SpareFiles returns an error unless so many more files could be opened now.
func SpareFiles(wanted int) error {
	if spare := spareFiles(wanted); spare < wanted {
		return fmt.Errorf("%w: the host needs %d more, and its limit of %d leaves %d; raise that with `ulimit -n` or LimitNOFILE", ErrNoFiles, wanted, Files(), spare)
	}
	return nil
}
