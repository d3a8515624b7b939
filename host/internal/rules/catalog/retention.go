package catalog

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
)

// declaredFormat marks a snapshot that was loaded once before it was stored, so that events may be dropped behind it.
func declaredFormat(snapshotVersion string) uint64 {
	return xxhash.Sum64String("proved " + snapshotVersion)
}

// isOf also knows the snapshots of format 2, which were stored unproved.
func isOf(format uint64, snapshotVersion string) bool {
	return snapshotVersion != "" && (format == declaredFormat(snapshotVersion) || format == xxhash.Sum64String("declared "+snapshotVersion))
}

// Loads reports whether the module can load a snapshot of that format, and by which of its migrations, if it needs one.
func (t *Type) Loads(format uint64) (migration string, ok bool) {
	if format == t.SnapshotFormat || isOf(format, t.Manifest.SnapshotVersion) {
		return "", true
	}
	for _, version := range t.Manifest.SnapshotMigrations {
		if isOf(format, version) {
			return version, true
		}
	}
	return "", false
}

func (s *Settings) parseRetention() error {
	if text := s.KeepEvents; text != nil && string(text) != `"all"` && (json.Unmarshal(text, &s.Keep) != nil || s.Keep == 0) {
		return fmt.Errorf(`keep_events is %.200s, and must be a whole number from 1 on, or "all"`, text)
	}
	if s.ExpireAfter != nil && *s.ExpireAfter != "never" {
		after, err := schedule.ParseDuration(*s.ExpireAfter)
		if err != nil {
			return fmt.Errorf(`expire_after: %w, or as "never"`, err)
		}
		s.Expiry = max(schedule.Millis(after), 1)
	}
	return nil
}

// checkKeeping refuses to trim histories behind snapshots that the next build could not load.
func (m *Manifest) checkKeeping(given choices) error {
	if s, _ := resolve(choices{"keep_events": given["keep_events"]}); s.Keep > 0 && m.SnapshotVersion == "" {
		return errors.New("keep_events needs a module that declares a snapshot version, since only a snapshot stands for the events that are dropped; declare one and deploy it")
	}
	return nil
}

func (m *Manifest) checkMigrations() error {
	if slices.Contains(m.SnapshotMigrations, "") {
		return errors.New("one of its snapshot_migrations is empty; each must be an earlier module's snapshot_version")
	}
	if len(m.SnapshotMigrations) > 0 && m.SnapshotVersion == "" {
		return errors.New("it migrates snapshots but declares no snapshot version, so no later build could load those that it writes; declare one")
	}
	return nil
}

func (c choices) retains() bool { return c["keep_events"] != nil || c["expire_after"] != nil }
