package codec

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Schema returns a self-contained JSON Schema 2020-12 for what the type reads.
// It is lean because the host checks every command against it: 64-bit ranges
// are left to the decoder. Unknown fields are allowed unless mode is Strict.
func (p *Plan) Schema(mode Mode) Raw { return (&schemer{closed: mode == Strict}).root(p) }

// OutputSchema is Schema for what the type writes.
func (p *Plan) OutputSchema() Raw { return (&schemer{closed: true, output: true}).root(p) }

// EventSchema is OutputSchema that also requires the pointers which are written as null.
// The host knows a renamed field, and an event of an earlier build, by what is missing.
func (p *Plan) EventSchema() Raw { return (&schemer{closed: true, output: true, event: true}).root(p) }

type schemer struct {
	closed, output, event bool
	open                  []*Plan // The types being described, outermost first.
	recursive             []*Plan // The types that go in $defs.
}

func (s *schemer) root(p *Plan) Raw {
	keywords := s.keywords(p)
	var defs []string
	for i := 0; i < len(s.recursive); i++ { // Describing one may find another.
		defs = append(defs, `"t`+strconv.Itoa(i)+`":{`+s.expand(s.recursive[i])+`}`)
	}
	if defs != nil {
		keywords += `,"$defs":{` + strings.Join(defs, ",") + `}`
	}
	return Raw("{" + keywords + "}")
}

// keywords returns the inside of p's schema object.
func (s *schemer) keywords(p *Plan) string {
	if !slices.Contains(s.recursive, p) {
		if p.Type.Name() == "" || !slices.Contains(s.open, p) {
			s.open = append(s.open, p)
			keywords := s.expand(p)
			s.open = s.open[:len(s.open)-1]
			if !slices.Contains(s.recursive, p) {
				return keywords
			}
		} else {
			s.recursive = append(s.recursive, p)
		}
	}
	return `"$ref":"#/$defs/t` + strconv.Itoa(slices.Index(s.recursive, p)) + `"`
}

func (s *schemer) expand(p *Plan) string {
	k := p.dec
	if s.output {
		k = p.enc
	}
	switch k {
	case kindBool:
		return `"type":"boolean"`
	case kindInt, kindUint:
		return `"type":"integer"` + bounds(k, p.size)
	case kindFloat:
		return `"type":"number"`
	case kindString, kindText, kindQuoted:
		return `"type":"string"`
	case kindBytes:
		return `"type":"string","contentEncoding":"base64"`
	case kindPointer:
		return nullable(s.keywords(p.elem))
	case kindSlice:
		return `"type":"array","items":{` + s.keywords(p.elem) + `}`
	case kindArray:
		n := strconv.Itoa(p.Type.Len())
		return `"type":"array","items":{` + s.keywords(p.elem) + `},"minItems":` + n + `,"maxItems":` + n
	case kindMap:
		return `"type":"object","additionalProperties":{` + s.keywords(p.elem) + `}`
	case kindStruct:
		return s.object(p)
	}
	if p.Type == reflect.TypeFor[time.Time]() {
		return `"type":"string","format":"date-time"`
	}
	return ""
}

func (s *schemer) object(p *Plan) string {
	var properties, required []string
	for i := range p.fields {
		f := &p.fields[i]
		properties = append(properties, f.key+"{"+s.keywords(f.plan)+"}")
		if !f.optional || s.event && f.alwaysWritten() {
			required = append(required, strings.TrimSuffix(f.key, ":"))
		}
	}
	keywords := `"type":"object"`
	if properties != nil {
		keywords += `,"properties":{` + strings.Join(properties, ",") + `}`
	}
	if required != nil {
		keywords += `,"required":[` + strings.Join(required, ",") + `]`
	}
	if s.closed {
		keywords += `,"additionalProperties":false`
	}
	return keywords
}

// bounds lets the host refuse a number that is too large, before it accepts a tell.
func bounds(k kind, size uintptr) string {
	low, high := int64(0), ^uint64(0)>>(64-8*size)
	if k == kindInt {
		high /= 2
		low = -int64(high) - 1
	}
	return `,"minimum":` + strconv.FormatInt(low, 10) + `,"maximum":` + strconv.FormatUint(high, 10)
}

func nullable(keywords string) string {
	if rest, ok := strings.CutPrefix(keywords, `"type":"`); ok {
		name, rest, _ := strings.Cut(rest, `"`)
		return `"type":["` + name + `","null"]` + rest
	}
	if strings.HasPrefix(keywords, `"$ref"`) {
		return `"anyOf":[{` + keywords + `},{"type":"null"}]`
	}
	return keywords // It already allows null.
}
