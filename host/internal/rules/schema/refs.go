package schema

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A recursive union, as any language writes for a tree, sends the validator down
// each branch once for every alternative above it: exponential time, and outside
// any guest's fuel. So each reference's verdict on an object or array is
// remembered, and what that cannot help is cut short.

// A body may follow this many references, and as many again for each of its bytes.
const (
	baseSteps    = 10_000
	stepsPerByte = 16
)

// references is the state of the one validation at a time of a schema that has some.
type references struct {
	mu       sync.Mutex
	steps    int
	verdicts map[visit]error
}

type visit struct {
	target *jsonschema.Schema
	value  unsafe.Pointer
}

type outOfSteps struct{}

// reference takes the place of a $ref or, with no target, only counts a step.
type reference struct {
	*references
	target *jsonschema.Schema
}

// takeOverReferences returns nil for a schema with none.
func takeOverReferences(root *jsonschema.Schema) (refs *references) {
	all := map[*jsonschema.Schema]bool{}
	gather(reflect.ValueOf(root), all)
	memorable := true
	for s := range all {
		// These depend on more than the value, or need what a remembered verdict leaves out.
		memorable = memorable && s.DynamicRef == nil && s.RecursiveRef == nil && s.UnevaluatedItems == nil && s.UnevaluatedProperties == nil
	}
	for s := range all {
		if s.Ref == nil && s.DynamicRef == nil && s.RecursiveRef == nil {
			continue
		}
		if refs == nil {
			refs = new(references)
		}
		r := reference{references: refs}
		if memorable || s.DraftVersion < 2019 {
			r.target, s.Ref = s.Ref, nil
		}
		s.Extensions = append(s.Extensions, r)
	}
	return refs
}

// gather finds the schemas below a value, whichever keywords hold them.
func gather(v reflect.Value, all map[*jsonschema.Schema]bool) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if s, ok := v.Interface().(*jsonschema.Schema); ok && s != nil && v.Kind() == reflect.Pointer {
			if all[s] {
				return
			}
			all[s] = true
		}
		gather(v.Elem(), all)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				gather(value, all)
			}
		}
	case reflect.Slice, reflect.Map:
		for _, element := range v.Seq2() {
			gather(element, all)
		}
	}
}

// Validate implements [jsonschema.SchemaExt].
func (r reference) Validate(ctx *jsonschema.ValidatorContext, value any) {
	if r.steps--; r.steps < 0 {
		panic(outOfSteps{})
	}
	v := reflect.ValueOf(value)
	switch {
	case r.target == nil:
	case v.Kind() != reflect.Map && v.Kind() != reflect.Slice || v.Len() == 0:
		ctx.AddErr(ctx.Validate(r.target, value, nil))
	default:
		key := visit{r.target, v.UnsafePointer()}
		verdict, known := r.verdicts[key]
		if !known {
			verdict = ctx.Validate(r.target, value, nil)
			r.verdicts[key] = verdict
		}
		ctx.AddErr(verdict)
	}
}

// validate reports whether it reached a verdict.
func (r *references) validate(s *jsonschema.Schema, value any, size int) (finished bool, verdict error) {
	if r == nil {
		return true, s.Validate(value)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.steps, r.verdicts = baseSteps+stepsPerByte*size, map[visit]error{}
	defer func() {
		r.verdicts = nil
		if cause := recover(); cause != nil && cause != (outOfSteps{}) {
			panic(cause)
		}
	}()
	return true, s.Validate(value)
}
