package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/internal/nudge"
)

// A purge deletes whole blocks, and mostly leaves the head of the next in its file. In a cluster each record
// is also in Raft's log until a snapshot, which purges that in the same way. Indexes, tombstones and snapshots
// hold only numbers and subjects.

// Wipe removes from this host's files all that is left of the records below keep, which must have been trimmed.
// An error says what is in the way, which may well pass.
func (st *Stream) Wipe(ctx context.Context, keep uint64) error {
	r, held := st.server.replica(st.name)
	if !held {
		return nil
	}
	if first, _, _ := st.Extent(); first < keep {
		return fmt.Errorf("its copy of %s has yet to be trimmed", st.name)
	}
	if st.server.cluster != nil {
		if err := st.wipeRaftLog(ctx); err != nil {
			return doing("wiping the Raft log of "+st.name, err)
		}
	}
	return doing("wiping "+st.name, wipe(r.store(), keep))
}

// wipeRaftLog removes every entry that is in the log now.
func (st *Stream) wipeRaftLog(ctx context.Context) error {
	node := st.node()
	if node == nil {
		return errors.New("it is being set up")
	}
	last, _, applied := node.Progress()
	for applied < last && firstOf(raftLog(node)) <= last {
		if !nudge.Sleep(ctx, time.Millisecond, nil) {
			return errors.New("this host has yet to apply it")
		}
		var end uint64
		end, _, applied = node.Progress()
		last = min(last, end) // A new leader may have dropped some.
	}
	if firstOf(raftLog(node)) <= last {
		if err := st.server.nats.JetStreamSnapshotStream(account, st.name); err != nil {
			if failed, ok := errors.AsType[*os.PathError](err); ok && (failed.Op == "write" || failed.Op == "sync") { // NATS tells only its caller.
				st.server.fail(fmt.Errorf("%w: %w", ErrWrite, err))
			}
			return err
		}
	}
	return wipe(raftLog(node), last+1)
}

func firstOf(log server.WAL) uint64 {
	var state server.StreamState
	log.FastState(&state)
	return state.FirstSeq
}

// wipe goes by what the files hold, before and after.
func wipe(store any, keep uint64) error {
	return withBlocks(store, func(folder string, rewrite func() error) error {
		if stale(folder, keep) != nil {
			if err := rewrite(); err != nil {
				return err
			}
		}
		// A purge of everything deletes the old folder at leisure, and a crash can leave a block half rewritten.
		err := os.RemoveAll(filepath.Join(filepath.Dir(folder), "__msgs__"))
		files, unread := os.ReadDir(folder)
		for _, file := range files {
			if strings.HasSuffix(file.Name(), ".new") || strings.HasSuffix(file.Name(), ".blk.tmp") {
				err = errors.Join(err, os.Remove(filepath.Join(folder, file.Name())))
			}
		}
		return errors.Join(err, unread, stale(folder, keep))
	})
}

// stale returns an error unless the first message in a folder of blocks is at keep or later.
func stale(folder string, keep uint64) error {
	blocks, unread := blocksIn(folder)
	for _, path := range blocks {
		switch first, err := vetBlock(path); {
		case err != nil || first >= keep:
			return err
		case first != 0:
			return fmt.Errorf("%s still holds record %d", path, first)
		}
	}
	return unread
}

// Sweep returns an error while this host has files of any stream but the modules and those that are kept.
// It deletes those that NATS has lost track of, by a crash or by being away, if the stream is gone.
func (s *Server) Sweep(kept, gone func(stream string) bool) error {
	streams, err := os.ReadDir(streamsFolder(s.folder))
	if err != nil {
		return err
	}
	groups := []string{metaGroup}
	for _, f := range streams {
		name, path := f.Name(), filepath.Join(streamsFolder(s.folder), f.Name())
		switch _, held := s.replica(name); {
		case held && (name == moduleStream || kept(name)):
			if node := s.Stream(name).node(); node != nil {
				groups = append(groups, node.Group())
			} else if s.cluster != nil {
				return fmt.Errorf("its copy of %s is being set up", name)
			}
		case !held && (gone(name) || strings.HasPrefix(name, ".")): // NATS renames what it is about to delete.
			// NATS may have renamed it meanwhile, so only a listing without it will do.
			return cmp.Or(os.RemoveAll(path), fmt.Errorf("it is deleting %s", path))
		default:
			return fmt.Errorf("it still has %s", path)
		}
	}
	if s.cluster == nil {
		return nil
	}
	return errors.Join(os.RemoveAll(asideFolder(s.folder)), s.sweepRaftLogs(groups))
}

func (s *Server) sweepRaftLogs(kept []string) error {
	folder := groupsFolder(s.folder)
	groups, err := os.ReadDir(folder)
	for _, f := range groups {
		if slices.Contains(kept, f.Name()) {
			continue
		}
		// One that this server has not touched, though it knows of every assignment, is no stream's.
		info, err := f.Info()
		path, meta := filepath.Join(folder, f.Name()), s.meta()
		if err != nil || info.ModTime().After(s.started) || meta == nil || !meta.Healthy() || lookupRaftNode(s.nats, f.Name()) != nil {
			return fmt.Errorf("it still has %s", path)
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return err
}
