package journal

import (
	"crypto/tls"
	"encoding/binary"
	"maps"
	"net"
	"net/url"
	"path/filepath"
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

//go:linkname streamProcess github.com/nats-io/nats-server/v2/server.(*stream).processJetStreamMsg
func streamProcess(_ unsafe.Pointer, subject, reply string, header, data []byte, seq uint64, time int64, trace unsafe.Pointer, sourced, isolate bool) error

//go:linkname streamNode github.com/nats-io/nats-server/v2/server.(*stream).raftNode
func streamNode(unsafe.Pointer) server.RaftNode

//go:linkname lookupRaftNode github.com/nats-io/nats-server/v2/server.(*Server).lookupRaftNode
func lookupRaftNode(*server.Server, string) server.RaftNode

//go:linkname raftCampaign github.com/nats-io/nats-server/v2/server.(*raft).campaign
func raftCampaign(unsafe.Pointer, time.Duration) error

//go:linkname clientSendErr github.com/nats-io/nats-server/v2/server.(*client).sendErr
func clientSendErr(unsafe.Pointer, string)

//go:linkname createRoute github.com/nats-io/nats-server/v2/server.(*Server).createRoute
func createRoute(_ *server.Server, _ net.Conn, dialled *url.URL, _ server.RouteType, gossip byte, account string) unsafe.Pointer

//go:linkname storeClosed github.com/nats-io/nats-server/v2/server.(*fileStore).isClosed
func storeClosed(unsafe.Pointer) bool

//go:linkname storeNewBlock github.com/nats-io/nats-server/v2/server.(*fileStore).newMsgBlockForWrite
func storeNewBlock(unsafe.Pointer) (unsafe.Pointer, error)

//go:linkname blockCompact github.com/nats-io/nats-server/v2/server.(*msgBlock).compact
func blockCompact(unsafe.Pointer) error

//go:linkname serverOptions github.com/nats-io/nats-server/v2/server.(*Server).getOpts
func serverOptions(*server.Server) *server.Options

//go:linkname setServerOptions github.com/nats-io/nats-server/v2/server.(*Server).setOpts
func setServerOptions(*server.Server, *server.Options)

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

// secureRoutes changes the TLS of new routes. No callback can give one that dials other
// authorities, and NATS's own reload would also set up accounts and JetStream afresh.
func (s *Server) secureRoutes(config *tls.Config) {
	opts := *serverOptions(s.nats)
	opts.Cluster.TLSConfig = config
	setServerOptions(s.nats, &opts)
}

// routeListener is nil until NATS listens, which it does a moment after its start.
func (s *Server) routeListener() net.Listener {
	lock := field[sync.RWMutex](s.nats, "mu")
	lock.RLock()
	defer lock.RUnlock()
	return *field[net.Listener](s.nats, "routeListener")
}

// acceptRoute does what NATS does with a connection to its listener. It returns after any TLS handshake.
func (s *Server) acceptRoute(conn net.Conn) { createRoute(s.nats, conn, nil, server.Implicit, 0, "") }

// replica is this server's copy of a stream.
type replica struct{ stream unsafe.Pointer }

func (s *Server) replica(name string) (replica, bool) {
	stream, err := lookupStream(s.account, name)
	return replica{stream}, err == nil
}

// store is nil while the stream is being set up.
func (r replica) store() server.StreamStore { return streamStore(r.stream) }

// process does for a standalone stream what JetStream does with a message that has been published to it.
func (r replica) process(subject string, header, data []byte) error {
	return streamProcess(r.stream, subject, "", header, data, 0, 0, nil, false, true)
}

// node is nil for a standalone stream, and while a replicated one is being set up.
func (r replica) node() server.RaftNode { return streamNode(r.stream) }

// raftLog is the store of a node's entries, which is of the same kind as a stream's.
func raftLog(node server.RaftNode) server.WAL { return *field[server.WAL](node, "wal") }

// withBlocks runs work while nothing changes a store's folder of blocks. rewrite
// leaves in the first block only the messages that have not been purged.
func withBlocks(store any, work func(folder string, rewrite func() error) error) error {
	fs, h := reflect.ValueOf(store), hooked(store)
	h.lock.Lock()
	defer h.lock.Unlock()
	if storeClosed(fs.UnsafePointer()) {
		return server.ErrStoreClosed
	}
	return work(h.blocksFolder(), func() error {
		blocks := fs.Elem().FieldByName("blks")
		if blocks.Len() == 1 { // NATS never does this to the block that it appends to.
			if _, err := storeNewBlock(fs.UnsafePointer()); err != nil {
				return err
			}
		}
		first := blocks.Index(0)
		lock := field[sync.RWMutex](reflect.NewAt(first.Type().Elem(), first.UnsafePointer()).Interface(), "mu")
		lock.Lock()
		defer lock.Unlock()
		return blockCompact(first.UnsafePointer())
	})
}

// hookedStore reaches into a file store of nats-server.
type hookedStore struct {
	lock     *sync.RWMutex
	callback *server.StorageUpdateHandler
	last     *unsafe.Pointer
	writeErr *error
	folder   string
}

func hooked(store any) hookedStore {
	return hookedStore{
		lock: field[sync.RWMutex](store, "mu"), callback: field[server.StorageUpdateHandler](store, "scb"),
		last: pointerField(reflect.ValueOf(store), "lmb"), writeErr: field[error](store, "werr"),
		folder: reflect.ValueOf(store).Elem().FieldByName("fcfg").FieldByName("StoreDir").String(),
	}
}

// pointerField is [field] for a pointer to a type that cannot be named.
func pointerField(of reflect.Value, name string) *unsafe.Pointer {
	f := of.Elem().FieldByName(name)
	if f.Kind() != reflect.Pointer {
		panic("nats-server has no pointer called " + name)
	}
	return (*unsafe.Pointer)(f.Addr().UnsafePointer())
}

func (h hookedStore) blocksFolder() string { return filepath.Join(h.folder, "msgs") }

// hasHook is true of every stream's store, and of a Raft log only after [hookedStore.afterEachChange].
func (h hookedStore) hasHook() bool {
	h.lock.RLock()
	defer h.lock.RUnlock()
	return *h.callback != nil
}

// afterEachChange has hook told how many messages were added, or if negative removed.
func (h hookedStore) afterEachChange(hook func(messages int64)) {
	h.lock.Lock()
	defer h.lock.Unlock()
	next := *h.callback
	*h.callback = func(messages, bytes int64, seq uint64, subject string) {
		if hook(messages); next != nil {
			next(messages, bytes, seq, subject)
		}
	}
}

// lastBlock is only for comparing.
func (h hookedStore) lastBlock() any {
	h.lock.RLock()
	defer h.lock.RUnlock()
	return *h.last
}

// refuseWrites also refuses the flush without which Raft's log is not cut short.
func (h hookedStore) refuseWrites(err error) {
	h.lock.Lock()
	defer h.lock.Unlock()
	*h.writeErr = err
}

// silence drops all that a node sends from now on. It needs the node's lock, which is held while an entry is stored.
func silence(node server.RaftNode) {
	*pointerField(reflect.ValueOf(node).Elem().FieldByName("t").Elem(), "sq") = nil
}

// storedTerm is the last that the node has synced, or 0 if it has yet to write any. Its own can be ahead of that.
func storedTerm(node server.RaftNode) uint64 {
	lock := field[sync.RWMutex](node, "RWMutex")
	lock.RLock()
	defer lock.RUnlock()
	if vote := *field[[]byte](node, "wtv"); len(vote) >= termSize {
		return binary.LittleEndian.Uint64(vote)
	}
	return 0
}

// meta is the Raft group that assigns streams to hosts. It is nil once JetStream has stopped.
func (s *Server) meta() server.RaftNode { return lookupRaftNode(s.nats, metaGroup) }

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
