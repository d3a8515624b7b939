package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasmactor/wasmactor/internal/durable"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/record"
)

// onlyStream is all that format 1 had, besides the modules.
const onlyStream = "P0"

// Files is a journal that no server has open. Reading it changes nothing, which cannot be said of JetStream.
type Files struct {
	Clustered bool // The other hosts have what is missing here.
	folder    string
	ends      witnesses
	onlyEnd   uint64 // Of format 1.
}

// FilesOf returns a directory's journal: while it has yet to found its cluster, the standalone one.
func FilesOf(dir *datadir.Dir) *Files {
	f := &Files{folder: dir.Journal(), ends: witnesses(dir.Witnesses())}
	switch founding := !dir.Membership().Founded; {
	case dir.Clustered && founding && dir.HasSetAside():
		f.folder = dir.SetAside()
	case dir.Clustered && !dir.Converting():
		f.Clustered, f.ends = true, ""
	case dir.Format() == 1:
		f.onlyEnd = witnesses(dir.Path).seq("journal.end")
	}
	return f
}

// Streams names those that hold records, or once did.
func (f *Files) Streams() ([]string, error) {
	names, err := foldersIn(streamsFolder(f.folder))
	noted, _ := os.ReadDir(string(f.ends)) // A cluster has none.
	for _, note := range noted {
		if f.ends.seq(note.Name()) > 0 {
			names = append(names, note.Name())
		}
	}
	if f.onlyEnd > 0 {
		names = append(names, onlyStream)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == moduleStream }), err
}

func (f *Files) has(stream string) bool {
	_, err := os.Stat(filepath.Join(streamsFolder(f.folder), stream))
	return err == nil
}

// Delete removes a standalone host's stream that [Control] says has ended, in whatever state it is. It needs the directory's lock.
func (f *Files) Delete(stream string) error {
	// A killed host may have left that record unsynced.
	if err := durable.SyncTree(filepath.Join(streamsFolder(f.folder), Control)); err != nil {
		return err
	}
	if err := f.ends.drop(stream); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(streamsFolder(f.folder), stream))
}

// Flaws returns all that a cluster's host would mend as it starts. A standalone host's are with each stream.
func (f *Files) Flaws(ctx context.Context) ([]Flaw, error) {
	if !f.Clustered {
		return nil, nil
	}
	return memberFlaws(ctx, f.folder)
}

// Stored is the records of a stream that the host can go on with: alone those after the last damage, and in a cluster those before the first.
type Stored struct {
	First, Last uint64 // Zero if there are none.
	Reached     uint64 // A standalone host's stream once ended here, at the least.
	Exists      bool
	// Damage is among the records. Its mending drops all before First, so something else must stand for those.
	Damage *Flaw
	Beside []Flaw

	*survey
	checkpoint *place
}

// place is where a message is.
type place struct {
	block uint64
	entry blockEntry
}

func (s *survey) load(at place) ([]byte, error) {
	file, err := os.Open(blockPath(s.folder, at.block))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return at.entry.payload(file)
}

// Stream reads all of one. It calls progress with the bytes that it has read, and ends at that one's error.
func (f *Files) Stream(name string, progress func(bytes int64) error) (st *Stored, err error) {
	st = new(Stored)
	subject := (&Stream{name: name}).checkpointSubject()
	st.survey, err = surveyAll(blocksFolder(f.folder, name), name, func(block uint64, e blockEntry, _ io.ReaderAt) error {
		if string(e.subject) == subject {
			st.checkpoint = &place{block, e}
		}
		return progress(e.size)
	})
	if err != nil {
		return nil, err
	}
	st.Exists = f.has(name)
	if st.First, st.Last = st.head().first, st.head().last; f.Clustered {
		return st, nil
	}
	st.First, st.Last, st.Reached = st.tail.first, st.tail.last, max(f.ends.seq(name), st.stored())
	if name == onlyStream {
		st.Reached = max(st.Reached, f.onlyEnd)
	}
	what := cmp.Or(st.flaw, st.gap)
	if st.Last < st.Reached {
		what = cmp.Or(st.torn, what)
	}
	if what != nil {
		st.Damage = &Flaw{What: what, Remedy: "does without the records up to there", mend: func(string) error { return st.keepOnly(st.tail, "") }}
	}
	if st.Beside, err = st.flawsBeside(false); err != nil {
		return nil, err
	}
	note := filepath.Join(string(f.ends), name)
	if info, err := os.Stat(note); err == nil && info.Size() > 0 && f.ends.seq(name) == 0 {
		st.Beside = append(st.Beside, Flaw{What: fmt.Errorf("%s is damaged", note), Remedy: writtenAgain, Unsynced: true})
	}
	return st, nil
}

// LastCheckpoint is as [Stream.LastCheckpoint].
func (st *Stored) LastCheckpoint() ([]byte, error) {
	at := st.checkpoint
	if at == nil || at.entry.seq < st.First || at.entry.seq > st.Last {
		return nil, nil
	}
	data, err := st.load(*at)
	if err == nil {
		data, err = record.Lone(at.entry.seq, data)
	}
	if err != nil {
		return nil, err
	}
	return unpack(data, at.entry.seq)
}

// Step is the end of a commit, or of a fence or a barrier, which have none.
type Step struct {
	Mark   record.Mark
	Commit []byte
}

// After yields what follows a mark, for as long as the chain of hashes holds.
func (st *Stored) After(from record.Mark) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		reader, enough := record.Reader{Mark: from}, errors.New("enough")
		_, err := surveyOf(st.folder, st.name, st.blocks, func(_ uint64, e blockEntry, file io.ReaderAt) error {
			if e.seq < max(from.Seq, st.First) {
				return nil
			} else if e.seq > st.Last {
				return enough
			}
			data, err := e.payload(file)
			if err != nil {
				return err
			}
			if e.seq == from.Seq {
				return isAt(from, data, st.name)
			}
			commit, err := reader.Next(e.seq, data)
			if err == nil && commit != nil {
				commit, err = unpack(commit, e.seq)
			}
			if err == nil && !reader.Midway() && !yield(Step{reader.Mark, commit}, nil) {
				return enough
			}
			return err
		})
		if err != nil && !errors.Is(err, enough) {
			yield(Step{}, err)
		}
	}
}

// StoredModules is the modules of a [Files].
type StoredModules struct {
	Exists bool
	Flaws  []Flaw // Only a standalone host's.

	*survey
	places map[string][]place // By subject.
}

// Modules reads all of them, with progress as for [Files.Stream].
func (f *Files) Modules(progress func(bytes int64) error) (m *StoredModules, err error) {
	m = &StoredModules{Exists: f.has(moduleStream), places: map[string][]place{}}
	m.survey, err = surveyAll(blocksFolder(f.folder, moduleStream), moduleStream, func(block uint64, e blockEntry, _ io.ReaderAt) error {
		m.places[string(e.subject)] = append(m.places[string(e.subject)], place{block, e})
		return progress(e.size)
	})
	if err != nil || f.Clustered {
		return m, err
	}
	if m.Flaws, err = m.flawsBeside(false); m.flaw != nil {
		m.Flaws = append(m.Flaws, Flaw{What: m.flaw, Remedy: "keeps the modules that are whole", mend: func(string) error { return m.keepOnly(span{0, maxSeq}, "") }})
	}
	return m, err
}

// Check says why a module cannot be read.
func (m *StoredModules) Check(ctx context.Context, hash string) error {
	_, err := readModule(ctx, hash, func(_ context.Context, q query) (message, error) {
		places := m.places[q.subject]
		i := len(places) - 1
		if q.from > 0 {
			i = slices.IndexFunc(places, func(at place) bool { return at.entry.seq >= q.from })
		}
		if i < 0 {
			return message{}, errors.New("it is damaged or missing")
		}
		data, err := m.load(places[i])
		return message{q.subject, places[i].entry.seq, data}, err
	})
	return err
}
