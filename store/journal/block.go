package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minio/highwayhash"
)

// This is the only code that knows the layout of JetStream's blocks. An entry is its length (4 bytes),
// sequence (8), time (8) and subject's length (2), then the subject, the rest, and a checksum.
const (
	entryHead    = 22
	checksumSize = 8
	headersFlag  = 1 << 31 // In the length. The rest then starts with theirs (4).
	tombstoneBit = 1 << 62
	erasedBit    = 1 << 63
	maxSeq       = 1 << 48 // Beyond what any stream reaches.
)

// blockEntry is a message or a tombstone.
type blockEntry struct {
	offset, size int64
	seq          uint64
	time         int64
	subject      []byte // Only until the next entry.
	data         int64  // Where that starts within the entry. Until it is checked, its headers count as data.
}

// blockNumbers returns those of a store's blocks, in order.
func blockNumbers(folder string) (numbers []uint64, _ error) {
	files, err := os.ReadDir(folder)
	for _, file := range files {
		if n, err := strconv.ParseUint(strings.TrimSuffix(file.Name(), ".blk"), 10, 32); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, unlessMissing(err) // A stream that is new or gone has none.
}

func blockPath(folder string, number uint64) string {
	return filepath.Join(folder, strconv.FormatUint(number, 10)+".blk")
}

// blocksIn returns the paths of a store's blocks, in order.
func blocksIn(folder string) (paths []string, _ error) {
	numbers, err := blockNumbers(folder)
	for _, n := range numbers {
		paths = append(paths, blockPath(folder, n))
	}
	return paths, err
}

// blockReader passes through a block's entries, without ever holding a large one.
type blockReader struct {
	file         *os.File
	in           *bufio.Reader
	offset, size int64
	subject      []byte
}

func openBlock(path string) (*blockReader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &blockReader{file: file, in: bufio.NewReaderSize(file, 16<<10), size: info.Size()}, nil
}

// peek returns the entry that starts here, if it is whole.
func (r *blockReader) peek() (e blockEntry, whole bool, _ error) {
	head, err := r.in.Peek(entryHead)
	if err != nil {
		return e, false, unlessTorn(err)
	}
	le := binary.LittleEndian
	e = blockEntry{offset: r.offset, size: int64(le.Uint32(head) &^ headersFlag), seq: le.Uint64(head[4:]), time: int64(le.Uint64(head[12:]))}
	e.data = entryHead + int64(le.Uint16(head[20:]))
	if e.size > r.size-r.offset || e.size < e.data+checksumSize {
		return e, false, nil
	}
	if head, err = r.in.Peek(int(e.data)); err != nil {
		return e, false, unlessTorn(err)
	}
	e.subject = head[entryHead:]
	return e, true, nil
}

func (r *blockReader) seek(offset int64) {
	if ahead := offset - r.offset; ahead >= 0 && ahead <= int64(r.in.Buffered()) {
		_, _ = r.in.Discard(int(ahead)) // That much is there.
	} else {
		r.in.Reset(io.NewSectionReader(r.file, offset, r.size-offset))
	}
	r.offset = offset
}

// check reads the entry that was peeked at, and returns its checksum if that is right.
func (r *blockReader) check(e *blockEntry, sum hash.Hash64) (stored [checksumSize]byte, sound bool, _ error) {
	head, _ := r.in.Peek(int(min(e.size, int64(r.in.Size())))) // A read that fails here does so below too.
	hashFrom, subjectEnd := e.data, e.data
	if binary.LittleEndian.Uint32(head)&headersFlag != 0 {
		// The checksum leaves out the headers' length.
		if hashFrom += 4; hashFrom > min(int64(len(head)), e.size-checksumSize) {
			return stored, false, nil
		}
		end := hashFrom + int64(binary.LittleEndian.Uint32(head[e.data:]))
		if end > int64(len(head)) || !bytes.HasSuffix(head[hashFrom:end], []byte("\r\n\r\n")) {
			return stored, false, nil
		}
		e.data = end
	}
	r.subject = append(r.subject[:0], head[entryHead:subjectEnd]...)
	e.subject = r.subject
	sum.Reset()
	sum.Write(head[4:20])
	sum.Write(e.subject)
	r.seek(e.offset + hashFrom)
	for end := e.offset + e.size - checksumSize; r.offset < end; {
		part, err := r.in.Peek(int(min(end-r.offset, int64(r.in.Size()))))
		if err != nil {
			return stored, false, unlessTorn(err)
		}
		sum.Write(part)
		r.seek(r.offset + int64(len(part)))
	}
	tail, err := r.in.Peek(checksumSize)
	copy(stored[:], tail)
	return stored, err == nil && binary.LittleEndian.Uint64(tail) == sum.Sum64(), unlessTorn(err)
}

// walkBlock visits a block's entries until visit returns false or one is not whole,
// and returns how many bytes follow the last that it visited. It passes over large entries' data unread.
func walkBlock(path string, visit func(blockEntry) bool) (left int64, err error) {
	r, err := openBlock(path)
	if err != nil {
		return 0, err
	}
	defer r.file.Close()
	for more := true; more; {
		e, whole, err := r.peek()
		if !whole {
			return r.size - r.offset, err
		}
		more = visit(e)
		r.seek(e.offset + e.size)
	}
	return r.size - r.offset, nil
}

// siftBlock visits the entries whose checksums are right, also those beyond damage, until visit
// returns false. It returns the block's size, so whatever the entries leave out of that is damage.
func siftBlock(folder, store string, block uint64, visit func(blockEntry, io.ReaderAt) bool) (size int64, _ error) {
	r, err := openBlock(blockPath(folder, block))
	if err != nil {
		return 0, err
	}
	defer r.file.Close()
	for sum := blockHash(store, block); r.offset < r.size; {
		e, sound, err := r.peek()
		next := r.offset + 1
		if sound = sound && e.seq&^(tombstoneBit|erasedBit) < maxSeq && fitsSubject(store, e); sound {
			_, sound, err = r.check(&e, sum)
		}
		if err != nil {
			return r.size, err
		}
		if sound {
			if next = e.offset + e.size; !visit(e, r.file) {
				break
			}
		}
		r.seek(next)
	}
	return r.size, nil
}

// fitsSubject makes up for the checksum, which does not show where a subject ends.
func fitsSubject(store string, e blockEntry) bool {
	subject := e.subject
	switch {
	case e.seq&erasedBit != 0:
		return true
	case e.seq&tombstoneBit != 0, isRaftGroup(store):
		return len(subject) == 0
	case store == moduleStream:
		const oldChunkName, chunkName, infoName = 22, 26, 88
		name := len(subject) - len(chunkSubjects)
		return string(subject) == foundedSubject || string(subject) == removedSubject ||
			bytes.HasPrefix(subject, []byte(chunkSubjects)) && (name == chunkName || name == oldChunkName) ||
			bytes.HasPrefix(subject, []byte(infoSubjects)) && name == infoName
	}
	rest, ok := bytes.CutPrefix(subject, []byte("journal."))
	return ok && string(bytes.TrimSuffix(rest, []byte(".checkpoint"))) == store
}

// payload reads the data of an entry that was sifted.
func (e blockEntry) payload(block io.ReaderAt) ([]byte, error) {
	data := make([]byte, e.size-e.data-checksumSize)
	_, err := block.ReadAt(data, e.offset+e.data)
	return data, err
}

// unlessTorn keeps a read that failed from passing for the end of what was written.
func unlessTorn(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
		return nil
	}
	return err
}

// unlessMissing keeps a file that cannot be read just now, for want of a descriptor say, from passing for one that is lost.
func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// checksumOf returns an entry's checksum, if that is right.
func checksumOf(e blockEntry, folder, stream string, block uint64) ([]byte, error) {
	r, err := openBlock(blockPath(folder, block))
	if err != nil {
		return nil, err
	}
	defer r.file.Close()
	r.seek(e.offset)
	var sum [checksumSize]byte
	e, sound, err := r.peek()
	if sound {
		sum, sound, err = r.check(&e, blockHash(stream, block))
	}
	if !sound {
		return nil, cmp.Or(err, fmt.Errorf("record %d has a wrong checksum", e.seq))
	}
	return sum[:], nil
}

// tombstone returns the entry by which a store without messages knows its last sequence.
func tombstone(store string, block, seq uint64) []byte {
	le, sum := binary.LittleEndian, blockHash(store, block)
	e := le.AppendUint32(nil, entryHead+checksumSize)
	e = le.AppendUint64(le.AppendUint64(e, seq|tombstoneBit), uint64(time.Now().UnixNano()))
	sum.Write(e[4:])
	return sum.Sum(le.AppendUint16(e, 0))
}

func blockHash(store string, block uint64) hash.Hash64 {
	return keyedHash(fmt.Sprint(store, "-", block))
}

func keyedHash(name string) hash.Hash64 {
	key := sha256.Sum256([]byte(name))
	h, _ := highwayhash.New64(key[:]) // It fails only for a key of another size.
	return h
}

func checksum(name string, content []byte) []byte {
	h := keyedHash(name)
	h.Write(content)
	return h.Sum(nil)
}

// sealed reports whether a file ends in the checksum of the rest.
func sealed(name string, file []byte) bool {
	end := len(file) - checksumSize
	return end >= 0 && bytes.Equal(checksum(name, file[:end]), file[end:])
}
