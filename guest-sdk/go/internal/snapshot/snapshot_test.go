package snapshot

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"
)

func write[T any](v T) ([]byte, error) {
	f, err := For(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	return f.Append(nil, unsafe.Pointer(&v))
}

func read[T any](data []byte) (v T, err error) {
	f, err := For(reflect.TypeFor[T]())
	if err == nil {
		err = f.Read(data, unsafe.Pointer(&v))
	}
	return v, err
}

func roundTrip[T any](t *testing.T, v T) T {
	t.Helper()
	data, err := write(v)
	if err != nil {
		t.Fatal(err)
	}
	got, err := read[T](data)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := write(got); !bytes.Equal(again, data) {
		t.Error("equal states gave different bytes")
	}
	clear(data)
	return got
}

type state struct {
	hidden         string
	Ignored        int `json:"-"`
	none, empty    []string
	noMap, byPoint map[[2]int]*float32
	bytes          []byte
	units          []struct{}
	pairs          [2]struct{ a, b string }
	dynamic        any
	times          []time.Time
	big            *big.Int
}

func sample() state {
	return state{
		hidden: "not UTF-8: \xff", Ignored: 1, empty: []string{}, bytes: []byte{0, 1}, units: make([]struct{}, 3),
		byPoint: map[[2]int]*float32{{1, 2}: new(float32(0.1)), {2, 1}: nil, {3, 0}: nil, {0, 3}: nil},
		none:    nil, noMap: nil,
		pairs:   [2]struct{ a, b string }{{"a", "b"}},
		dynamic: map[string]any{"n": []any{int64(math.MaxInt64), uint64(math.MaxUint64), 1, 1.0, nil, "s", []any(nil)}},
		times:   []time.Time{{}, time.Unix(1, 2).UTC(), time.Unix(1, 2).In(time.FixedZone("odd", 90))},
		big:     new(big.Int).Lsh(big.NewInt(-3), 200),
	}
}

func TestAStateComesBackExactly(t *testing.T) {
	if got := roundTrip(t, sample()); !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %#v", got)
	}
	if got := roundTrip(t, math.NaN()); !math.IsNaN(got) {
		t.Errorf("NaN became %v", got)
	}
	if got := roundTrip(t, time.Unix(5, 0)); got.Location() != time.Local {
		t.Errorf("local time became %v", got.Location())
	}
}

func TestSharedPointersAndMapsStayShared(t *testing.T) {
	type node struct {
		next *node
		seen map[string]bool
	}
	a := &node{seen: map[string]bool{}}
	a.next = &node{next: a, seen: a.seen}
	got := roundTrip(t, a)
	got.seen["x"] = true
	if got.next.next != got || !got.next.seen["x"] || a.seen["x"] {
		t.Error("the copy is not shaped like the original, or shares memory with it")
	}
}

func TestWhatCannotBeKeptIsRefused(t *testing.T) {
	loop := []any{nil}
	loop[0] = loop
	for problem, err := range map[string]error{
		".f: a snapshot cannot keep a func()": second(write(struct{ f func() }{})),
		"cannot keep a error":                 second(write(struct{ E error }{})),
		"hold pointers":                       second(write(map[time.Time]int{})),
		"unique.Handle":                       second(write(netip.Addr{})),
		"holds a snapshot.state":              second(write[any](state{})),
		"nested too deeply":                   second(write(loop)),
	} {
		if err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want an error that says %s", err, problem)
		}
	}
}

func second(_ []byte, err error) error { return err }

func TestOtherBytesAreRefused(t *testing.T) {
	data, _ := write(sample())
	for n := range len(data) {
		if _, err := read[state](data[:n]); err == nil {
			t.Fatalf("read %d of %d bytes", n, len(data))
		}
	}
	if _, err := read[state](append(data, 0)); !errors.Is(err, errDamaged) {
		t.Errorf("a byte too many: %v", err)
	}
	data, _ = write(struct{ A, B int }{1, 2})
	if _, err := read[struct{ B, A int }](data); !errors.Is(err, errShape) {
		t.Errorf("fields swapped: %v", err)
	}
}
