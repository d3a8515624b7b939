// Package schema checks bodies against a module's JSON Schemas, once in the
// host for every language.
//
// The validator costs more than a guest's whole turn, so its verdicts are
// remembered. Most schemas look only at a body's shape, and a command's
// callers send few shapes.
package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

const (
	maxShapes    = 256 // Remembered for each schema; then it starts over.
	maxShapeSize = 2048
	maxBounds    = 255 // A rank is one byte.
	maxFaults    = 5   // Named in one answer.
)

// A body can take the validator hundreds of times its size in memory, so large ones take turns.
const largeBody = 64 << 10

var validatingLarge sync.Mutex

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	compiled *jsonschema.Schema
	refs     *references
	plain    bool    // Whether bodies of one shape all get one verdict.
	bounds   []int64 // Every minimum and maximum, in order.
	fitting  atomic.Pointer[map[string]bool]
}

// Compile compiles a self-contained schema. An empty one allows anything.
func Compile(text []byte) (*Schema, error) {
	if len(text) == 0 {
		text = []byte("true")
	}
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	const url = "wasmactor:schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // A guest's $ref may not read the host's files.
	if err := compiler.AddResource(url, doc); err != nil {
		return nil, err
	}
	s := new(Schema)
	if s.compiled, err = compiler.Compile(url); err != nil {
		return nil, err
	}
	s.refs = takeOverReferences(s.compiled)
	s.plain = s.compiled.DraftVersion >= 2020 && s.survey(doc)
	slices.Sort(s.bounds)
	s.bounds = slices.Compact(s.bounds)
	s.plain = s.plain && len(s.bounds) < maxBounds
	s.fitting.Store(new(map[string]bool))
	return s, nil
}

// survey gathers a schema's bounds, and reports whether it looks at nothing but shape.
func (s *Schema) survey(doc any) bool {
	keywords, _ := doc.(map[string]any)
	for keyword, value := range keywords {
		var inner []any
		switch keyword {
		case "type", "required", "$schema", "$comment", "title", "description", "default", "examples",
			"deprecated", "format", "contentEncoding", "contentMediaType":
		case "$ref":
			// Anywhere else, it could name a schema that this survey does not see.
			ref, _ := value.(string)
			if strings.ContainsAny(strings.TrimPrefix(ref, "#/$defs/"), "/%") {
				return false
			}
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
			number, _ := value.(json.Number)
			if strings.ContainsAny(string(number), ".eE") {
				return false
			}
			if bound, err := number.Int64(); err == nil {
				s.bounds = append(s.bounds, bound)
			}
		case "items", "additionalProperties":
			inner = []any{value}
		case "anyOf", "oneOf", "allOf":
			inner, _ = value.([]any)
		case "properties", "$defs":
			named, _ := value.(map[string]any)
			inner = slices.Collect(maps.Values(named))
		default:
			return false
		}
		if slices.ContainsFunc(inner, func(doc any) bool { return !s.survey(doc) }) {
			return false
		}
	}
	return true
}

// Check returns a problem unless body is JSON that fits. Whether it fits or
// not, bodies that mean the same have the same fingerprint.
func (s *Schema) Check(body []byte) (fingerprint uint64, _ *problem.Problem) {
	return s.check(body, MaxDepth)
}

// CheckStored is for mail and events, which a guest may have nested deeper than a caller could.
func (s *Schema) CheckStored(body []byte) *problem.Problem {
	_, p := s.check(body, MaxReplyDepth)
	return p
}

func (s *Schema) check(body []byte, deepest int) (fingerprint uint64, _ *problem.Problem) {
	scan := scanners.Get().(*scanner)
	defer scanners.Put(scan)
	fingerprint, err := scan.scan(body, s.bounds, deepest)
	if err != nil {
		return 0, malformed(body, err)
	}
	fitting := *s.fitting.Load()
	memorable := s.plain && !scan.shapeless && len(scan.shape) <= maxShapeSize
	if memorable && fitting[string(scan.shape)] {
		return fingerprint, nil
	}
	if p := s.validate(body); p != nil || !memorable {
		return fingerprint, p
	}
	next := map[string]bool{string(scan.shape): true}
	if len(fitting) < maxShapes {
		maps.Copy(next, fitting)
	}
	s.fitting.Store(&next)
	return fingerprint, nil
}

func (s *Schema) validate(body []byte) *problem.Problem {
	if len(body) > largeBody {
		validatingLarge.Lock()
		defer validatingLarge.Unlock()
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err != nil {
		return malformed(body, err)
	}
	finished, verdict := s.refs.validate(s.compiled, value, len(body))
	if !finished {
		return problem.New(problem.Invalid, "invalid_body", "the body takes too long to check against the schema; nest it less deeply, or simplify the schema")
	}
	misfit, ok := errors.AsType[*jsonschema.ValidationError](verdict)
	if !ok {
		return nil
	}
	causes := leaves(misfit, map[*jsonschema.ValidationError]bool{}, nil)
	slices.SortStableFunc(causes, func(a, b *jsonschema.ValidationError) int {
		return cmp.Or(len(a.InstanceLocation)-len(b.InstanceLocation), slices.Compare(a.InstanceLocation, b.InstanceLocation))
	})
	var faults []string
	for _, cause := range causes[:min(len(causes), maxFaults)] {
		fault := fmt.Sprintf("%.300s", describe(cause.ErrorKind))
		if at := cause.InstanceLocation; len(at) > 0 {
			fault = fmt.Sprintf("%s: %s", strings.Join(at, "."), fault)
		}
		faults = append(faults, fault)
	}
	return problem.New(problem.Invalid, "invalid_body", "the body does not fit the schema: %s", strings.Join(faults, "; "))
}

// describe prints bounds in full, where the validator would round both numbers to the same.
func describe(fault jsonschema.ErrorKind) string {
	switch fault := fault.(type) {
	case *kind.Maximum:
		if fault.Want.IsInt() {
			return "above the maximum, " + fault.Want.RatString()
		}
	case *kind.Minimum:
		if fault.Want.IsInt() {
			return "below the minimum, " + fault.Want.RatString()
		}
	}
	return fault.LocalizedString(message.NewPrinter(language.English))
}

// leaves meets a remembered verdict many times, and one with no kind where only yes or no was asked.
func leaves(e *jsonschema.ValidationError, seen map[*jsonschema.ValidationError]bool, found []*jsonschema.ValidationError) []*jsonschema.ValidationError {
	if seen[e] || e.ErrorKind == nil {
		return found
	}
	if seen[e] = true; len(e.Causes) == 0 {
		return append(found, e)
	}
	for _, cause := range e.Causes {
		found = leaves(cause, seen, found)
	}
	return found
}
