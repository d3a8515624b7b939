package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Founders is how many hosts the cluster started with. It is 1 for a standalone
// host, and for a cluster that took over such a host's data.
func (s *Server) Founders() int {
	if s.cluster == nil || s.cluster.dir.Membership().Importer != "" {
		return 1
	}
	return s.cluster.dir.Membership().Founders
}

// Routes names the other hosts to which [Server.Conn] has a connection, each
// with a number that changes when that connection is replaced.
func (s *Server) Routes() map[string]uint64 {
	if s.cluster == nil {
		return nil
	}
	routes := map[string]uint64{}
	all, _ := s.nats.Routez(nil) // It never fails.
	for _, route := range all.Routes {
		if route.Account == "" && route.RemoteName != "" {
			routes[route.RemoteName] = route.Rid
		}
	}
	return routes
}

// Members names the hosts that count towards a majority, up or down, in order.
func (s *Server) Members(context.Context) ([]string, error) {
	if s.cluster == nil {
		return []string{s.name}, nil
	}
	meta := s.meta()
	if meta == nil {
		return nil, errors.New("JetStream has stopped on this host")
	}
	names := meta.PeerNames()
	for i, id := range names {
		names[i] = s.cluster.nameOf(id)
	}
	slices.Sort(names)
	return names, nil
}

// RemoveHost takes a host that holds no copy out of the cluster, and bars its
// directory for good. The name can join again with an empty one.
func (s *Server) RemoveHost(ctx context.Context, name string) error {
	if s.cluster == nil {
		return errors.New("a standalone host is in no cluster")
	}
	return doing("removing the host "+name, s.cluster.remove(ctx, name))
}

func (m *member) remove(ctx context.Context, name string) error {
	s := m.server
	// A host that removes itself must not stop half way, on reading its own notice.
	m.removing.Lock()
	defer m.removing.Unlock()
	if members, err := s.Members(ctx); err != nil || !slices.Contains(members, name) {
		return err
	}
	placements, err := s.Placements(ctx)
	if err != nil {
		return err
	}
	for _, p := range placements {
		if slices.Contains(p.Hosts, name) {
			return fmt.Errorf("it still holds a copy of %s; drain it first", p.Stream)
		}
	}
	// The notice goes first: Raft forgets whom it removed, and would take the host back.
	err = s.insist(ctx, func(ctx context.Context) error {
		return s.put(ctx, &nats.Msg{Subject: removedSubject, Data: []byte(name)})
	})
	if err != nil {
		return err
	}
	err = s.insist(ctx, func(ctx context.Context) error {
		meta, id := s.meta(), m.idOf(name)
		if meta == nil && name == s.name || meta != nil && !slices.Contains(meta.PeerNames(), id) && !meta.MembershipChangeInProgress() {
			return nil
		}
		err := call(ctx, m.system, server.JSApiRemoveServer, server.JSApiMetaServerRemoveRequest{Peer: id}, nil)
		if refusedWith(err, server.JSClusterServerNotMemberErr) {
			return nil
		}
		return err
	})
	if name == s.name && errors.Is(err, ErrRefused) {
		return nil // It has just heard that it succeeded.
	}
	return err
}

// nameOf returns the name of the host that Raft knows as id, or else id.
func (m *member) nameOf(id string) string {
	if name, ok := m.names.Load(id); ok {
		return name.(string)
	}
	m.learnNames()
	if name, ok := m.names.Load(id); ok {
		return name.(string)
	}
	return id
}

func (m *member) learnNames() {
	for _, name := range m.dir.Membership().Hosts {
		m.names.Store(peerID(name), name)
	}
	for name := range m.server.Routes() {
		m.names.Store(peerID(name), name)
	}
}

// idOf is the reverse of nameOf.
func (m *member) idOf(name string) string {
	if meta := m.server.meta(); meta != nil && slices.Contains(meta.PeerNames(), name) {
		return name
	}
	return peerID(name)
}
