package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth bounds a body's nesting, which guests follow by recursion.
const MaxDepth = 256

// scanner reads a body once, for its syntax, its fingerprint and its shape.
type scanner struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	text    []byte
	bounds  []int64
	deepest int
	// shape is the body with each value replaced by all that a plain schema
	// could notice of it, and runs of like array elements reduced to one.
	shape     []byte
	shapeless bool
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

func (s *scanner) scan(body []byte, bounds []int64, deepest int) (fingerprint uint64, err error) {
	s.input = *bytes.NewBuffer(body)
	s.decoder.Reset(&s.input)
	s.bounds, s.deepest, s.shape, s.shapeless = bounds, deepest, s.shape[:0], false
	if fingerprint, err = s.value(0); err != nil {
		return 0, err
	}
	if end := s.decoder.InputOffset(); len(bytes.TrimLeft(body[end:], " \t\r\n")) > 0 {
		return 0, fmt.Errorf("there is more after the value ends at offset %d; send one JSON value", end)
	}
	return fingerprint, nil
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return high ^ low
}

// value returns a hash that ignores spacing, escapes and the order of keys.
func (s *scanner) value(depth int) (uint64, error) {
	kind := s.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		if depth == s.deepest {
			return 0, fmt.Errorf("it is nested more than %d deep", s.deepest)
		}
		return s.container(kind, depth+1)
	}
	raw, err := s.decoder.ReadValue()
	if err != nil {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return 0, err
	}
	switch kind {
	case '"':
		s.shape = append(s.shape, '"')
		return ^xxhash.Sum64(s.unquote(raw)), nil
	case '0':
		err = s.number(raw)
	default:
		s.shape = append(s.shape, byte(kind))
	}
	return xxhash.Sum64(raw), err
}

func (s *scanner) unquote(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	s.text, _ = jsontext.AppendUnquote(s.text[:0], raw) // The decoder has checked it.
	return s.text
}

func (s *scanner) container(kind jsontext.Kind, depth int) (hash uint64, err error) {
	if _, err := s.decoder.ReadToken(); err != nil {
		return 0, err
	}
	s.shape, hash = append(s.shape, byte(kind)), uint64(kind)
	previous := len(s.shape)
	for next := s.decoder.PeekKind(); next != '}' && next != ']'; next = s.decoder.PeekKind() {
		var key uint64
		if kind == '{' {
			name, err := s.decoder.ReadValue()
			if err != nil {
				return 0, err
			}
			s.shape, key = append(s.shape, name...), xxhash.Sum64(s.unquote(name))
		}
		start := len(s.shape)
		element, err := s.value(depth)
		switch {
		case err != nil:
			return 0, err
		case kind == '{':
			hash += mix(key, element)
			continue
		case bytes.Equal(s.shape[previous:start], s.shape[start:]):
			s.shape = s.shape[:start]
		default:
			previous = start
		}
		hash = mix(hash, element)
	}
	s.shape = append(s.shape, ';')
	_, err = s.decoder.ReadToken()
	return hash, err
}

// number adds to the shape whether a number is whole, and where it lies among the schema's bounds.
func (s *scanner) number(raw []byte) error {
	whole, fraction, exponent, scientific := cutNumber(raw)
	if s.shapeless = s.shapeless || scientific; tooLong(whole, fraction, exponent) {
		return fmt.Errorf("the number at %q has more than %d digits", s.decoder.StackPointer(), maxNumber)
	}
	n, err := strconv.ParseInt(string(whole), 10, 64)
	rank, onBound := slices.BinarySearch(s.bounds, n)
	class := byte('i')
	switch {
	case err != nil:
		s.shapeless = true
	case len(bytes.TrimRight(fraction, "0")) > 0:
		// Just beside a bound, the sign says on which side.
		if class = 'r'; onBound && raw[0] != '-' {
			rank++
		}
		s.shapeless = s.shapeless || len(whole) > 18
	case onBound:
		class = 'b'
	}
	s.shape = append(s.shape, class, byte(rank))
	return nil
}
