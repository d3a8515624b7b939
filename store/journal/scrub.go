package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/store/record"
)

const (
	// A scrub works a tenth of the time at most while it reads, and a thousandth in all.
	scrubSpell   = 2 * time.Millisecond
	scrubSlowing = 10
	scrubRarity  = 100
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
	for pause := scrubPause; sleep(ctx, secondLook); {
		select {
		case <-time.After(pause - secondLook):
		case <-suspect:
		case <-ctx.Done():
		}
		began := time.Now()
		switch damage := s.scrubOnce(ctx); {
		case ctx.Err() != nil:
		case damage != nil && s.cluster == nil:
			return fmt.Errorf("%w: %w", record.ErrDamaged, damage)
		case damage != nil:
			return fmt.Errorf("this host's copy of the journal is damaged: %w", damage)
		}
		pause = max(scrubPause, scrubRarity*time.Since(began))
	}
	return context.Cause(ctx)
}

func (m *member) hastenScrub() {
	select {
	case m.suspect <- struct{}{}:
	default:
	}
}

func (s *Server) scrubOnce(ctx context.Context) (damage error) {
	for _, name := range foldersIn(streamsFolder(s.folder)) {
		st := s.Stream(name)
		if store := st.store(); store != nil {
			damage = cmp.Or(damage, s.scrubStore(ctx, blocksFolder(s.folder, name), name, store, st.node()))
		}
	}
	groups := s.groups()
	for _, node := range groups {
		damage = cmp.Or(damage, s.scrubStore(ctx, filepath.Join(groupsFolder(s.folder), node.Group(), "msgs"), node.Group(), raftLog(node), node))
	}
	aside := asideFolder(s.folder)
	if _, err := os.Stat(aside); err == nil && damage == nil && len(groups) > len(foldersIn(streamsFolder(s.folder))) &&
		!slices.ContainsFunc(groups, func(node server.RaftNode) bool { return !node.Healthy() || !level(node) }) {
		s.log.Info("this host's copy of the journal is whole again")
		_ = os.RemoveAll(aside) // The next round tries again.
	}
	return damage
}

// level is false while a stream is copied from another host, when it may well have a hole that a later trim removes.
func level(node server.RaftNode) bool {
	_, commit, _ := node.Progress()
	time.Sleep(noteInterval)
	_, _, applied := node.Progress()
	return applied >= commit && applied > 0
}

// scrubStore believes only what two looks show.
func (s *Server) scrubStore(ctx context.Context, folder, name string, store interface{ FastState(*server.StreamState) }, node server.RaftNode) error {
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
	if look() == nil || s.cluster != nil && (node == nil || !level(node)) || !sleep(ctx, secondLook) {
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
			if !sleep(ctx, scrubSlowing*min(worked, 5*scrubSpell)) { // Any longer was spent waiting.
				return ctx.Err()
			}
			resumed = time.Now()
		}
		return nil
	}
}
