package sandbox

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/wasmactor/wasmactor/host/internal/wasm/meter"
)

// shareImage puts an image in a file in memory, or returns nil if the system has none to give.
func shareImage(image meter.Image) *os.File {
	fd, err := unix.MemfdCreate("wasmactor-image", unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	file, content := os.NewFile(uintptr(fd), "image"), make([]byte, image.Extent)
	image.Write(content)
	if _, err := file.Write(content); err != nil {
		_ = file.Close() // It is of no use either way.
		return nil
	}
	return file
}

// mapImage lays the file over the start of a memory. A page is copied when the guest first
// writes to it, so no instance sees another's writes, and together they hold the rest once.
func mapImage(file *os.File, memory []byte) error {
	_, err := unix.MmapPtr(int(file.Fd()), 0, unsafe.Pointer(&memory[0]), uintptr(len(memory)),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_FIXED)
	return err
}
