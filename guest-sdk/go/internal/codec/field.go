package codec

import (
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

type field struct {
	name   string
	key    string // `"name":`
	offset uintptr
	plan   *Plan
	// The key as two words, so that it is matched and written without a loop or
	// a call. Only for keys of at most 16 bytes.
	words, masks        [2]uint64
	depth               int // Of embedding: the shallowest field of a name wins.
	optional            bool
	omitEmpty, omitZero bool
}

func (c compiler) compileFields(p *Plan) error {
	all, err := c.collect(p, p.Type, 0, 0)
	if err != nil {
		return err
	}
	for _, f := range all {
		if slices.ContainsFunc(all, func(g field) bool { return g.name == f.name && g.depth < f.depth }) {
			continue
		}
		if p.fieldIndex(f.name) >= 0 {
			return errors.New(p.Type.String() + ` has two fields named "` + f.name + `" in JSON; rename one with a json tag`)
		}
		f.key = string(AppendString(nil, f.name)) + ":"
		var word, mask [16]byte
		for i := range copy(word[:], f.key) {
			mask[i] = 0xff
		}
		for i := range f.words {
			f.words[i], f.masks[i] = binary.LittleEndian.Uint64(word[8*i:]), binary.LittleEndian.Uint64(mask[8*i:])
		}
		p.fields = append(p.fields, f)
	}
	return nil
}

// collect lists t's fields, with those of embedded structs in their place.
func (c compiler) collect(p *Plan, t reflect.Type, offset uintptr, depth int) (all []field, err error) {
	for i := range t.NumField() {
		sf := t.Field(i)
		tag := sf.Tag.Get("json")
		if tag == "-" || sf.Name == "_" {
			continue
		}
		options := strings.Split(tag, ",")
		name, options := options[0], options[1:]
		where := "field " + t.String() + "." + sf.Name + ": "
		isStruct := sf.Type.Kind() == reflect.Struct
		switch {
		case sf.Anonymous && name == "" && isStruct:
			inner, err := c.collect(p, sf.Type, offset+sf.Offset, depth+1)
			if err != nil {
				return nil, err
			}
			all = append(all, inner...)
			continue
		case sf.Anonymous && name == "" && sf.Type.Kind() == reflect.Pointer:
			return nil, errors.New(where + "an embedded pointer is not supported; embed the struct itself, or name the field")
		case !sf.IsExported() && (!sf.Anonymous || !isStruct):
			if p.unexported == "" {
				p.unexported = sf.Name
			}
			continue
		case name == "":
			name = snakeCase(sf.Name)
		}
		f := field{
			name: name, offset: offset + sf.Offset, depth: depth,
			omitEmpty: slices.Contains(options, "omitempty"), omitZero: slices.Contains(options, "omitzero"),
		}
		f.optional = f.omitEmpty || f.omitZero || sf.Type.Kind() == reflect.Pointer
		if f.plan, err = c.compile(sf.Type); err != nil {
			return nil, errors.New(where + err.Error())
		}
		if slices.Contains(options, "string") {
			f.plan = quoted(f.plan)
		}
		all = append(all, f)
	}
	return all, nil
}

// quoted applies the ",string" option, which only scalars and pointers to them heed.
func quoted(p *Plan) *Plan {
	q := *p
	switch {
	case p.enc == kindPointer && p.elem.enc != kindPointer:
		q.elem = quoted(p.elem)
	case p.enc >= kindBool && p.enc <= kindString:
		q.enc, q.dec, q.elem = kindQuoted, kindQuoted, p
	default:
		return p
	}
	return &q
}

func (p *Plan) fieldIndex(name string) int {
	for i := range p.fields {
		if p.fields[i].name == name {
			return i
		}
	}
	return -1
}

func (f *field) alwaysWritten() bool { return !f.omitEmpty && !f.omitZero }

func (f *field) omitted(at unsafe.Pointer) bool {
	v := f.plan.valueAt(at)
	if f.omitEmpty {
		switch v.Kind() {
		case reflect.String, reflect.Slice, reflect.Map, reflect.Array:
			if v.Len() == 0 {
				return true
			}
		case reflect.Struct:
		default:
			if v.IsZero() {
				return true
			}
		}
	}
	if !f.omitZero {
		return false
	}
	if z, ok := f.plan.pointerTo(at).(interface{ IsZero() bool }); ok {
		return z.IsZero()
	}
	return v.IsZero()
}
