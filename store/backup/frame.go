package backup

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"
)

// A file is the magic line and then frames. A frame is its kind (1 byte), its payload's length (4),
// the payload, and the XXH64 of every byte of the file so far (8); so none can be changed, moved or left out.
const (
	magic      = "wasmactor backup\n"
	headerSize = 5
	sumSize    = 8
	// maxPayload leaves room for the largest module, and bounds what a damaged length can cost.
	maxPayload = 80 << 20
)

// The kinds of frame, in the order in which they come.
const (
	kindManifest = 'M'
	kindRecords  = 'R'
	kindModule   = 'W'
	kindEnd      = 'E'
	kindFailure  = 'F' // In place of the rest: why the host gave up.
)

// frames reads a file.
type frames struct {
	in     io.Reader
	sum    *xxhash.Digest
	offset int64
	buffer bytes.Buffer
}

func newFrames(in io.Reader) *frames { return &frames{in: in, sum: xxhash.New()} }

// take returns the next n bytes, which last until the next call.
func (f *frames) take(n int) ([]byte, error) {
	f.buffer.Reset()
	got, err := io.CopyN(&f.buffer, f.in, int64(n)) // It takes room only for bytes that are there.
	if f.offset += got; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%w: it is cut short, after %d bytes", ErrDamaged, f.offset)
	}
	return f.buffer.Bytes(), err
}

// next returns the payload of a frame that must be of that kind. It lasts until the next call.
func (f *frames) next(want byte) ([]byte, error) {
	start := f.offset
	header, err := f.take(headerSize)
	if err != nil {
		return nil, err
	}
	_, _ = f.sum.Write(header) // A hash cannot fail.
	kind, length := header[0], binary.BigEndian.Uint32(header[1:])
	if length > maxPayload {
		return nil, fmt.Errorf("%w: the frame at byte %d has an impossible length", ErrDamaged, start)
	}
	rest, err := f.take(int(length) + sumSize)
	if err != nil {
		return nil, err
	}
	payload, sum := rest[:length], rest[length:]
	if _, _ = f.sum.Write(payload); f.sum.Sum64() != binary.BigEndian.Uint64(sum) {
		return nil, fmt.Errorf("%w: the frame at byte %d fails its checksum", ErrDamaged, start)
	}
	switch _, _ = f.sum.Write(sum); kind {
	case want:
		return payload, nil
	case kindFailure:
		return nil, fmt.Errorf("the host could not finish the backup: %s", payload)
	}
	return nil, fmt.Errorf("%w: the frame at byte %d is not what its manifest says", ErrDamaged, start)
}

func (f *frames) manifest() (*Manifest, error) {
	head, err := f.take(len(magic))
	if string(head) != magic[:len(head)] {
		return nil, errors.New("it is not a backup, or its start is damaged")
	} else if err != nil {
		return nil, err
	}
	_, _ = f.sum.Write(head)
	text, err := f.next(kindManifest)
	if err != nil {
		return nil, err
	}
	return ParseManifest(text)
}

func (f *frames) end() error {
	if _, err := f.next(kindEnd); err != nil {
		return err
	}
	switch n, err := io.ReadFull(f.in, make([]byte, 1)); {
	case n > 0:
		return fmt.Errorf("%w: it goes on after its end, at byte %d", ErrDamaged, f.offset)
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}
