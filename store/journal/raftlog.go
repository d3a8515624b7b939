package journal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
)

// This is the only code that knows the files of a Raft group: blocks of entries, the latest snapshot, the term with its vote, and the peers.
const (
	metaGroup  = "_meta_"
	voteFile   = "tav.idx"
	peersFile  = "peers.idx"
	peerIDSize = 8
	termSize   = 8
)

func groupsFolder(dir string) string { return filepath.Join(dir, "jetstream", systemAccount, "_js_") }

func isRaftGroup(store string) bool { return store == metaGroup || strings.HasPrefix(store, "S-") }

// groupFiles is what a stopped Raft group's folder holds.
type groupFiles struct {
	*survey
	path     string
	stream   string // Empty for the meta group, or if the description is damaged.
	snapshot uint64 // The index that it stands for.
	state    server.StreamReplicatedState
	vote     []byte // Empty if the group is new.
	unusable error  // Why the snapshot is.
	floor    uint64 // The stream has been trimmed no further than this.
}

func readGroup(path string) (g *groupFiles, err error) {
	g = &groupFiles{path: path}
	d, err := readDescription(path)
	if err != nil && !errors.Is(err, errUndescribed) { // NATS never reads a group's.
		return nil, err
	}
	g.stream = d.Metadata["stream"]
	g.vote, err = os.ReadFile(filepath.Join(path, voteFile))
	if err := errors.Join(unlessMissing(err), g.readSnapshot()); err != nil {
		return nil, err
	}
	g.floor = g.state.FirstSeq
	g.survey, err = surveyAll(filepath.Join(path, "msgs"), filepath.Base(path), func(_ uint64, e blockEntry, file io.ReaderAt) error {
		data, err := e.payload(file)
		g.floor = max(g.floor, purgedBelow(data))
		return err
	})
	return g, err
}

// purgedBelow returns the furthest that any trim in a log's entry goes. It goes by each part's kind, since a record may hold any text.
func purgedBelow(entry []byte) (furthest uint64) {
	const (
		head    = 42 // It ends in the number of parts (2 bytes). Each is its length (4), its kind and its content.
		purgeOp = 5  // Starts the content, and JSON follows.
	)
	if len(entry) < head {
		return 0
	}
	le, rest := binary.LittleEndian, entry[head:]
	for range le.Uint16(entry[head-2:]) {
		if len(rest) < 4 || int64(le.Uint32(rest)) > int64(len(rest)-4) {
			break
		}
		part := rest[4:][:le.Uint32(rest)]
		rest = rest[4+len(part):]
		var purge struct {
			Request server.JSApiStreamPurgeRequest
		}
		if text, is := bytes.CutPrefix(part, []byte{byte(server.EntryNormal), purgeOp}); is && json.Unmarshal(text, &purge) == nil {
			furthest = max(furthest, purge.Request.Sequence)
		}
	}
	return furthest
}

func (g *groupFiles) readSnapshot() error {
	const head = 20 // The term (8 bytes), the index (8) and the length of the peers (4), which come before the state.
	var path string
	var latest [2]uint64
	files, err := os.ReadDir(filepath.Join(g.path, "snapshots"))
	if unlessMissing(err) != nil { // A young group has none.
		return err
	}
	for _, f := range files {
		var at [2]uint64
		_, _ = fmt.Sscanf(f.Name(), "snap.%d.%d", &at[0], &at[1]) // A draft does not print the same.
		if f.Name() == fmt.Sprintf("snap.%d.%d", at[0], at[1]) && cmp.Or(cmp.Compare(at[0], latest[0]), cmp.Compare(at[1], latest[1])) > 0 {
			path, latest = filepath.Join(g.path, "snapshots", f.Name()), at
		}
	}
	if path == "" {
		return nil
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if len(file) < head+checksumSize || !sealed(filepath.Base(g.path), file) {
		g.unusable = fmt.Errorf("%s is damaged", path)
		return nil
	}
	if g.snapshot = latest[1]; filepath.Base(g.path) == metaGroup {
		return nil
	}
	data := file[head : len(file)-checksumSize]
	if state, err := server.DecodeStreamState(data[min(len(data), int(binary.LittleEndian.Uint32(file[16:]))):]); err == nil {
		g.state = *state
	}
	// JetStream takes what it cannot read for deleted, and a snapshot would delete that from every copy.
	if g.state.Deleted.NumDeleted() > 0 && g.stream != moduleStream && g.stream != "" {
		g.unusable = fmt.Errorf("%s describes a journal with a hole", path)
	}
	return nil
}

func (g *groupFiles) end() uint64 { return max(g.tail.last, g.snapshot) }

// lost says why the log may lack entries that this host has acknowledged.
func (g *groupFiles) lost() error {
	switch noted := witnesses(g.path).seq(notedEnd); {
	case g.unusable != nil:
		return g.unusable
	case g.tail.first > g.snapshot+1:
		return cmp.Or(g.flaw, g.gap, fmt.Errorf("the log in %s starts at entry %d, and no snapshot leads up to that", g.path, g.tail.first))
	case g.end() < noted:
		return fmt.Errorf("the log in %s ends at entry %d, and once reached %d", g.path, g.end(), noted)
	}
	return nil
}

// checkVote makes up for a file with no checksum. It returns one that abstains from every term that this host may have voted in.
func (g *groupFiles) checkVote() (instead []byte, _ error) {
	path, noted := filepath.Join(g.path, voteFile), witnesses(g.path).seq(notedTerm)
	if len(g.vote) == 0 && noted == 0 {
		return nil, nil
	}
	if len(g.vote) == termSize || len(g.vote) == termSize+peerIDSize {
		// Terms go up by one, so one that is far ahead of the note was never reached.
		if term := binary.LittleEndian.Uint64(g.vote); term >= noted && term-noted < 1<<32 {
			return nil, nil
		}
	}
	return binary.LittleEndian.AppendUint64(nil, noted+1), fmt.Errorf("%s is damaged or missing", path)
}

// checkPeers does so too. A group's size that is too small would make a minority its quorum.
func (g *groupFiles) checkPeers() error {
	const head, tail = 8, 2 // The size (4 bytes) and the count of the ids (4); then the ids, and flags.
	path := filepath.Join(g.path, peersFile)
	file, err := os.ReadFile(path)
	if err != nil {
		return nil // NATS takes them from the stream's assignment, or from the log.
	}
	if len(file) >= head {
		size, count := int64(binary.LittleEndian.Uint32(file)), int64(binary.LittleEndian.Uint32(file[4:]))
		if int64(len(file)) == head+count*peerIDSize+tail && size >= count && (size == count || g.name == metaGroup && size < 1<<10) {
			return nil
		}
	}
	return fmt.Errorf("%s is damaged", path)
}
