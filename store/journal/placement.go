package journal

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats-server/v2/server"
)

// Placement says where a stream's copies are.
type Placement struct {
	Stream  string
	Hosts   []string // Sorted. During a move, both the old host and the new.
	Settled bool     // It has all its copies, they are current, and none is moving.
}

// Placements describes every stream, including [Control] and that of the modules.
func (s *Server) Placements(ctx context.Context) ([]Placement, error) {
	names, err := s.streamNames(ctx)
	if err != nil {
		return nil, err
	}
	var placements []Placement
	for _, name := range names {
		p, err := s.placement(ctx, name)
		if refusedWith(err, server.JSStreamNotFoundErr) {
			continue
		}
		if err != nil {
			return nil, err
		}
		placements = append(placements, p)
	}
	return placements, nil
}

func (s *Server) streamNames(ctx context.Context) (names []string, err error) {
	err = s.insist(ctx, func(ctx context.Context) error {
		names = nil
		list := s.js.StreamNames(ctx)
		for name := range list.Name() {
			names = append(names, name)
		}
		return list.Err()
	})
	slices.Sort(names)
	return names, doing("listing the streams", err)
}

func (s *Server) info(ctx context.Context, stream string) (info server.StreamInfo, err error) {
	err = s.insist(ctx, func(ctx context.Context) error {
		err := call(ctx, s.js.Conn(), fmt.Sprintf(server.JSApiStreamInfoT, stream), nil, &info)
		if refusedWith(err, server.JSStreamNotFoundErr) {
			return final{err}
		}
		return err
	})
	return info, doing("asking about the stream "+stream, err)
}

func (s *Server) placement(ctx context.Context, stream string) (Placement, error) {
	if s.cluster == nil {
		return Placement{Stream: stream, Hosts: []string{s.name}, Settled: true}, nil
	}
	info, err := s.info(ctx, stream)
	if err != nil {
		return Placement{}, err
	}
	group := cmp.Or(info.Cluster, &server.ClusterInfo{})
	p := Placement{Stream: stream, Settled: group.Leader != "" && group.Desired == nil}
	if group.Leader != "" {
		p.Hosts = append(p.Hosts, group.Leader)
	}
	for _, peer := range group.Replicas {
		p.Hosts = append(p.Hosts, s.cluster.nameOf(peer.Peer))
		p.Settled = p.Settled && peer.Current && !peer.Offline && !peer.Pending
	}
	if group.Desired != nil {
		for _, peer := range group.Desired.Replicas {
			p.Hosts = append(p.Hosts, s.cluster.nameOf(peer.Peer))
		}
	}
	slices.Sort(p.Hosts)
	p.Hosts = slices.Compact(p.Hosts)
	p.Settled = p.Settled && len(p.Hosts) == copies
	return p, nil
}

// hostTag lets a move name its target. Tags ignore case, and names do not.
func hostTag(name string) string { return "host:" + hex.EncodeToString([]byte(name)) }

// Move starts to move a stream's copy from one host, which may be down, to
// another. The old copy is dropped once the new one is current.
func (s *Server) Move(ctx context.Context, stream, from, to string) error {
	if s.cluster == nil {
		return errors.New("a standalone host has nowhere to move a stream to")
	}
	err := s.insist(ctx, func(ctx context.Context) error {
		p, err := s.placement(ctx, stream)
		switch members, _ := s.Members(ctx); {
		case err != nil:
			return err
		case slices.Contains(p.Hosts, to) && (len(p.Hosts) > copies || !slices.Contains(p.Hosts, from)):
			return nil // Under way, or done.
		case slices.Contains(p.Hosts, to), !slices.Contains(p.Hosts, from):
			return final{fmt.Errorf("its copies are on %q", p.Hosts)}
		case len(p.Hosts) > copies:
			return final{errors.New("another of its copies is moving; wait for that")}
		case !slices.Contains(members, to):
			return final{fmt.Errorf("the cluster's hosts are %q", members)}
		}
		request := server.JSApiMetaServerStreamMoveRequest{Server: from, Tags: []string{hostTag(to)}}
		err = call(ctx, s.cluster.system, fmt.Sprintf(server.JSApiServerStreamMoveT, account, stream), request, nil)
		if refusedWith(err, server.JSClusterServerNotMemberErr) {
			// The leader has not met that host since it started. This request does
			// without its name, but leaves the choice of the new host to NATS.
			request := server.JSApiStreamEvacuatePeerRequest{Peer: s.cluster.idOf(from)}
			err = call(ctx, s.js.Conn(), fmt.Sprintf(server.JSApiStreamEvacuatePeerT, stream), request, nil)
		}
		return err
	})
	return doing(fmt.Sprintf("moving %s from %s to %s", stream, from, to), err)
}

// CancelMove leaves a stream's copies where they were, unless its move is over.
func (s *Server) CancelMove(ctx context.Context, stream string) error {
	err := s.insist(ctx, func(ctx context.Context) error {
		err := call(ctx, s.js.Conn(), fmt.Sprintf(server.JSApiStreamCancelMoveT, stream), nil, nil)
		if refusedWith(err, server.JSStreamReconfigureNotInProgressErr) {
			return nil
		}
		return err
	})
	return doing("cancelling the move of "+stream, err)
}

func refusedWith(err error, code server.ErrorIdentifier) bool {
	refusal, ok := errors.AsType[*server.ApiError](err)
	return ok && refusal.ErrCode == uint16(code)
}
