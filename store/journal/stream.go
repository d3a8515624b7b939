package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/store/record"
)

// Control names the stream of what holds cluster-wide. It exists once [Start] returns.
const Control = "CONTROL"

// copies is how many hosts of a cluster hold each stream.
const copies = 3

// Stream is a handle on one log of records, which need not exist or be held here.
type Stream struct {
	server *Server
	name   string
}

// Stream returns a handle, without any I/O.
func (s *Server) Stream(name string) *Stream { return &Stream{s, name} }

func (st *Stream) subject() string           { return "journal." + st.name }
func (st *Stream) checkpointSubject() string { return st.subject() + ".checkpoint" }

func (st *Stream) config() jetstream.StreamConfig {
	return st.server.config(st.name, st.subject(), st.checkpointSubject())
}

func (s *Server) config(name string, subjects ...string) jetstream.StreamConfig {
	cfg := jetstream.StreamConfig{
		Name: name, Subjects: subjects, Replicas: 1, AllowDirect: true,
		Storage: jetstream.FileStorage, Retention: jetstream.LimitsPolicy, Discard: jetstream.DiscardNew,
		Duplicates: 100 * time.Millisecond, // The least: it is not used, and each start reads that much of the stream.
	}
	if s.cluster != nil {
		cfg.Replicas = copies
	}
	return cfg
}

// prepare gives a standalone host the streams that it starts with.
func (s *Server) prepare(ctx context.Context) error {
	// In format 1 the only stream had no subject for checkpoints.
	if first := s.Stream("P0"); first.Role().Held {
		stream, err := s.js.Stream(ctx, first.name)
		if err == nil && !slices.Contains(stream.CachedInfo().Config.Subjects, first.checkpointSubject()) {
			_, err = s.js.UpdateStream(ctx, first.config())
		}
		if err != nil {
			return err
		}
	}
	if err := s.create(ctx, s.modulesConfig()); err != nil {
		return err
	}
	return s.CreateStream(ctx, Control)
}

// CreateStream makes a stream, unless it exists.
func (s *Server) CreateStream(ctx context.Context, name string) error {
	return s.create(ctx, s.Stream(name).config())
}

func (s *Server) create(ctx context.Context, cfg jetstream.StreamConfig) error {
	if _, held := s.replica(cfg.Name); held {
		return s.guardAlone(cfg.Name)
	}
	if known := s.witnesses.seq(cfg.Name); known > 0 {
		return gone(cfg.Name, known)
	}
	err := s.insist(ctx, func(ctx context.Context) error {
		_, err := s.js.CreateStream(ctx, cfg)
		if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return nil
		}
		return err
	})
	if err == nil {
		err = s.guardAlone(cfg.Name)
	}
	return doing("creating the stream "+cfg.Name, err)
}

func gone(stream string, known uint64) error {
	return fmt.Errorf("%w: the stream %s is gone, and once held %d records", record.ErrDamaged, stream, known)
}

// DeleteStream deletes a stream, if it exists.
func (s *Server) DeleteStream(ctx context.Context, name string) error {
	if err := s.witnesses.drop(name); err != nil {
		return err
	}
	defer s.guarded.Delete(name)
	err := s.insist(ctx, func(ctx context.Context) error {
		if err := s.js.DeleteStream(ctx, name); !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
		return nil
	})
	return doing("deleting the stream "+name, err)
}

// Extent describes this host's copy, or is all zeros.
func (st *Stream) Extent() (first, last, bytes uint64) {
	store := st.store()
	if store == nil {
		return 0, 0, 0
	}
	var state server.StreamState
	store.FastState(&state)
	return state.FirstSeq, state.LastSeq, state.Bytes
}

// Trim deletes the records below keep, but never the last. It does no harm
// when repeated or late, because it names a sequence and not a count.
func (st *Stream) Trim(ctx context.Context, keep uint64) error {
	if err := st.vetBelow(keep); err != nil {
		return err
	}
	err := st.server.insist(ctx, func(ctx context.Context) error {
		// To JetStream 0 means everything, and a sequence past the end moves the end.
		for seq := keep; seq > 1 && seq+1 >= keep; seq-- {
			switch _, err := st.record(ctx, seq); {
			case err == nil:
				request := server.JSApiStreamPurgeRequest{Sequence: seq}
				return call(ctx, st.server.js.Conn(), fmt.Sprintf(server.JSApiStreamPurgeT, st.name), request, nil)
			case errors.Is(err, ErrTrimmed):
				return nil
			case !errors.Is(err, errAbsent):
				return err
			}
		}
		if keep > 2 {
			return final{errors.New("the stream does not reach that far")}
		}
		return nil
	})
	return doing(fmt.Sprintf("trimming %s below record %d", st.name, keep), err)
}

// StepTowards returns how far to trim next, on the way to keep. JetStream reads
// each block that it deletes, and appends wait meanwhile, so a step is a few blocks.
func (st *Stream) StepTowards(keep uint64) uint64 {
	const step = 4
	if blocks, err := blocksIn(blocksFolder(st.server.folder, st.name)); err == nil && len(blocks) > step {
		start, _, _ := st.Extent()
		if first, _ := vetBlock(blocks[step]); first > start { // Or it is damaged, and the step would lead nowhere.
			return min(first, keep)
		}
	}
	return keep
}

// LastCheckpoint returns the last commit from [Log.AppendCheckpoint] that this
// host can see, or nil.
func (st *Stream) LastCheckpoint(ctx context.Context) ([]byte, error) {
	if st.server.cluster == nil {
		if err := vet(st.server.folder, st.name, 0); err != nil {
			return nil, err
		}
	}
	m, err := st.find(ctx, query{subject: st.checkpointSubject()})
	if errors.Is(err, errAbsent) {
		return nil, nil
	}
	if err != nil {
		return nil, doing("looking for a checkpoint of "+st.name, err)
	}
	packed, err := record.Lone(m.seq, m.data)
	if err != nil {
		return nil, err
	}
	return unpack(packed, m.seq)
}

func doing(what string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}
