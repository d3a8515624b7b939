package restore

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/service/backups"
	"github.com/wasmactor/wasmactor/store/entry"
)

// quieten returns the settings that keep a copy from acting in the place of the original, which may still be running.
func quieten(c *catalog.Catalog, cfg Config) (changes []*entry.Setting, err error) {
	add := func(s *entry.Setting, failure error) { changes, err = append(changes, s), errors.Join(err, failure) }
	add(catalog.SetRestored(max(time.Now().UnixMilli(), c.Restored()+1)), nil)
	for _, name := range c.Outbound() {
		add(c.PauseRestored(name))
	}
	// In the same consumer group, each would get only some of the records.
	for _, name := range slices.Sorted(maps.Keys(c.Sources)) {
		if !catalog.PauseOfSource(c.Sources[name]).Paused {
			add(c.PauseSource(name, catalog.SourcePause{Paused: true, PausedBy: catalog.ByRestore}))
		}
	}
	for name, setting := range backups.All(c) {
		add(backups.Restored(name, setting), nil)
	}
	if cfg.WithoutEndpoints {
		for _, name := range slices.Sorted(maps.Keys(c.Endpoints)) {
			add(catalog.SetEndpoint(name, nil), nil)
		}
	}
	return changes, err
}

// forPartitions leaves out the settings that only the control journal holds.
func forPartitions(all []*entry.Setting) []*entry.Setting {
	return slices.DeleteFunc(slices.Clone(all), func(s *entry.Setting) bool { return strings.HasPrefix(s.Name, catalog.ClusterSetting) })
}
