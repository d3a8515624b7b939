package journal

import (
	"path/filepath"
	"reflect"
	"sync"
	"unsafe"

	"github.com/nats-io/nats-server/v2/server"
)

// hookedStore reaches into a file store of nats-server, for [names].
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
