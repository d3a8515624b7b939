package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/internal/nudge"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/record"
)

// establish waits until the host is a member of a founded cluster, and founds it if that falls to this host.
func (m *member) establish(ctx context.Context) error {
	s, meta := m.server, m.server.meta()
	if meta == nil {
		return errors.Join(errors.New("JetStream stopped as it started"), context.Cause(ctx))
	}
	if index, _, _ := meta.Progress(); index == 0 {
		err := m.await(ctx, "waiting for a majority of the cluster to take this host in", func() (bool, error) {
			peers := meta.PeerNames()
			return meta.Current() && len(peers) > 1 && slices.Contains(peers, meta.ID()), nil
		})
		if err != nil {
			return err
		}
		meta.SetObserver(false)
	}
	err := m.await(ctx, "waiting for the cluster to be founded", func() (bool, error) {
		known := m.dir.Membership()
		if known.Founded {
			return true, nil
		}
		if known.Importer == s.name || known.Importer == "" && meta.Leader() {
			if n := len(meta.PeerNames()); n < known.Founders {
				return false, fmt.Errorf("%d of its %d hosts are there", n, known.Founders)
			}
			err := m.found(ctx, known)
			return err == nil, err
		}
		_, err := s.Stream(moduleStream).find(ctx, query{subject: foundedSubject})
		return err == nil, nil
	})
	if err == nil {
		err = m.dir.Remember(func(known *datadir.Membership) { known.Founded = true })
	}
	if err == nil && m.dir.Membership().Importer == s.name && m.dir.HasSetAside() {
		err = m.dir.DropSetAside()
	}
	return err
}

// await polls until done, and says now and then what it waits for.
func (m *member) await(ctx context.Context, what string, done func() (bool, error)) error {
	for due := time.Now().Add(5 * time.Second); ; {
		ok, err := done()
		if ok || errors.Is(err, record.ErrDamaged) || errors.Is(err, record.ErrNewer) {
			return err
		}
		if !nudge.Sleep(ctx, 20*time.Millisecond, nil) {
			return context.Cause(ctx)
		}
		if time.Now().After(due) {
			if err != nil {
				m.server.log.Warn(what, "trouble", err)
			} else {
				m.server.log.Warn(what)
			}
			due = time.Now().Add(patience)
		}
	}
}

// found makes what a cluster starts with. Every step can be repeated.
func (m *member) found(ctx context.Context, known datadir.Membership) error {
	s := m.server
	if err := s.create(ctx, s.modulesConfig()); err != nil {
		return err
	}
	// Only the leader's word will do: an import must not be repeated on streams that are in use.
	founded := false
	err := s.insist(ctx, func(ctx context.Context) error {
		request := server.JSApiMsgGetRequest{LastFor: foundedSubject}
		err := call(ctx, s.js.Conn(), fmt.Sprintf(server.JSApiMsgGetT, moduleStream), request, nil)
		if founded = err == nil; refusedWith(err, server.JSNoMessageFoundErr) {
			return nil
		}
		return err
	})
	if err != nil || founded {
		return err
	}
	if known.Importer != "" {
		if err := m.importStandalone(ctx); err != nil {
			return err
		}
	}
	if err := s.CreateStream(ctx, Control); err != nil {
		return err
	}
	return s.put(ctx, &nats.Msg{Subject: foundedSubject, Data: []byte(known.ID)})
}
