package schema

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const order = `{"type":"object","additionalProperties":false,"required":["items"],"properties":{
	"note":{"type":["string","null"]},
	"items":{"type":"array","items":{"type":"object","required":["qty"],"properties":{"qty":{"type":"integer","minimum":1,"maximum":9}}}}}}`

func compile(t *testing.T, text string) *Schema {
	t.Helper()
	s, err := Compile([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestARefusalNamesItsCause(t *testing.T) {
	s := compile(t, order)
	for body, want := range map[string]string{
		`{}`:                                   "missing property 'items'",
		`{"items":[],"colour":1}`:              "'colour'",
		`{"items":[{"qty":1},{"qty":"2"}]}`:    "items.1.qty: got string, want integer",
		`{"items":[{"qty":10}]}`:               "items.0.qty: above the maximum, 9",
		`{"items":[],"items":[]}`:              "duplicate",
		`{"items":[]} {}`:                      "one JSON value",
		`{"items":[],}`:                        "invalid character",
		`{"items":[`:                           "unexpected EOF",
		"{\"items\":[],\"note\":\"\xff\"}":     "invalid UTF-8",
		`{"items":[],"note":"\ud800"}`:         "surrogate",
		"\xff\xfe{\x00}\x00":                   "UTF-16",
		`{"items":[{"qty":1e999999999999}]}`:   "more than 1000 digits",
		strings.Repeat("[", MaxDepth+1):        "nested more than 256",
		strings.Repeat(`{"a":`, 1<<17) + "1 }": "nested more than 256",
	} {
		if _, p := s.Check([]byte(body)); p == nil || p.Status != 400 || !strings.Contains(p.Detail, want) {
			t.Errorf("%.40q: got %v, want %q", body, p, want)
		}
	}
	if _, p := compile(t, "").Check([]byte(strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth))); p != nil {
		t.Errorf("at the limit of nesting: %v", p)
	}
}

func TestOnlyMeaningChangesAFingerprint(t *testing.T) {
	s, groups := compile(t, ""), map[uint64]int{}
	for group, spellings := range [][]string{
		{`{"a":1,"b":["é",null]}`, "{ \"b\" : [\"\\u00e9\", null],\r\n\"\\u0061\":1 }"},
		{`{"a":1,"b":[null,"é"]}`}, {`{"b":1,"a":["é",null]}`}, {`{"a":"1","b":["é",null]}`},
		{`{"a":1,"b":2}`}, {`{"a":2,"b":1}`}, {`{"a":{"b":1}}`}, {`{"b":{"a":1}}`},
		{`[1]`}, {`[1,1]`}, {`[[1],1]`}, {`[[1,1]]`}, {`[]`}, {`{}`}, {`9007199254740992`}, {`9007199254740993`},
	} {
		first, _ := s.Check([]byte(spellings[0]))
		if other, taken := groups[first]; taken {
			t.Errorf("%s has the fingerprint of group %d", spellings[0], other)
		}
		groups[first] = group
		for _, body := range spellings {
			if got, p := s.Check([]byte(body)); p != nil || got != first {
				t.Errorf("%s differs from %s: %v", body, spellings[0], p)
			}
		}
	}
}

func pick(r *rand.Rand, among ...string) string { return among[r.IntN(len(among))] }

func randomSchema(r *rand.Rand, depth int) string {
	bound := func() string {
		return pick(r, "-2", "-1", "0", "1", "2", "9223372036854775807", "-9223372036854775808", "1e1", "18446744073709551615")
	}
	if depth == 0 || r.IntN(4) == 0 {
		return pick(r, `true`, `{"type":"string"}`, `{"type":["boolean","null"]}`, `{"type":"integer"}`, `{"enum":["a",1]}`, `{"maxLength":1}`,
			`{"type":"integer","minimum":`+bound()+`,"maximum":`+bound()+`}`, `{"exclusiveMinimum":`+bound()+`}`, `{"maximum":`+bound()+`}`)
	}
	a, b := randomSchema(r, depth-1), randomSchema(r, depth-1)
	return pick(r, `{"items":`+a+`}`, `{"items":`+a+`,"maxItems":1}`, `{"oneOf":[`+a+`,`+b+`]}`, `{"required":["a"],"additionalProperties":`+a+`}`,
		`{"properties":{"a":`+a+`,"b":`+b+`},"additionalProperties":false}`)
}

func randomBody(r *rand.Rand, depth int) string {
	if depth == 0 || r.IntN(3) == 0 {
		return pick(r, `"a"`, `"bb"`, `true`, `false`, `null`, `[]`, `{}`, `-3`, `-2`, `-1.5`, `-1`, `-0.5`, `-0`, `0`, `0.5`, `1`, `1.0`, `1.5`, `2`, `2.5`,
			`11`, `1e0`, `15e-1`, `9223372036854775807`, `9223372036854775807.5`, `9223372036854775808`, `18446744073709551616`)
	}
	a, b := randomBody(r, depth-1), randomBody(r, depth-1)
	return pick(r, `[`+a+`]`, `[`+a+`,`+b+`]`, `[`+a+`,`+a+`,`+b+`]`, `{"a":`+a+`}`, `{"b":`+a+`}`, `{"a":`+a+`,"b":`+b+`}`, `{"a":`+a+`,"c":`+b+`}`)
}

func TestARememberedVerdictIsTheValidators(t *testing.T) {
	remembered := 0
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		text := randomSchema(r, 2)
		s := compile(t, text)
		for range 300 {
			body := []byte(randomBody(r, 2))
			if _, p := s.Check(body); (p == nil) != (s.validate(body) == nil) {
				t.Fatalf("seed %d: %s against %s gives %v, which the validator does not", seed, body, text, p)
			}
		}
		remembered += len(*s.fitting.Load())
	}
	if remembered < 1000 {
		t.Errorf("only %d verdicts were remembered, so this proves little", remembered)
	}
}

func TestASchemaCannotReadFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(path, []byte("true"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Compile(fmt.Appendf(nil, `{"$ref":%q}`, "file://"+filepath.ToSlash(path))); err == nil {
		t.Error("it compiled")
	}
}

// An older draft lets keywords that it does not know hold anything.
func TestOddSchemasAreJudgedByTheValidatorAlone(t *testing.T) {
	s := compile(t, `{"$schema":"http://json-schema.org/draft-07/schema#","$defs":{"x":{"$ref":1}},"type":"string","format":"ipv4"}`)
	if _, p := s.Check([]byte(`"127.0.0.1"`)); p != nil {
		t.Errorf("an address gets %v", p)
	}
	if _, p := s.Check([]byte(`"text"`)); p == nil {
		t.Error("other text of the same shape fits")
	}
}
