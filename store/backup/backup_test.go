package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/record"
)

// journal is eight commits, and the mark after each.
var records, marks = func() (records [][]byte, marks []Mark) {
	marks = []Mark{{}}
	for i := range 8 {
		end, _ := record.Mark(marks[i]).Commit([]byte{'a' + byte(i)}, func(_ uint64, b []byte) error {
			records = append(records, b)
			return nil
		})
		marks = append(marks, Mark(end))
	}
	return records, marks
}()

func part(name string, after, end int, continues bool) Stream {
	return Stream{Name: name, After: marks[after], End: marks[end], Continues: continues}
}

var module, moduleHash = []byte("wasm"), fmt.Sprintf("%x", sha256.Sum256([]byte("wasm")))

func manifest(id, parent string, streams ...Stream) *Manifest {
	m := &Manifest{Format: Format, DataFormat: datadir.Format, ID: id, Parent: parent, Streams: streams, Inherited: []string{moduleHash}}
	if parent == "" {
		m.Modules, m.Inherited = m.Inherited, nil
	}
	return m
}

// write leaves out the record with the sequence skip.
func write(m *Manifest, skip uint64, failure error) []byte {
	var out bytes.Buffer
	w, _ := NewWriter(&out, m)
	for _, s := range m.Streams {
		for seq := s.After.Seq + 1; seq <= s.End.Seq; seq++ {
			if seq != skip {
				_ = w.Records(Batch{}.Add(records[seq-1], seq == 3))
			}
		}
	}
	for range m.Modules {
		_ = w.Module(module)
	}
	_ = w.End(failure)
	return out.Bytes()
}

func sources(files ...[]byte) (all []Source) {
	for _, file := range files {
		all = append(all, Source{"file", func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file)), nil }})
	}
	return all
}

func TestNoByteCanBeChangedLeftOutOrAdded(t *testing.T) {
	whole := write(manifest("a", "", part("P0", 0, 3, false), part("P1", 2, 4, false)), 0, nil)
	if _, err := Verify(t.Context(), sources(whole)...); err != nil {
		t.Fatal(err)
	}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1 << (i % 8)
		for how, bad := range map[string][]byte{
			"flipped": flipped, "cut": whole[:i], "dropped": slices.Delete(slices.Clone(whole), i, i+1), "added": slices.Insert(slices.Clone(whole), i+1, 0),
		} {
			if _, err := Verify(t.Context(), sources(bad)...); err == nil || i > len(magic) && !errors.Is(err, ErrDamaged) {
				t.Fatalf("with byte %d %s: %v", i, how, err)
			}
		}
	}
}

func TestWholeFramesMustAlsoMakeSense(t *testing.T) {
	full := manifest("a", "", part("P0", 0, 4, false))
	with := func(change func(*Manifest)) []byte {
		m := *full
		change(&m)
		return write(&m, 0, nil)
	}
	after := func(m *Manifest) [][]byte { return [][]byte{write(full, 0, nil), write(m, 0, nil)} }
	foreign := manifest("b", "a", part("P0", 4, 5, true))
	foreign.Inherited = []string{"other"}
	for want, files := range map[string][][]byte{
		"it has format 2":           {with(func(m *Manifest) { m.Format++ })},
		"newer wasmactord":          {with(func(m *Manifest) { m.DataFormat++ })},
		"has other bytes":           {with(func(m *Manifest) { m.Modules = []string{"other"} })},
		"does not follow":           {write(full, 2, nil)},
		"not what its manifest":     {write(full, 4, nil)},
		"could not finish":          {write(full, 0, errors.New("no disk"))},
		"P0 does not start where":   after(manifest("b", "a", part("P0", 5, 6, true))),
		"P1 does not start where":   after(manifest("b", "a", part("P1", 4, 6, true))),
		"in none of the backups":    after(foreign),
		"increment of the backup z": after(manifest("b", "z", part("P0", 4, 6, true))),
		"there is no backup":        nil,
	} {
		if _, err := Verify(t.Context(), sources(files...)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// transcript notes each record by its commit, with a star if it ends a checkpoint.
type transcript map[string]string

func (tr transcript) Start(_ context.Context, stream string, after uint64) error {
	tr[stream] = fmt.Sprint(after, ":")
	return nil
}

func (tr transcript) Record(stream string, data []byte, checkpoint bool) error {
	commit, err := record.Lone(0, data)
	if tr[stream] += string(commit); checkpoint {
		tr[stream] += "*"
	}
	return err
}

func (tr transcript) PutModule(_ context.Context, wasm []byte) error {
	tr["modules"] += string(wasm)
	return nil
}

func TestAChainGivesOnlyWhatItsLastNeeds(t *testing.T) {
	c, err := Open(t.Context(), sources(
		write(manifest("a", "", part("goes on", 0, 2, false), part("trimmed", 0, 1, false), part("split", 0, 4, false)), 0, nil),
		write(manifest("b", "a", part("goes on", 2, 2, true), part("trimmed", 4, 6, false), part("split", 4, 5, true)), 0, nil),
		write(manifest("c", "b", part("goes on", 2, 4, true), part("trimmed", 6, 8, true), part("half", 1, 3, false)), 0, nil),
	)...)
	got := transcript{}
	if err == nil {
		err = c.CopyTo(t.Context(), got)
	}
	if want := (transcript{"goes on": "0:abc*d", "trimmed": "4:efgh", "half": "1:bc*", "modules": "wasm"}); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
}
