package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/internal/durable"
)

// A cluster's host reads all of its journal before it takes part, and drops what is damaged in a way that Raft understands.
//
// A stream is cut back to its sound start. Its log still votes, and NATS keeps it from leading until it has the rest again.
// A log that has lost entries is emptied, since a shorter one would vote for a host that lacks them too; see wiped.go.

// A Flaw is damage that the host can mend.
type Flaw struct {
	What   error
	Remedy string
	// Unsynced means that it is in what a crash may spoil, so it says nothing of the disk and no other host is needed.
	Unsynced bool
	mend     func(aside string) error
}

// NeedsMending is false for what JetStream sees to.
func (f Flaw) NeedsMending() bool { return f.mend != nil }

// Mend needs the directory's lock, with no server running.
func (f Flaw) Mend() error { return f.mendInto("") }

func (f Flaw) mendInto(aside string) error {
	if !f.NeedsMending() {
		return nil
	}
	return f.mend(aside)
}

const (
	copiedAgain  = "copies it from the other hosts"
	writtenAgain = "writes it anew"
	replayed     = "replays it from Raft's log"
)

// quietCheck is how long a start may read before it says what takes so long.
const quietCheck = 5 * time.Second

// asideFolder keeps what was dropped until the other hosts have made up for it.
func asideFolder(dir string) string { return filepath.Join(dir, "damaged") }

func mendMember(ctx context.Context, dir string, log *slog.Logger) error {
	slow := time.AfterFunc(quietCheck, func() { log.Info("this host reads all of its journal before it joins", "dir", dir) })
	flaws, err := memberFlaws(ctx, dir)
	slow.Stop()
	for _, flaw := range flaws {
		if flaw.Unsynced {
			log.Debug("part of the journal was not synced, so this host "+flaw.Remedy, "cause", flaw.What)
			err = cmp.Or(err, flaw.Mend())
			continue
		}
		log.Warn("part of the journal is damaged, so this host "+flaw.Remedy, "cause", flaw.What)
		err = cmp.Or(err, os.MkdirAll(asideFolder(dir), 0o700))
		if err != nil {
			return err
		}
		var aside string
		if aside, err = os.MkdirTemp(asideFolder(dir), ""); err == nil {
			err = flaw.mendInto(aside)
		}
	}
	return err
}

// memberFlaws changes nothing. What it cannot read is an error, and no flaw.
func memberFlaws(ctx context.Context, dir string) (flaws []Flaw, _ error) {
	streams, err := foldersIn(streamsFolder(dir))
	groups, unread := foldersIn(groupsFolder(dir))
	if err := errors.Join(err, unread); err != nil {
		return nil, err
	}
	logs := map[string]*groupFiles{}
	for _, name := range groups {
		g, err := readGroup(filepath.Join(groupsFolder(dir), name))
		if err != nil {
			return nil, err
		}
		if flaws = append(flaws, g.flaws()...); name == metaGroup {
			continue
		}
		if _, twice := logs[g.stream]; twice || g.lost() != nil || g.end() == 0 {
			logs[g.stream] = nil // Such a log says nothing of its stream.
		} else if logs[g.stream] = g; g.state.Msgs > 0 && g.stream != "" && !slices.Contains(streams, g.stream) {
			flaws = append(flaws, Flaw{What: fmt.Errorf("%s is missing", filepath.Join(streamsFolder(dir), g.stream)), Remedy: copiedAgain})
		}
	}
	if len(logs) > 0 && !slices.Contains(groups, metaGroup) {
		flaws = append(flaws, Flaw{What: fmt.Errorf("%s is missing", filepath.Join(groupsFolder(dir), metaGroup)), Remedy: copiedAgain})
	}
	for _, name := range streams {
		s, err := surveyAll(blocksFolder(dir, name), name, func(uint64, blockEntry, io.ReaderAt) error { return ctx.Err() })
		if err != nil {
			return nil, err
		}
		_, unnamed := logs[""]
		if _, has := logs[name]; !has && !unnamed && s.tail.last > 0 { // That needs no mending, since it counts as empty.
			flaws = append(flaws, Flaw{What: fmt.Errorf("the Raft log of %s is missing from %s", name, groupsFolder(dir)), Remedy: copiedAgain})
		}
		flaws = append(flaws, s.flawsOfCopy(logs[name])...)
		if _, has := logs[name]; s.tail.last > 0 && (has || unnamed) { // Or it may be left of a deleted stream, which a description would bring back.
			beside, err := s.flawsBeside(true)
			if err != nil {
				return nil, err
			}
			flaws = append(flaws, beside...)
		}
	}
	return flaws, nil
}

func (s *survey) flawsOfCopy(log *groupFiles) []Flaw {
	keep, what := s.head(), cmp.Or(s.flaw, s.gap)
	if log != nil { // One power cut can both half undo a trim and tear the unsynced end.
		keep = s.from(log.floor)
	}
	d, undescribed := readDescription(filepath.Dir(s.folder))
	switch {
	case log != nil && undescribed == nil && keep.first > max(log.floor, d.FirstSeq, 1):
		keep, what = span{}, cmp.Or(what, fmt.Errorf("%s has lost the records before %d", s.folder, keep.first))
	case what != nil:
	case max(s.claimed(), log.reached()) > keep.last && (keep.last > 0 || s.buried < max(s.claimed(), log.reached())):
		what = cmp.Or(s.torn, fmt.Errorf("%s ends at record %d, and should reach %d", s.folder, keep.last, max(s.claimed(), log.reached())))
	case s.torn != nil: // A stream is not synced, so even its last record need not have been the one in hand.
		what = s.torn
	default:
		return nil
	}
	flaw := Flaw{What: what, Remedy: copiedAgain, mend: func(aside string) error { return s.keepOnly(keep, aside) }}
	switch {
	case log == nil:
	case keep.last >= log.reached(): // A stream is synced only for a snapshot.
		flaw.Remedy, flaw.Unsynced = replayed, true
	case log.floor > log.reached(): // All of that has been trimmed since, on every host, so NATS must not wait to copy it.
		flaw.Remedy, flaw.Unsynced = replayed, true
		flaw.mend = func(string) error { return s.emptyAfter(log.reached()) }
	}
	return []Flaw{flaw}
}

// reached is how far the stream had come by the group's snapshot.
func (g *groupFiles) reached() uint64 {
	if g == nil {
		return 0
	}
	return g.state.LastSeq
}

// flawsBeside are those of the files that only describe a stream's blocks.
func (s *survey) flawsBeside(clustered bool) (flaws []Flaw, _ error) {
	folder := filepath.Dir(s.folder)
	if err := checkDescription(folder); errors.Is(err, errUndescribed) {
		flaws = append(flaws, Flaw{What: err, Remedy: writtenAgain, mend: func(string) error { return describeAnew(folder, clustered) }})
	} else if err != nil {
		return nil, err
	}
	if err := s.checkIndex(); err != nil {
		flaws = append(flaws, Flaw{What: err, Remedy: writtenAgain, Unsynced: true})
	}
	return flaws, nil
}

func (g *groupFiles) flaws() (flaws []Flaw) {
	if instead, err := g.checkVote(); err != nil {
		flaws = append(flaws, Flaw{What: err, Remedy: writtenAgain, mend: func(string) error { return replaceContent(filepath.Join(g.path, voteFile), instead) }})
	}
	if err := g.checkPeers(); err != nil {
		flaws = append(flaws, Flaw{What: err, Remedy: writtenAgain, mend: func(string) error { return os.Remove(filepath.Join(g.path, peersFile)) }})
	}
	if err := g.checkIndex(); err != nil {
		flaws = append(flaws, Flaw{What: err, Remedy: writtenAgain, Unsynced: true})
	}
	if err := g.lost(); err != nil {
		return append(flaws, Flaw{What: err, Remedy: copiedAgain, mend: g.empty})
	}
	what := cmp.Or(g.flaw, g.gap) // It is all in the snapshot.
	if x, err := readIndex(g.folder, g.name); err == nil && x.last.seq > g.tail.last {
		what = cmp.Or(what, fmt.Errorf("%s is ahead of its blocks", filepath.Join(g.folder, indexFile)))
	}
	if what != nil {
		flaws = append(flaws, Flaw{What: what, Remedy: "does without that part", mend: func(aside string) error { return g.keepOnly(g.tail, aside) }})
	}
	return flaws
}

// empty leaves only the term and its vote.
func (g *groupFiles) empty(aside string) error {
	vote, err := os.ReadFile(filepath.Join(g.path, voteFile))
	if unlessMissing(err) != nil { // If there is none, none was cast.
		return err
	}
	if err := os.Rename(g.path, filepath.Join(aside, g.name)); err != nil || len(vote) == 0 {
		return err
	}
	return errors.Join(durable.MkdirAll(g.path), replaceContent(filepath.Join(g.path, voteFile), vote))
}
