package source

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
	"github.com/wasmactor/wasmactor/store/entry"
)

// suffixSetting tells this deployment's groups from those of others on the same Kafka. It outlasts
// every source, since one that was made again with a new group would handle its records twice.
const suffixSetting = catalog.ClusterSetting + "group-suffix"

// fixSuffix returns the deployment's suffix, which is the one proposed if it had none.
var fixSuffix = mesh.Define(mesh.Op[string, string]{
	Name: "group-suffix", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, suffix string) (string, *problem.Problem) {
		p := s.Do(ctx, func(p *partition.Partition) *problem.Problem {
			if fixed := p.Catalog().Settings[suffixSetting]; fixed != nil {
				suffix = string(fixed)
			} else if err := p.Configure(&entry.Setting{Name: suffixSetting, Value: []byte(suffix)}); err != nil {
				return problem.From(err)
			}
			return nil
		})
		return suffix, p
	},
})

// defaultGroup is the one that the source has, if it exists.
func defaultGroup(ctx context.Context, host service.Service, name string, oldSetting []byte) (string, *problem.Problem) {
	if old, err := load(oldSetting); err == nil {
		return old.Kafka.Group, nil
	}
	suffix, p := fixSuffix.At(ctx, host.Mesh, mesh.ControlSlot, strings.ToLower(rand.Text()[:8]))
	return "wasmactor-" + name + "-" + suffix, p
}
