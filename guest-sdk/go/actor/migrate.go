package actor

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/snapshot"
)

// Migration is the [Part] that reads the snapshots of one earlier build.
type Migration struct {
	version  string
	from, to reflect.Type
	convert  func(old, state unsafe.Pointer)
	renames  []rename
}

type rename struct {
	typ reflect.Type
	was string
}

// Migrate converts the snapshots of the builds that had this [SnapshotVersion]
// and the state type Old, which spares a replay and is the only way on once a
// history is trimmed. The function must depend on nothing but its argument.
//
// Old is a copy of that state, with every field as it was. The names of its
// types count too, so the SDK works out what they were: it drops a suffix such
// as V1, and also tries Old under the current state's name and package. For any
// other change of name, chain [Migration.Was].
func Migrate[Old, S any](version string, migrate func(Old) S) Migration {
	return Migration{
		version: version, from: reflect.TypeFor[Old](), to: reflect.TypeFor[S](),
		convert: func(old, state unsafe.Pointer) { *(*S)(state) = migrate(*(*Old)(old)) },
	}
}

// Was gives the name that example's type had in that build, such as "Line", or
// "orders.Line" if it was not in the current state's package.
func (m Migration) Was(example any, name string) Migration {
	m.renames = append(slices.Clip(m.renames), rename{reflect.TypeOf(example), name})
	return m
}

func (m Migration) addTo(b *Behaviour) {
	where := "Migrate " + quote(m.version) + " from " + m.from.String()
	b.useState(where, m.to)
	if m.version == "" {
		b.problem(where, "give the SnapshotVersion of the earlier build; one that had none shares no snapshots")
	}
	for _, r := range m.renames {
		if r.typ == nil || packageOf(declaredName(r.typ)) == "" {
			b.problem(where, "Was needs a value of a declared type, such as Line{}")
			return
		}
	}
	for _, moved := range []bool{false, true} {
		format, err := snapshot.Formerly(m.from, func(name string) string { return m.formerName(name, moved) })
		if b.check(where, err); err != nil {
			return
		}
		version := snapshotVersion(m.version, format)
		if b.findMigration(version) == nil {
			b.migrations = append(b.migrations, migration{version, format, m.from, m.convert})
		}
	}
}

// formerName takes a name such as "main.LineV1". If moved, the old state is taken to have been where the current one is.
func (m Migration) formerName(name string, moved bool) string {
	old, current := declaredName(m.from), declaredName(m.to)
	for _, r := range m.renames {
		if declaredName(r.typ) == name {
			if strings.Contains(r.was, ".") {
				return r.was
			}
			return packageOf(current) + r.was
		}
	}
	home := packageOf(name)
	switch {
	case home != packageOf(old) && home != packageOf(current):
		return name
	case moved && name == old:
		return current
	case moved:
		name = packageOf(current) + name[len(home):]
	}
	if stem := strings.TrimRight(name, "0123456789"); stem != name && !strings.HasSuffix(stem, ".V") {
		if stem, ok := strings.CutSuffix(stem, "V"); ok {
			return stem
		}
	}
	return name
}

// declaredName leaves out a pointer and type arguments, and for a list or a map is that of its elements.
func declaredName(t reflect.Type) string {
	for t.Name() == "" && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map) {
		t = t.Elem()
	}
	name, _, _ := strings.Cut(t.String(), "[")
	return name
}

// packageOf keeps the dot.
func packageOf(name string) string { return name[:strings.LastIndexByte(name, '.')+1] }

// migration reads the snapshots of one "snapshot_version".
type migration struct {
	version string
	format  *snapshot.Format
	from    reflect.Type
	convert func(old, state unsafe.Pointer)
}

func (b *Behaviour) findMigration(version string) *migration {
	for i := range b.migrations {
		if m := &b.migrations[i]; m.version == version {
			return m
		}
	}
	return nil
}

// snapshotVersion has the shape in it, so that forgetting to change the version costs only a replay.
func snapshotVersion(version string, format *snapshot.Format) string {
	return version + "+" + format.Shape
}

// migrate fills the zero state at an address from a snapshot of an earlier build.
func (b *Behaviour) migrate(version string, data []byte, state unsafe.Pointer) (problem string) {
	m := b.findMigration(version)
	if m == nil {
		return "no migration reads the snapshot version " + quote(version) + "; add an actor.Migrate"
	}
	old := reflect.New(m.from).UnsafePointer()
	if err := m.format.Read(data, old); err != nil {
		return err.Error()
	}
	m.convert(old, state)
	return ""
}
