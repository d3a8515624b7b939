package abi

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"os"
	"reflect"
	"testing"
)

// text is bytes that the vectors show as a string.
type text []byte

func (t *text) UnmarshalText(b []byte) error {
	*t = bytes.Clone(b)
	return nil
}

type vector[T any] struct {
	Name, Hex string
	Value     T
}

func (v vector[T]) frame(t testing.TB) []byte {
	t.Helper()
	b, err := hex.DecodeString(v.Hex)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// These shadow the fields whose form or name differs in the vectors.
type (
	opValue struct {
		Op
		Data    text
		Context *struct {
			Context
			MessageID string `json:"message_id"`
			Notice    struct {
				Notice
				Reply text
			}
		}
	}
	resultValue struct {
		Result
		Data    text
		Effects []struct {
			Effect
			Data     text
			ThenData text `json:"then_data"`
		}
	}
	vectors struct {
		Ops       []vector[opValue]
		Results   []vector[resultValue]
		Malformed []vector[struct{}] `json:"malformed_results"`
	}
)

func readVectors(t testing.TB) (v vectors) {
	t.Helper()
	data, err := os.ReadFile("testdata/vectors.json")
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	if err != nil || len(v.Ops) == 0 || len(v.Results) == 0 || len(v.Malformed) == 0 {
		t.Fatalf("the vectors are unreadable or incomplete: %v", err)
	}
	return v
}

// extended is the frame as a later version might write it, with one more field.
func extended(frame []byte) []byte {
	b := append(bytes.Clone(frame), 1, 2, 3)
	binary.LittleEndian.PutUint32(b[1:], uint32(len(b)-5))
	return b
}

func TestOpVectors(t *testing.T) {
	for _, v := range readVectors(t).Ops {
		t.Run(v.Name, func(t *testing.T) {
			want, frame := v.Value.Op, v.frame(t)
			want.Data = v.Value.Data
			if c := v.Value.Context; c != nil {
				context := c.Context
				context.MessageID, context.Notice = c.MessageID, c.Notice.Notice
				context.Notice.Reply = c.Notice.Reply
				want.Context = AppendContext(nil, &context)
				if got, err := ReadContext(want.Context); err != nil || !reflect.DeepEqual(got, context) {
					t.Errorf("read context %+v, %v; want %+v", got, err, context)
				}
			}
			if got := AppendOp(nil, &want); !bytes.Equal(got, frame) {
				t.Errorf("wrote %x, want %x", got, frame)
			}
			var got Op
			for _, b := range [][]byte{frame, extended(frame)} {
				rest, err := ReadOp(append(b, "next"...), &got)
				if err != nil || string(rest) != "next" || !reflect.DeepEqual(got, want) {
					t.Errorf("read %+v, %q, %v; want %+v", got, rest, err, want)
				}
			}
			for n := range len(frame) {
				if _, err := ReadOp(frame[:n], &got); err == nil {
					t.Errorf("read only %d of %d bytes without an error", n, len(frame))
				}
			}
		})
	}
}

func TestResultVectors(t *testing.T) {
	covered := map[EffectKind]bool{}
	for _, v := range readVectors(t).Results {
		want, frame := v.Value.Result, v.frame(t)
		want.Data = v.Value.Data
		for _, e := range v.Value.Effects {
			e.Effect.Data, e.Effect.ThenData = e.Data, e.ThenData
			want.Effects = append(want.Effects, e.Effect)
			covered[e.Kind] = true
		}
		if got := AppendResult(nil, &want); !bytes.Equal(got, frame) {
			t.Errorf("%s: wrote %x, want %x", v.Name, got, frame)
		}
		for _, b := range [][]byte{frame, extended(frame)} {
			if got, err := ReadResult(b); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: read %+v, %v; want %+v", v.Name, got, err, want)
			}
		}
		for n := range len(frame) {
			if _, err := ReadResult(frame[:n]); err == nil {
				t.Errorf("%s: read only %d of %d bytes without an error", v.Name, n, len(frame))
			}
		}
	}
	for kind := EffectEmit; kind <= EffectFetch; kind++ {
		if !covered[kind] {
			t.Errorf("effect %d has no vector", kind)
		}
	}
}

func TestMalformedResultsAreErrors(t *testing.T) {
	for _, v := range readVectors(t).Malformed {
		if got, err := ReadResult(v.frame(t)); err == nil {
			t.Errorf("%s: read %+v", v.Name, got)
		}
	}
}
