package journal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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
)

// blockEntry is a message or a tombstone.
type blockEntry struct {
	offset, size int64
	seq          uint64
	time         int64
	subject      []byte // Only until the next entry.
}

// blockNumbers returns those of a store's blocks, in order.
func blockNumbers(folder string) (numbers []uint64) {
	files, _ := os.ReadDir(folder) // A stream that is new or gone has none.
	for _, file := range files {
		if n, err := strconv.ParseUint(strings.TrimSuffix(file.Name(), ".blk"), 10, 32); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func blockPath(folder string, number uint64) string {
	return filepath.Join(folder, strconv.FormatUint(number, 10)+".blk")
}

// blocksIn returns the paths of a store's blocks, in order.
func blocksIn(folder string) (paths []string) {
	for _, n := range blockNumbers(folder) {
		paths = append(paths, blockPath(folder, n))
	}
	return paths
}

// walkBlock visits a block's entries until visit returns false or one is not whole,
// and returns how many bytes follow the last that it visited. It passes over large entries' data unread.
func walkBlock(path string, visit func(blockEntry) bool) (left int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	left = info.Size()
	in := bufio.NewReaderSize(file, 16<<10)
	for more := true; more; {
		head, err := in.Peek(entryHead)
		if err != nil {
			return left, unlessTorn(err)
		}
		le := binary.LittleEndian
		e := blockEntry{offset: info.Size() - left, size: int64(le.Uint32(head) &^ headersFlag), seq: le.Uint64(head[4:]), time: int64(le.Uint64(head[12:]))}
		if head, err = in.Peek(entryHead + int(le.Uint16(head[20:]))); err != nil || e.size > left || e.size < int64(len(head))+checksumSize {
			return left, unlessTorn(err)
		}
		e.subject = head[entryHead:]
		more, left = visit(e), left-e.size
		if e.size <= int64(in.Buffered()) {
			_, _ = in.Discard(int(e.size)) // That much is there.
		} else {
			in.Reset(io.NewSectionReader(file, e.offset+e.size, left))
		}
	}
	return left, nil
}

// unlessTorn keeps a read that failed from passing for the end of what was written.
func unlessTorn(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
		return nil
	}
	return err
}

// checksumOf returns an entry's checksum, if that is right.
func checksumOf(e blockEntry, folder, stream string, block uint64) ([]byte, error) {
	file, err := os.Open(blockPath(folder, block))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	b := make([]byte, e.size)
	if _, err := file.ReadAt(b, e.offset); err != nil {
		return nil, err
	}
	b, stored := b[:e.size-checksumSize], b[e.size-checksumSize:]
	subjectEnd := entryHead + int(binary.LittleEndian.Uint16(b[20:]))
	rest := b[subjectEnd:]
	if binary.LittleEndian.Uint32(b)&headersFlag != 0 {
		rest = rest[min(4, len(rest)):]
	}
	if !bytes.Equal(checksum(fmt.Sprint(stream, "-", block), b[4:20], b[entryHead:subjectEnd], rest), stored) {
		return nil, fmt.Errorf("record %d has a wrong checksum", e.seq)
	}
	return stored, nil
}

func checksum(name string, parts ...[]byte) []byte {
	key := sha256.Sum256([]byte(name))
	h, _ := highwayhash.New64(key[:]) // It fails only for a key of another size.
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}
