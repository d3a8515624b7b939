package codec

// Fit says how a stored event's fields match a type's, by the host's rules. The worst of its objects counts.
type Fit uint8

const (
	// Exact has no field unknown, and none missing that is always written.
	Exact Fit = iota
	// Loose has unknown or missing fields.
	Loose
	// Renamed has both in one object.
	Renamed
)

// Fit takes a value as it is decoded into an any. Whether its types are right is for the decoder to say.
func (p *Plan) Fit(value any) (worst Fit) {
	object, _ := value.(map[string]any)
	switch p.enc {
	case kindPointer:
		return p.elem.Fit(value)
	case kindSlice, kindArray:
		list, _ := value.([]any)
		for _, element := range list {
			worst = max(worst, p.elem.Fit(element))
		}
	case kindMap:
		for _, element := range object {
			worst = max(worst, p.elem.Fit(element))
		}
	case kindStruct:
		var missing, unknown Fit
		for name, inner := range object {
			if at := p.fieldIndex(name); at >= 0 {
				worst = max(worst, p.fields[at].plan.Fit(inner))
			} else {
				unknown = Loose
			}
		}
		for i := range p.fields {
			if _, ok := object[p.fields[i].name]; !ok && object != nil && p.fields[i].alwaysWritten() {
				missing = Loose
			}
		}
		return max(worst, missing+unknown)
	}
	return worst
}
