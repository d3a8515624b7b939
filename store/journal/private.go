package journal

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/nats-io/nats-server/v2/server"
)

// This file is all that reaches into nats-server past its exported API. The
// linker checks the names but not the signatures; private_test.go checks those.

//go:linkname lookupStream github.com/nats-io/nats-server/v2/server.(*Account).lookupStream
func lookupStream(*server.Account, string) (unsafe.Pointer, error)

//go:linkname streamStore github.com/nats-io/nats-server/v2/server.(*stream).Store
func streamStore(unsafe.Pointer) server.StreamStore

//go:linkname streamNode github.com/nats-io/nats-server/v2/server.(*stream).raftNode
func streamNode(unsafe.Pointer) server.RaftNode

//go:linkname lookupRaftNode github.com/nats-io/nats-server/v2/server.(*Server).lookupRaftNode
func lookupRaftNode(*server.Server, string) server.RaftNode

//go:linkname raftCampaign github.com/nats-io/nats-server/v2/server.(*raft).campaign
func raftCampaign(unsafe.Pointer, time.Duration) error

//go:linkname clientSendErr github.com/nats-io/nats-server/v2/server.(*client).sendErr
func clientSendErr(unsafe.Pointer, string)

// peerID is the name by which Raft knows a host.
//
//go:linkname peerID github.com/nats-io/nats-server/v2/server.getHash
func peerID(host string) string

//go:linkname peerRemoveTimeout github.com/nats-io/nats-server/v2/server.peerRemoveTimeout
var peerRemoveTimeout time.Duration

// NATS bars a removed host's name for five minutes, lest the host be taken back.
// Here its directory is barred for good, so the name need only outwait its routes.
func init() { peerRemoveTimeout = (routePings + 3) * routePing }

// field points to a field of the struct that of points to. It panics unless there is one of that name and type.
func field[T any](of any, name string) *T {
	f := reflect.ValueOf(of).Elem().FieldByName(name)
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Interface().(*T)
}

// replica is this server's copy of a stream.
type replica struct{ stream unsafe.Pointer }

func (s *Server) replica(name string) (replica, bool) {
	stream, err := lookupStream(s.account, name)
	return replica{stream}, err == nil
}

// store is nil while the stream is being set up.
func (r replica) store() server.StreamStore { return streamStore(r.stream) }

// node is nil for a standalone stream, and while a replicated one is being set up.
func (r replica) node() server.RaftNode { return streamNode(r.stream) }

// meta is the Raft group that assigns streams to hosts. It is nil once JetStream has stopped.
func (s *Server) meta() server.RaftNode { return lookupRaftNode(s.nats, "_meta_") }

// raftNodes lists the groups. Raftz does so too, but takes each one's lock.
func raftNodes(ns *server.Server) []server.RaftNode {
	lock := field[sync.RWMutex](ns, "rnMu")
	lock.RLock()
	defer lock.RUnlock()
	return slices.Collect(maps.Values(*field[map[string]server.RaftNode](ns, "raftNodes")))
}

// campaign starts an election now. The exported Campaign first waits up to
// 800 ms, and CampaignImmediately counts the votes of wiped hosts.
func campaign(node server.RaftNode) {
	node.(sync.Locker).Lock()
	defer node.(sync.Locker).Unlock()
	_ = raftCampaign(reflect.ValueOf(node).UnsafePointer(), time.Millisecond) // It fails only on the leader.
}

// distrust tells a node that its group may not be new, so that no empty log counts in an election.
func distrust(node server.RaftNode) {
	node.(sync.Locker).Lock()
	defer node.(sync.Locker).Unlock()
	*field[bool](node, "initializing"), *field[bool](node, "maybeLeader") = false, false
}

// busy reports whether asking the node anything would wait for its disk.
func busy(node server.RaftNode) bool {
	lock := node.(interface {
		TryRLock() bool
		RUnlock()
	})
	if !lock.TryRLock() {
		return true
	}
	lock.RUnlock()
	return false
}

// tell sends a line of text to a connection that is being authenticated.
func tell(c server.ClientAuthentication, text string) {
	clientSendErr(reflect.ValueOf(c).UnsafePointer(), text)
}

func opened(m *server.StoreMsg) message {
	v := reflect.ValueOf(m).Elem()
	return message{subject: v.FieldByName("subj").String(), seq: v.FieldByName("seq").Uint(), data: v.FieldByName("msg").Bytes()}
}
