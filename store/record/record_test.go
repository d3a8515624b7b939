package record_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/store/record"
)

var errTaken = errors.New("that sequence is taken")

type log [][]byte

func (l *log) store(seq uint64, b []byte) error {
	if seq != uint64(len(*l))+1 {
		return errTaken
	}
	*l = append(*l, b)
	return nil
}

func (l log) read() (commits []string, end record.Mark, err error) {
	var r record.Reader
	for i, b := range l {
		commit, err := r.Next(uint64(i)+1, b)
		if err != nil {
			return commits, r.Mark, err
		}
		if commit != nil {
			commits = append(commits, string(commit))
		}
	}
	return commits, r.Mark, nil
}

// own fences the log with a nonce and stores the commits.
func (l *log) own(t *testing.T, nonce uint64, commits ...string) record.Mark {
	t.Helper()
	_, m, err := l.read()
	if err == nil {
		m, err = m.Fence(nonce, l.store)
	}
	for _, commit := range commits {
		if err == nil {
			m, err = m.Commit([]byte(commit), l.store)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func sized(n int) string { return string(bytes.Repeat([]byte("0123456"), n/7+1)[:n]) }

func TestCommitsOfAnySizeComeBack(t *testing.T) {
	want := []string{"a", sized(record.MaxPayload), sized(record.MaxPayload + 1), sized(3 * record.MaxPayload), "b"}
	var l log
	end := l.own(t, 1, want...)
	if got, mark, err := l.read(); err != nil || mark != end || !reflect.DeepEqual(got, want) {
		t.Errorf("got %d commits up to %v, %v; want %d up to %v", len(got), mark, err, len(want), end)
	}
}

func TestAFenceVoidsAnUnfinishedCommit(t *testing.T) {
	var l log
	l.own(t, 1, "kept", sized(2*record.MaxPayload))
	l = l[:len(l)-1]
	l.own(t, 2, "next")
	if got, _, err := l.read(); err != nil || !reflect.DeepEqual(got, []string{"kept", "next"}) {
		t.Errorf("got %.20q, %v", got, err)
	}
}

func TestARecordFromTheRivalOfAFenceIsRefused(t *testing.T) {
	var winner, loser log
	winner.own(t, 1)
	loser.own(t, 2, "mine")
	if got, _, err := append(winner, loser[1]).read(); !errors.Is(err, record.ErrDamaged) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnyFlippedBitOrLostRecordIsNoticed(t *testing.T) {
	var l log
	l.own(t, 1, "one", "two", "three")
	for i, b := range l {
		for bit := range len(b) * 8 {
			b[bit/8] ^= 1 << (bit % 8)
			if _, _, err := l.read(); !errors.Is(err, record.ErrDamaged) {
				t.Fatalf("bit %d of record %d: %v", bit, i+1, err)
			}
			b[bit/8] ^= 1 << (bit % 8)
		}
		if _, _, err := slices.Delete(slices.Clone(l), i, i+1).read(); i < len(l)-1 && !errors.Is(err, record.ErrDamaged) {
			t.Errorf("without record %d: %v", i+1, err)
		}
	}
}

func TestANewerFormatIsNotTakenForDamage(t *testing.T) {
	var l log
	l.own(t, 1)
	body := l[0][:len(l[0])-8]
	body[0]++
	if _, _, err := (log{binary.BigEndian.AppendUint64(body, xxhash.Sum64(body))}).read(); !errors.Is(err, record.ErrNewer) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheOwnerPassesABarrier(t *testing.T) {
	var l log
	old := l.own(t, 1, "one")
	end, err := l.own(t, 2).Barrier(l.store)
	if commits, read, _ := l.read(); err != nil || read != end || !slices.Equal(commits, []string{"one"}) {
		t.Errorf("got %q up to %v, %v", commits, read, err)
	}
	if _, err := old.Barrier(l.store); !errors.Is(err, errTaken) {
		t.Errorf("the deposed owner gets %v", err)
	}
}
