package powerfs

import (
	"maps"
	"math/rand/v2"
	"slices"
)

const (
	pageSize   = 4096
	sectorSize = 512 // What a disk writes whole or not at all.
)

// A page is never changed, so that images can share it. Nil is zeros.
type page *[pageSize]byte

// content has zeros beyond its size.
type content struct {
	size  int64
	pages []page
}

func (c content) clone() content { return content{c.size, slices.Clone(c.pages)} }

func (c content) page(i int64) (bytes [pageSize]byte) {
	if i < int64(len(c.pages)) && c.pages[i] != nil {
		bytes = *c.pages[i]
	}
	return bytes
}

func (c content) read(into []byte, at int64) []byte {
	into = into[:max(0, min(int64(len(into)), c.size-at))]
	for rest := into; len(rest) > 0; {
		bytes := c.page(at / pageSize)
		n := copy(rest, bytes[at%pageSize:])
		rest, at = rest[n:], at+int64(n)
	}
	return into
}

func (c *content) resize(size int64) {
	count := int((size + pageSize - 1) / pageSize)
	kept := min(count, len(c.pages))
	c.pages = append(c.pages[:kept], make([]page, count-kept)...)
	if size < c.size && size%pageSize != 0 {
		last := c.page(size / pageSize)
		clear(last[size%pageSize:])
		c.pages[count-1] = &last
	}
	c.size = size
}

// file is what readers see, and what is sure to outlast a cut.
type file struct {
	seen, safe content
	dirty      map[int64]bool // Pages.
	sizes      []int64        // That it has had since the last sync.
}

func (f *file) soil(page int64) {
	if f.dirty == nil {
		f.dirty = map[int64]bool{}
	}
	f.dirty[page] = true
}

func (f *file) truncate(size int64) {
	for i := size / pageSize; size < f.seen.size && i*pageSize < f.seen.size; i++ {
		f.soil(i)
	}
	f.seen.resize(size)
	f.sizes = append(f.sizes, size)
}

func (f *file) write(data []byte, at int64) {
	if end := at + int64(len(data)); end > f.seen.size {
		f.truncate(end)
	}
	for len(data) > 0 {
		i := at / pageSize
		bytes := f.seen.page(i)
		n := copy(bytes[at%pageSize:], data)
		f.seen.pages[i] = &bytes
		f.soil(i)
		data, at = data[n:], at+int64(n)
	}
}

func (f *file) sync() {
	f.safe.resize(f.seen.size)
	for i := range f.dirty {
		if i < int64(len(f.seen.pages)) {
			f.safe.pages[i] = f.seen.pages[i]
		}
	}
	f.dirty, f.sizes = nil, nil
}

// forget undoes the unsynced writes but keeps the size, and returns the pages that were lost, by offset.
func (f *file) forget() map[int64][]byte {
	lost, size := map[int64][]byte{}, f.seen.size
	for i := range f.dirty {
		lost[i*pageSize] = f.seen.read(make([]byte, pageSize), i*pageSize)
	}
	f.seen, f.dirty = f.safe.clone(), nil
	f.seen.resize(size)
	return lost
}

// torn returns the file with each unsynced sector kept by that chance.
func (f *file) torn(random *rand.Rand, chance float64) content {
	size := f.safe.size
	if len(f.sizes) > 0 && random.Float64() < chance {
		size = f.sizes[random.IntN(len(f.sizes))]
		if grown := size - f.safe.size; grown > 0 && random.IntN(3) == 0 {
			size = max(f.safe.size, (size-random.Int64N(grown))/sectorSize*sectorSize)
		}
	}
	left := f.safe.clone()
	left.resize(max(size, f.safe.size, f.seen.size))
	for _, i := range slices.Sorted(maps.Keys(f.dirty)) {
		old, written := f.safe.page(i), f.seen.page(i)
		for at := 0; at < pageSize; at += sectorSize {
			if random.Float64() < chance {
				copy(old[at:at+sectorSize], written[at:])
			}
		}
		if i < int64(len(left.pages)) {
			left.pages[i] = &old
		}
	}
	left.resize(size)
	return left
}
