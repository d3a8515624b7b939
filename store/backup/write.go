package backup

import (
	"encoding/binary"
	"encoding/json"
	"io"

	"github.com/cespare/xxhash/v2"
)

// Batch is consecutive records of one stream. Each is a varint, which is twice its length
// plus one if it ends a checkpoint, and then its bytes.
type Batch []byte

// Add returns b with one more record.
func (b Batch) Add(record []byte, checkpoint bool) Batch {
	head := uint64(len(record)) << 1
	if checkpoint {
		head++
	}
	return append(binary.AppendUvarint(b, head), record...)
}

// Cut returns the first record, or nil if the batch does not start with a whole one.
func (b Batch) Cut() (record []byte, checkpoint bool, rest Batch) {
	head, n := binary.Uvarint(b)
	if n <= 0 || head>>1 > uint64(len(b)-n) {
		return nil, false, nil
	}
	return b[n:][:head>>1], head&1 == 1, b[n:][head>>1:]
}

// Writer writes a backup: each stream's records and then the modules, in the manifest's order.
type Writer struct {
	out io.Writer
	sum *xxhash.Digest
	err error
}

// NewWriter writes the head.
func NewWriter(out io.Writer, m *Manifest) (*Writer, error) {
	text, err := json.Marshal(m)
	w := &Writer{out: out, sum: xxhash.New(), err: err}
	w.write([]byte(magic))
	return w, w.frame(kindManifest, text)
}

func (w *Writer) write(b []byte) {
	if w.err == nil && len(b) > 0 {
		_, _ = w.sum.Write(b) // A hash cannot fail.
		_, w.err = w.out.Write(b)
	}
}

func (w *Writer) frame(kind byte, payload []byte) error {
	w.write(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(payload))))
	w.write(payload)
	w.write(binary.BigEndian.AppendUint64(nil, w.sum.Sum64()))
	return w.err
}

// Records writes the next of a stream's.
func (w *Writer) Records(b Batch) error { return w.frame(kindRecords, b) }

// Module writes the next module.
func (w *Writer) Module(wasm []byte) error { return w.frame(kindModule, wasm) }

// End makes the backup whole, unless there is a failure; then it tells the reader of that, and returns it.
func (w *Writer) End(failure error) error {
	if failure != nil {
		_ = w.frame(kindFailure, []byte(failure.Error())) // Without it the backup is only cut short.
		return failure
	}
	return w.frame(kindEnd, nil)
}
