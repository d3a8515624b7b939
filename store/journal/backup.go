package journal

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Records gives visit the records in (after, through] as they are stored, for as long as it
// returns true. It ends early where this host's copy does.
func (st *Stream) Records(ctx context.Context, after, through uint64, visit func(data []byte, checkpoint bool) bool) error {
	checkpoints := st.checkpointSubject()
	for seq := after + 1; seq <= through; seq++ {
		m, err := st.record(ctx, seq)
		if errors.Is(err, errAbsent) {
			break
		}
		if err != nil || !visit(m.data, m.subject == checkpoints) {
			return err
		}
	}
	return nil
}

// Modules returns the hashes of all that are stored, in order. It asks the leader, since a copy may be behind.
func (s *Server) Modules(ctx context.Context) (hashes []string, _ error) {
	err := s.insist(ctx, func(ctx context.Context) error {
		stream, err := s.js.Stream(ctx, moduleStream)
		if err != nil {
			return err
		}
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(infoSubjects+">"))
		if err != nil {
			return err
		}
		if s.cluster != nil && (info.Cluster == nil || info.Cluster.Leader == "") {
			return errors.New("their stream has no leader")
		}
		for subject := range info.State.Subjects {
			hash, err := base64.URLEncoding.DecodeString(strings.TrimPrefix(subject, infoSubjects))
			if err != nil {
				return final{err}
			}
			hashes = append(hashes, string(hash))
		}
		return nil
	})
	slices.Sort(hashes)
	return hashes, doing("listing the modules", err)
}
