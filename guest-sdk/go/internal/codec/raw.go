package codec

// Raw is any JSON value, kept as its text less the white space. Empty encodes as null.
type Raw string

// MarshalJSON lets encoding/json treat r as this package does.
func (r Raw) MarshalJSON() ([]byte, error) { return Marshal(r) }

// UnmarshalJSON lets encoding/json treat r as this package does.
func (r *Raw) UnmarshalJSON(data []byte) error { return Unmarshal(data, r) }

// Decode fills the value that pointer points to, ignoring unknown fields.
func (r Raw) Decode(pointer any) error {
	if r == "" {
		r = "null"
	}
	return Unmarshal(bytesOf(string(r)), pointer)
}

// appendCompact appends valid JSON without its white space.
func appendCompact(b, valid []byte) []byte {
	inString := false
	for i := 0; i < len(valid); i++ {
		c := valid[i]
		switch {
		case c == '\\':
			i++
			b = append(b, c, valid[i])
			continue
		case c == '"':
			inString = !inString
		case c <= ' ' && !inString:
			continue
		}
		b = append(b, c)
	}
	return b
}
