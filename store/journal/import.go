package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/store/record"
)

// How much of an import is in flight. Here several records can be, because each sequence has only one possible content.
const (
	importRecords = 512
	importBytes   = 8 << 20
)

// importStandalone copies in the journal that was set aside, going on from where
// the last try stopped. It returns once every copy of it is current.
func (m *member) importStandalone(ctx context.Context) error {
	s := m.server
	if !m.dir.HasSetAside() {
		return fmt.Errorf("%w: %s is gone, and the cluster does not have all of it yet; restore it", record.ErrDamaged, m.dir.SetAside())
	}
	old, err := startAlone(ctx, Config{Dir: m.dir, Logger: s.log}, m.dir.SetAside())
	if err != nil {
		return err
	}
	defer old.Close()
	names, err := old.streamNames(ctx)
	if err != nil {
		return err
	}
	witnessed, _ := os.ReadDir(m.dir.Witnesses()) // A host that never wrote has none.
	for _, file := range witnessed {
		if err := old.Stream(file.Name()).checkAlone(record.Mark{}); err != nil {
			return err
		}
	}
	for _, name := range names {
		s.log.Info("copying the standalone journal into the cluster", "stream", name)
		if name == moduleStream {
			err = s.importModules(ctx, old)
		} else {
			err = s.Stream(name).importFrom(ctx, old.Stream(name))
		}
		if err != nil {
			return doing("importing "+name, err)
		}
	}
	return m.await(ctx, "waiting until all three copies of the imported journal are current", func() (bool, error) {
		placements, err := s.Placements(ctx)
		return err == nil && !slices.ContainsFunc(placements, func(p Placement) bool { return !p.Settled }), err
	})
}

func (s *Server) importModules(ctx context.Context, old *Server) error {
	for next := (query{infoSubjects + ">", 1}); ; {
		m, err := old.Stream(moduleStream).find(ctx, next)
		if errors.Is(err, errAbsent) {
			return nil
		}
		if err != nil {
			return err
		}
		var info jetstream.ObjectInfo
		if err := json.Unmarshal(m.data, &info); err != nil {
			return fmt.Errorf("%w: %w", record.ErrDamaged, err)
		}
		wasm, err := old.Module(ctx, info.Name)
		if err == nil {
			err = s.PutModule(ctx, wasm)
		}
		if err != nil {
			return err
		}
		next.from = m.seq + 1
	}
}

// configFrom is for a stream whose earlier records were trimmed elsewhere.
func (st *Stream) configFrom(first uint64) jetstream.StreamConfig {
	cfg := st.config()
	if first > 1 {
		cfg.FirstSeq = first
	}
	return cfg
}

func (st *Stream) importFrom(ctx context.Context, old *Stream) error {
	first, last, _ := old.Extent()
	if err := st.server.create(ctx, st.configFrom(first)); err != nil {
		return err
	}
	info, err := st.server.info(ctx, st.name)
	for seq := info.State.LastSeq; err == nil && seq < last; {
		seq, err = st.importBatch(ctx, old, seq, last)
	}
	return err
}

// importBatch copies some of the records after seq, and returns the last of them.
func (st *Stream) importBatch(ctx context.Context, old *Stream, seq, last uint64) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, appendPatience)
	defer cancel()
	js := st.server.js
	defer js.CleanupPublisher()
	var acks []jetstream.PubAckFuture
	for size := 0; seq < last && len(acks) < importRecords && size < importBytes; seq++ {
		m, err := old.record(ctx, seq+1)
		if err != nil {
			return 0, err
		}
		after := nats.Header{jetstream.ExpectedLastSeqHeader: {strconv.FormatUint(seq, 10)}}
		ack, err := js.PublishMsgAsync(&nats.Msg{Subject: m.subject, Header: after, Data: m.data})
		if err != nil {
			return 0, err
		}
		acks, size = append(acks, ack), size+len(m.data)
	}
	for _, ack := range acks {
		select {
		case <-ack.Ok():
		case err := <-ack.Err():
			return 0, err
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
	return seq, nil
}
