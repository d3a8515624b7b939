package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Types and settings change at the control journal's owner, and are answered once every partition has followed.

// Type returns a type's current version.
func (s Service) Type(ctx context.Context, name string) (*catalog.Type, *problem.Problem) {
	_, t, p := s.typeIn(ctx, name)
	return t, p
}

type named struct {
	Name string
	JSON []byte

	now int64 // By the control journal's clock.
}

// SettingOp is a change of one named setting.
type SettingOp struct{ op *mesh.Op[named, uint64] }

// Do makes the change, and returns a catalog that holds it.
func (o SettingOp) Do(ctx context.Context, s Service, name string, json []byte) (*catalog.Catalog, *problem.Problem) {
	after, p := o.op.At(ctx, s.Mesh, mesh.ControlSlot, named{Name: name, JSON: json})
	if p != nil {
		return nil, p
	}
	return s.Spread(ctx, after)
}

func setting(name string, repeat mesh.Repeat, choose func(*catalog.Catalog, named) (*entry.Setting, error)) SettingOp {
	return SettingOp{mesh.Atomically(name, repeat, func(p *partition.Partition, q named) (uint64, *problem.Problem) {
		q.now = p.Now()
		setting, err := choose(p.Catalog(), q)
		if err == nil && !bytes.Equal(setting.Value, p.Catalog().Settings[setting.Name]) {
			err = p.Configure(setting)
		}
		if refusal, ok := errors.AsType[*problem.Problem](err); ok {
			return 0, refusal
		} else if err != nil {
			return 0, problem.New(problem.Invalid, "invalid_settings", "%v", err)
		}
		return p.Catalog().Revision, nil
	})}
}

// The settings that can be changed.
var (
	PatchType = setting("patch-type", mesh.Never, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		t, missing := now.Type(q.Name)
		if missing != nil {
			return nil, missing
		}
		return t.Patch(q.JSON)
	})
	PutEndpoint = setting("put-endpoint", mesh.Never, func(_ *catalog.Catalog, q named) (*entry.Setting, error) {
		return catalog.SetEndpoint(q.Name, q.JSON), cmp.Or(secret.CheckWhole(q.JSON), catalog.CheckEndpoint(q.JSON))
	})
	DeleteEndpoint = setting("delete-endpoint", mesh.Never, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
		if _, missing := now.Endpoint(q.Name); missing != nil {
			return nil, missing
		}
		return catalog.SetEndpoint(q.Name, nil), nil
	})
)
