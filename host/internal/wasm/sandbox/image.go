package sandbox

import (
	"os"

	"github.com/wasmactor/wasmactor/host/internal/wasm/meter"
)

// An image is shared if it has at least minSharedImage bytes, and these are not scattered
// over far more memory: a file holds the gaps too.
const minSharedImage, maxImageSpread = 128 << 10, 4

// image is what each of a module's memories starts with.
type image struct {
	meter.Image
	shared *os.File // If not nil, it has the content in place of the segments.
}

func newImage(from meter.Image) image {
	if size := from.Size(); size >= minSharedImage && from.Extent > 0 && from.Extent/maxImageSpread <= int64(size) {
		if file := shareImage(from); file != nil {
			return image{meter.Image{Pages: from.Pages, Extent: from.Extent}, file}
		}
	}
	return image{Image: from}
}

// fill takes a memory that has the image's pages, and is still zero.
func (i image) fill(memory []byte) error {
	if i.shared != nil {
		return mapImage(i.shared, memory[:i.Extent])
	}
	i.Write(memory)
	return nil
}

func (i image) close() error {
	if i.shared == nil {
		return nil
	}
	return i.shared.Close()
}
