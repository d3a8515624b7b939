package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/record"
)

const (
	// A scrub works a tenth of the time at most while it reads, and about a thousandth in all.
	scrubSpell   = 2 * time.Millisecond
	scrubSlowing = 10
	scrubRate    = 1 << 20 // Bytes for each second of the pause that follows.
	scrubPause   = 5 * time.Second
	// secondLook is how long a write or a trim that was under way may take to show in the files.
	secondLook = time.Second
)

// Scrub reads the journal's files over and over, since most are otherwise read only when nothing else has their content.
// It returns when ctx ends or it finds damage: on a standalone host a [record.ErrDamaged], and in a cluster what the next [Start] mends.
func (s *Server) Scrub(ctx context.Context) error {
	var suspect chan struct{}
	if s.cluster != nil {
		suspect = s.cluster.suspect
	}
	for pause := scrubPause; nudge.Sleep(ctx, secondLook, nil); {
		var due <-chan time.Time
		if runtime.GOOS != "windows" { // There JetStream would fail to delete or replace a block that is being read.
			due = time.After(pause - secondLook)
		}
		select {
		case <-due:
		case <-suspect:
		case <-ctx.Done():
		}
		bytes, damage := s.scrubOnce(ctx)
		switch {
		case ctx.Err() != nil:
		case damage != nil && s.cluster == nil:
			return fmt.Errorf("%w: %w", record.ErrDamaged, damage)
		case damage != nil:
			return fmt.Errorf("this host's copy of the journal is damaged: %w", damage)
		}
		pause = max(scrubPause, time.Duration(bytes/scrubRate)*time.Second)
	}
	return context.Cause(ctx)
}

func (m *member) hastenScrub() {
	select {
	case m.suspect <- struct{}{}:
	default:
	}
}

func (s *Server) scrubOnce(ctx context.Context) (bytes uint64, damage error) {
	streams, unread := foldersIn(streamsFolder(s.folder))
	scrub := func(name string, store sized, node server.RaftNode) {
		var state server.StreamState
		store.FastState(&state)
		bytes += state.Bytes
		if damage == nil {
			damage = s.scrubStore(ctx, hooked(store).blocksFolder(), name, store, node)
		}
	}
	for _, name := range streams {
		st := s.Stream(name)
		if store := st.store(); store != nil {
			scrub(name, store, st.node())
		}
	}
	groups := s.groups()
	for _, node := range groups {
		scrub(node.Group(), raftLog(node), node)
	}
	aside := asideFolder(s.folder)
	if _, err := os.Stat(aside); cmp.Or(err, damage, unread, ctx.Err()) == nil && len(groups) > len(streams) &&
		!slices.ContainsFunc(groups, func(node server.RaftNode) bool { return !node.Healthy() || !level(node) }) {
		s.log.Info("this host's copy of the journal is whole again")
		_ = os.RemoveAll(aside) // The next round tries again.
	}
	return bytes, damage
}

// sized is a stream's store or a Raft log.
type sized interface{ FastState(*server.StreamState) }

// level is false while a stream is copied from another host, when it may well have a hole that a later trim removes.
func level(node server.RaftNode) bool {
	_, commit, _ := node.Progress()
	time.Sleep(noteInterval)
	_, _, applied := node.Progress()
	return applied >= commit && applied > 0
}

// scrubStore believes only what two looks show.
func (s *Server) scrubStore(ctx context.Context, folder, name string, store sized, node server.RaftNode) error {
	var before, after server.StreamState
	store.FastState(&before)
	look := func() error {
		found, err := surveyAll(folder, name, paced(ctx))
		store.FastState(&after)
		switch last := min(before.LastSeq, after.LastSeq); {
		case err != nil:
			return onlyIO(err)
		case found.flaw != nil:
			return found.flaw
		case name == moduleStream && s.cluster == nil, after.Msgs == 0, after.FirstSeq > last: // A module that is lost harms only its type.
		case found.tail.first > after.FirstSeq, found.tail.last < last:
			return cmp.Or(found.gap, found.torn, fmt.Errorf("%s should hold records %d to %d, and has %d to %d", folder, after.FirstSeq, last, found.tail.first, found.tail.last))
		}
		return nil
	}
	if look() == nil || s.cluster != nil && (node == nil || !level(node)) || !nudge.Sleep(ctx, secondLook, nil) {
		return nil
	}
	damage := look()
	if storeClosed(reflect.ValueOf(store).UnsafePointer()) { // It was deleted, or is starting afresh.
		return nil
	}
	return damage
}

// onlyIO keeps the error of a disk that cannot read. A lack of descriptors, say, tells nothing of a file.
func onlyIO(err error) error {
	if failed, ok := errors.AsType[*os.PathError](err); ok && failed.Op == "read" {
		return err
	}
	return nil
}

func paced(ctx context.Context) func(uint64, blockEntry, io.ReaderAt) error {
	resumed := time.Now()
	return func(uint64, blockEntry, io.ReaderAt) error {
		if worked := time.Since(resumed); worked > scrubSpell {
			if !nudge.Sleep(ctx, scrubSlowing*min(worked, 5*scrubSpell), nil) { // Any longer was spent waiting.
				return ctx.Err()
			}
			resumed = time.Now()
		}
		return nil
	}
}
