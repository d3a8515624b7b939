package field

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxShown is the size past which a value in a difference is cut, and shown as text.
const maxShown = 1024

// Difference is one place where two documents differ. A side that lacks it has no value.
type Difference struct {
	Path   string         `json:"path"`
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
}

// Diff returns the first differences between two valid documents. Spacing, spellings and the order of keys make none.
func Diff(before, after []byte, most int) []Difference {
	d := differ{most: most}
	d.compare("", before, after)
	return d.found
}

type differ struct {
	most  int
	found []Difference
}

func (d *differ) compare(path string, before, after jsontext.Value) {
	if len(d.found) == d.most || bytes.Equal(before, after) {
		return
	}
	below := func(name string) string {
		if path == "" {
			return name
		}
		return path + "." + name
	}
	switch kind := before.Kind(); {
	case kind == '{' && after.Kind() == kind:
		var a, b map[string]jsontext.Value
		_, _ = json.Unmarshal(before, &a), json.Unmarshal(after, &b) // They are valid.
		either := maps.Clone(a)
		maps.Copy(either, b)
		for _, name := range slices.Sorted(maps.Keys(either)) {
			d.compare(below(name), a[name], b[name])
		}
	case kind == '[' && after.Kind() == kind:
		var a, b []jsontext.Value
		_, _ = json.Unmarshal(before, &a), json.Unmarshal(after, &b)
		for i := range max(len(a), len(b)) {
			d.compare(below(strconv.Itoa(i)), at(a, i), at(b, i))
		}
	case Text(before) != Text(after):
		d.found = append(d.found, Difference{path, shown(before), shown(after)})
	}
}

func at(list []jsontext.Value, i int) jsontext.Value {
	if i < len(list) {
		return list[i]
	}
	return nil
}

func shown(v jsontext.Value) jsontext.Value {
	if len(v) > maxShown {
		v, _ = jsontext.AppendQuote(nil, string(v[:maxShown])+"…") // A rune that is cut is replaced.
	}
	return v
}
