package journal

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasmactor/wasmactor/store/internal/wire"
)

// JetStream saves an index of a stream's blocks when it stops, after a trim and every two minutes or so. If anything has been
// appended since, it reads the whole stream as it starts, checkpoint and all. So the index is brought up to date first.

const indexFile = "index.db"

// indexVersion starts the file.
var indexVersion = [2]byte{11, 4}

var errNotOnlyAppends = errors.New("the blocks do not follow on from their index")

type index struct {
	version         [2]byte
	messages, bytes uint64
	first, last     stamp
	subjects        []indexedSubject
	blocks          []indexedBlock
	lastBlock       uint64
	lastChecksum    [checksumSize]byte
}

type stamp struct {
	seq  uint64
	time int64
}

type indexedSubject struct {
	name                            string
	messages, firstBlock, lastBlock uint64
}

type indexedBlock struct {
	number, bytes uint64
	first, last   stamp // Their times count from the stream's first.
}

func (s *stamp) code(c *wire.Coder) {
	wire.Uint(c, &s.seq)
	c.Int(&s.time)
}

func (x *index) code(c *wire.Coder) {
	c.Fixed(x.version[:])
	wire.Uint(c, &x.messages)
	wire.Uint(c, &x.bytes)
	x.first.code(c)
	x.last.code(c)
	wire.Length(c, &x.subjects)
	for i := range x.subjects {
		s := &x.subjects[i]
		c.Text(&s.name)
		wire.Uint(c, &s.messages)
		wire.Uint(c, &s.firstBlock)
		wire.Uint(c, &s.lastBlock)
	}
	wire.Length(c, &x.blocks)
	for i := range x.blocks {
		b := &x.blocks[i]
		wire.Uint(c, &b.number)
		wire.Uint(c, &b.bytes)
		b.first.code(c)
		b.last.code(c)
		c.Fixed(make([]byte, 3)) // No message is deleted singly, expires or is scheduled.
	}
	wire.Uint(c, &x.lastBlock)
	c.Fixed(x.lastChecksum[:])
}

func (x *index) file(stream string) []byte {
	var c wire.Coder
	x.code(&c)
	return append(c.Buf, checksum(stream, c.Buf)...)
}

// readIndex refuses an index that it could not write again, but returns what it says unless it is damaged.
func readIndex(folder, stream string) (x index, _ error) {
	saved, err := os.ReadFile(filepath.Join(folder, indexFile))
	if err != nil {
		return x, err
	}
	if sealed(stream, saved) {
		x.code(&wire.Coder{Buf: saved, Reading: true})
	}
	if x.version != indexVersion || x.messages == 0 || len(x.blocks) == 0 || !bytes.Equal(x.file(stream), saved) {
		return x, errors.New("the index is empty, damaged or of another kind")
	}
	return x, nil
}

// updateIndex adds to a stopped stream's index what was appended after it. If more has happened, it says so and changes nothing.
// It is only for a standalone host. In a cluster it is Raft's log that is synced, so a stream may have holes anywhere.
func updateIndex(folder, stream string) error {
	x, err := readIndex(folder, stream)
	if err != nil {
		return err
	}
	numbers, err := blockNumbers(folder)
	if err != nil {
		return err
	}
	known := len(x.blocks)
	if len(numbers) < known || !slices.EqualFunc(x.blocks, numbers[:known], func(b indexedBlock, n uint64) bool { return b.number == n }) {
		return errNotOnlyAppends
	}
	if first, err := vetBlock(blockPath(folder, numbers[0])); err != nil || first > x.first.seq { // A trim was cut short.
		return cmp.Or(err, errNotOnlyAppends)
	}
	indexed := x.last
	end, torn, err := x.extend(folder, numbers[known-1:])
	if err != nil || x.last == indexed && !torn {
		return err
	}
	// Each append is synced before the next, so only the last can be half written.
	sum, err := checksumOf(end, folder, stream, x.lastBlock)
	if err == nil && torn {
		err = cut(blockPath(folder, x.lastBlock), end.offset+end.size)
	}
	if err != nil {
		return err
	}
	copy(x.lastChecksum[:], sum)
	return os.WriteFile(filepath.Join(folder, indexFile), x.file(stream), 0o600)
}

// extend walks the index's last block and those after it. It returns the last whole entry, and whether part of another follows.
func (x *index) extend(folder string, numbers []uint64) (end blockEntry, torn bool, _ error) {
	reached, follows := false, true
	for _, x.lastBlock = range numbers {
		if torn {
			return end, torn, errNotOnlyAppends
		}
		left, err := walkBlock(blockPath(folder, x.lastBlock), func(e blockEntry) bool {
			switch end = e; {
			case !reached:
				reached = stamp{e.seq, e.time} == x.last
			case e.seq == x.last.seq+1:
				x.add(e)
			default:
				follows = e.seq^tombstoneBit < x.first.seq // Of the trim that the index came after.
			}
			return follows
		})
		if torn = left > 0; err != nil || !reached || !follows || x.blocks[len(x.blocks)-1].number != x.lastBlock {
			return end, torn, cmp.Or(err, errNotOnlyAppends)
		}
	}
	return end, torn, nil
}

func (x *index) add(e blockEntry) {
	x.last, x.messages, x.bytes = stamp{e.seq, e.time}, x.messages+1, x.bytes+uint64(e.size)
	at := stamp{e.seq, e.time - x.first.time}
	if x.blocks[len(x.blocks)-1].number != x.lastBlock {
		x.blocks = append(x.blocks, indexedBlock{number: x.lastBlock, first: at})
	}
	b := &x.blocks[len(x.blocks)-1]
	b.last, b.bytes = at, b.bytes+uint64(e.size)
	i := slices.IndexFunc(x.subjects, func(s indexedSubject) bool { return s.name == string(e.subject) })
	if i < 0 {
		i, x.subjects = 0, slices.Insert(x.subjects, 0, indexedSubject{name: string(e.subject), firstBlock: x.lastBlock})
	}
	x.subjects[i].messages++
	x.subjects[i].lastBlock = x.lastBlock
}

// cut drops a torn end, as JetStream would.
func cut(path string, size int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), file.Sync(), file.Close())
}
