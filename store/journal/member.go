package journal

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/store/datadir"
)

const (
	noticeSubjects = "cluster."
	removedSubject = noticeSubjects + "removed"
)

type member struct {
	server *Server
	dir    *datadir.Dir
	system *nats.Conn

	names, terms sync.Map
	abdicated    atomic.Bool
	removing     sync.Mutex
	hastening    sync.Mutex
	hastened     time.Time
	elections    map[string]*election
}

func (m *member) stop() {}

func startMember(context.Context, Config) (*Server, error) { return nil, errors.ErrUnsupported }
