package codec

import (
	"errors"
	"strings"
)

// Indexable reports why a dotted path could never lead to a string, number or
// boolean in the type's JSON. A path goes through an array to its elements.
func (p *Plan) Indexable(path string) error {
	for name := range strings.SplitSeq(path, ".") {
		switch p = p.element(); p.enc {
		case kindRaw, kindAny, kindJSON:
			return nil // Only its values know their fields.
		case kindMap:
			p = p.elem
		case kindStruct:
			i := p.fieldIndex(name)
			if i < 0 {
				return errors.New(p.Type.String() + ` has no field "` + name + `" in its JSON; it has ` + p.fieldNames())
			}
			p = p.fields[i].plan
		default:
			return errors.New(p.Type.String() + ` has no fields in its JSON; remove "` + name + `"`)
		}
	}
	if p = p.element(); p.enc == kindStruct || p.enc == kindMap {
		return errors.New(p.Type.String() + " is an object in JSON; add a dot and one of its fields")
	}
	return nil
}

// element looks through pointers, slices and arrays, of which a type may be made without end.
func (p *Plan) element() *Plan {
	for depth := 0; depth < maxDepth && (p.enc == kindPointer || p.enc == kindSlice || p.enc == kindArray); depth++ {
		p = p.elem
	}
	return p
}

func (p *Plan) fieldNames() string {
	names := make([]string, len(p.fields))
	for i := range p.fields {
		names[i] = p.fields[i].name
	}
	return "[" + strings.Join(names, " ") + "]"
}
