package schema

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

func standardReading(body []byte) (value any) {
	d := json.NewDecoder(bytes.NewReader(body))
	d.UseNumber()
	_ = d.Decode(&value) // It is valid.
	return value
}

var longNumber = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{3}|\d{500}`)

// The standard library says what is JSON, and what means the same.
func FuzzScanner(f *testing.F) {
	f.Add([]byte(`{"a":1,"b":["é",null]}`), []byte(` {"b":["\u00e9",null],"\u0061":1}`))
	f.Add([]byte(`[[1],1]`), []byte(`[[1,1]]`))
	f.Add([]byte(`[1,2]`), []byte(`[2,1]`))
	f.Add([]byte(`{"a":"b","b":"a"}`), []byte(`{"a":"a","b":"b"}`))
	f.Add([]byte(`[-0.5e+10,true]`), []byte(`[1}`))
	f.Add([]byte(`{"a":1,"\u0061":1}`), []byte(`"\ud800" x`))
	anything, _ := Compile(nil)
	f.Fuzz(func(t *testing.T, a, b []byte) {
		read := func(body []byte) (value any, fingerprint uint64, ok bool) {
			fingerprint, p := anything.Check(body)
			if p != nil {
				if p.Status != 400 || jsontext.Value(body).IsValid() && !Deeper(body, MaxDepth) && !longNumber.Match(body) {
					t.Fatalf("%q gets %d %v", body, p.Status, p)
				}
				return nil, 0, false
			} else if !json.Valid(body) || !utf8.Valid(body) || Deeper(body, MaxDepth) {
				t.Fatalf("%q is accepted", body)
			}
			value = standardReading(body)
			respelt, _ := json.MarshalIndent(value, "", "\t")
			if again, p := anything.Check(respelt); p != nil || again != fingerprint {
				t.Fatalf("%q has another fingerprint as %q: %v", body, respelt, p)
			}
			return value, fingerprint, true
		}
		valueA, printA, okA := read(a)
		valueB, printB, okB := read(b)
		if okA && okB && (printA == printB) != reflect.DeepEqual(valueA, valueB) {
			t.Fatalf("%q and %q have the fingerprints %x and %x", a, b, printA, printB)
		}
	})
}

// Each line is a body, checked after those before it have been remembered.
func FuzzRememberedShapes(f *testing.F) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		f.Add(randomSchema(r, 2), randomBody(r, 2)+"\n"+randomBody(r, 2))
	}
	f.Add(`{"minimum":0}`, "0.5\n-0.5\n-0\n0e0\n-1e-1")
	f.Add(`{"$defs":{"n":{"anyOf":[{"type":"integer","exclusiveMaximum":3},{"type":"array","items":{"$ref":"#/$defs/n"}}]}},"$ref":"#/$defs/n"}`, "[[2],[2]]\n[[2],[3]]\n[2.0]\n[2.5]")
	f.Add(order, `{"items":[{"qty":1},{"qty":1}]}`+"\n"+`{"items":[{"qty":1},{"qty":0}]}`+"\n"+`{"\u0069tems":[]}`)
	f.Fuzz(func(t *testing.T, text, bodies string) {
		if longNumber.MatchString(text) {
			return
		}
		s, err := Compile([]byte(text))
		if err != nil {
			return
		}
		for body := range strings.Lines(bodies) {
			if _, p := s.Check([]byte(body)); p == nil && s.validate([]byte(body)) != nil {
				t.Fatalf("%s is taken to fit %s, which the validator denies", body, text)
			}
		}
	})
}
