package cluster

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/topology"
	"github.com/wasmactor/wasmactor/store/entry"
)

// WithoutHosts returns the entries that make a restored control journal forget the hosts, with their
// admin tokens, which no host of another name could withdraw. It forgets any split that had yet to happen too.
func WithoutHosts(control *catalog.Catalog) ([]*entry.Setting, error) {
	old, err := mapOf(control)
	if old == nil || err != nil {
		return nil, errors.Join(errors.New("the backup has no map of partitions that can be read"), err)
	}
	m := topology.Map{Partitions: old.Serving(), Next: old.Next}
	text, err := json.Marshal(m, json.Deterministic(true))
	changes := []*entry.Setting{{Name: mapSetting, Value: text}}
	for _, name := range slices.Sorted(maps.Keys(control.Settings)) {
		if strings.HasPrefix(name, access.HostSetting) {
			changes = append(changes, &entry.Setting{Name: name})
		}
	}
	return changes, err
}

// warnOfRestore speaks at every start, until all is resumed.
func (n *Node) warnOfRestore() {
	if subscriptions, sources := n.KnownCatalog().PausedByRestore(); len(subscriptions)+len(sources) > 0 {
		n.logger.Warn("this data was restored from a backup, so its outbound sinks and its sources are paused; "+
			"once the original has stopped, use `wasmactord subscriptions resume` and `wasmactord sources resume`", "subscriptions", subscriptions, "sources", sources)
	}
}
