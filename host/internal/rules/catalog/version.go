package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// versionSetting, with a type and a number, holds a [Version]. Only the control journal has them.
const versionSetting = ClusterSetting + "version/"

// Version is a module that a type has had. Its number is never used for another.
type Version struct {
	Version  uint32         `json:"version"`
	SHA256   string         `json:"sha256"`
	Manifest jsontext.Value `json:"manifest"`
	Time     int64          `json:"time,omitzero"`     // Zero if it was deployed before versions were kept.
	Previous uint32         `json:"previous,omitzero"` // The one that was current then.
}

// Deploy returns the entry that makes v current.
func (v *Version) Deploy(typ string) *entry.Deploy {
	return &entry.Deploy{Type: typ, Version: v.Version, SHA256: v.SHA256, Manifest: v.Manifest}
}

// Setting returns the entry that adds v to a type's versions.
func (v *Version) Setting(typ string) (*entry.Setting, error) {
	value, err := json.Marshal(v)
	return &entry.Setting{Name: versionName(typ, v.Version), Value: value}, err
}

// Versions returns a type's, oldest first, from the control journal's catalog.
func (c *Catalog) Versions(t *Type) (all []*Version) {
	current := false
	for name, value := range c.Settings {
		if v := new(Version); strings.HasPrefix(name, versionSetting+t.Name+"/") && json.Unmarshal(value, v) == nil {
			all, current = append(all, v), current || v.Version == t.Version
		}
	}
	if !current {
		all = append(all, &Version{Version: t.Version, SHA256: t.SHA256, Manifest: t.deploy.Manifest})
	}
	slices.SortFunc(all, func(a, b *Version) int { return cmp.Compare(a.Version, b.Version) })
	return all
}

// Version returns one of a type's, or the 404 that names them.
func (c *Catalog) Version(t *Type, number string) (*Version, *problem.Problem) {
	var known []string
	for _, v := range c.Versions(t) {
		if known = append(known, strconv.FormatUint(uint64(v.Version), 10)); known[len(known)-1] == number {
			return v, nil
		}
	}
	return nil, problem.NoSuch("unknown_version", t.Name+" version", number, known)
}

// unvettedSetting, with a type, says that its current code was deployed with no look at what is stored.
const unvettedSetting = ClusterSetting + "unvetted/"

// SetUnvetted returns the entry that sets or clears [Catalog.Unvetted].
func SetUnvetted(typ string, unvetted bool) *entry.Setting {
	setting := &entry.Setting{Name: unvettedSetting + typ}
	if unvetted {
		setting.Value = []byte("true")
	}
	return setting
}

// Unvetted reports whether a type's running code may be unable to read what is stored: it was forced, or came before deploys were vetted.
func (c *Catalog) Unvetted(t *Type) bool {
	return c.Settings[unvettedSetting+t.Name] != nil || t.Version > 1 && c.Settings[versionName(t.Name, t.Version)] == nil
}

func versionName(typ string, version uint32) string {
	return fmt.Sprintf("%s%s/%d", versionSetting, typ, version)
}

// Candidate returns what a type would be under another module, with the operator's settings.
func (t *Type) Candidate(d *entry.Deploy) (*Type, error) { return newType(d, t.chosen) }
