package codec

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unsafe"
)

// decode then spoils the input, as the host's next operation would.
func decode[T any](text string, mode Mode) (v T, err error) {
	data := []byte(text)
	err = new(Decoder).Decode(data, must(PlanOf(reflect.TypeFor[T]())), unsafe.Pointer(&v), mode)
	clear(data)
	return v, err
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one that says %s", err, text)
	}
}

func TestIntegersAreThoseOfJSONSchema(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "-0": 0, "-0.0": 0, "0e999999999999": 0, "1.0": 1, "1e2": 100, "1.5E+1": 15, "1200e-2": 12, "0.001e3": 1,
		"9223372036854775807": math.MaxInt64, "9223372036854775807.000": math.MaxInt64,
		"-9223372036854775808": math.MinInt64, "-9.223372036854775808e18": math.MinInt64,
	} {
		if got, err := decode[int64](text, Strict); got != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", text, got, err, want)
		}
	}
	for text, problem := range map[string]string{
		"9223372036854775808": "overflows int64", "-9223372036854775809": "overflows", "1e19": "overflows",
		"18446744073709551617": "overflows", "1e999999999999": "overflows",
		"1.5": "want an integer", "1e-999999999999": "want an integer", "9007199254740993.1": "want an integer",
		`"1"`: "got a string", "null": "got null",
	} {
		_, err := decode[int64](text, Strict)
		wantError(t, err, problem)
	}
	_, err := decode[uint64]("-1", Strict)
	wantError(t, err, "overflows uint64")
	_, err = decode[int8]("128", Strict)
	wantError(t, err, "overflows int8")
}

type line struct {
	SKU  string
	Qty  int64
	Note string `json:",omitempty"`
	Gift *bool
}

func TestModes(t *testing.T) {
	for _, tc := range []struct{ text, strict, open, lenient string }{
		{text: `[{"sku":"a","qty":1}]`},
		{text: `[{"gift":null,"qty":1,"s\u006bu":"a"}]`},
		{`[{"sku":"a"}]`, `field "[0].qty": is missing`, "is missing", ""},
		{`[{"qty":1,"qty":1}]`, `field "[0].sku": is missing`, "is missing", ""},
		{`[{"sku":"a","more":[{}],"qty":1}]`, `field "[0].more": is unknown`, "", ""},
		{`[{"sku":null,"qty":1}]`, "want a string, got null", "got null", ""},
		{`[{"sku":"a","qty":1},{"sku":1}]`, `field "[1].sku": want a string, got a number`, "[1].sku", "[1].sku"},
	} {
		for mode, want := range map[Mode]string{Strict: tc.strict, Open: tc.open, Lenient: tc.lenient} {
			if _, err := decode[[]line](tc.text, mode); want != "" {
				wantError(t, err, want)
			} else if err != nil {
				t.Errorf("%s in mode %d: %v", tc.text, mode, err)
			}
		}
	}
}

func TestAMissingFieldIsFoundAmongMany(t *testing.T) {
	var fields []reflect.StructField
	body := map[string]int{}
	for i := range 200 {
		fields = append(fields, reflect.StructField{Name: "F" + strconv.Itoa(i), Type: reflect.TypeFor[int]()})
		body["f"+strconv.Itoa(i)] = i
	}
	delete(body, "f150")
	wide := reflect.StructOf(fields)
	err := new(Decoder).Decode(must(Marshal(body)), must(PlanOf(wide)), reflect.New(wide).UnsafePointer(), Strict)
	wantError(t, err, `"f150": is missing`)
}

func TestEncoding(t *testing.T) {
	yes := true
	for want, v := range map[string]any{
		`{"a":[],"b":{},"c":"","d":null,"e":null}`: struct {
			A []int
			B map[string]int
			C []byte
			D any
			E Raw
		}{},
		`{"a":1,"b":2,"c":3}`:            map[string]int{"c": 3, "a": 1, "b": 2},
		`{"sku":"","qty":0,"gift":true}`: &line{Gift: &yes},
		`{"only":true}`:                  struct{ Only *bool }{&yes},
		"\"a\uFFFDb\"":                   "a\xffb",
		`[{"a b":"c \" d"},1.0]`:         Raw("[ {\"a b\" :\n\"c \\\" d\"}, 1.0 ] "),
		`[[1,2]]`:                        []json.RawMessage{[]byte("[1, 2]")},
		`[9999,10000,-1,1e+21,0.000001]`: []any{9999, 10000, -1, 1e21, 1e-6},
	} {
		if got, err := Marshal(v); string(got) != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestValuesWithoutJSONAreErrors(t *testing.T) {
	type ring struct{ Next *ring }
	r := &ring{}
	r.Next = r
	for problem, v := range map[string]any{
		`field "a[1]": JSON has no NaN`: map[string][]float64{"a": {1, math.NaN()}},
		"cyclic":                        r,
		"ends early":                    Raw(`{"a":`),
		"UTF-8":                         Raw("\"\xff\""),
		".C: chan int has no JSON form": struct{ C chan int }{},
		"use keys":                      map[bool]int{},
		"two fields":                    struct{ ID, Id int }{},
		"embedded pointer":              struct{ *line }{},
	} {
		_, err := Marshal(v)
		wantError(t, err, problem)
	}
}

func TestInterfacesKeepAll64Bits(t *testing.T) {
	got, err := decode[any](`{"n":[9007199254740993,18446744073709551615,0.5,null,true,"\ud83d\ude00\ud83d"]}`, Strict)
	want := map[string]any{"n": []any{int64(9007199254740993), uint64(math.MaxUint64), 0.5, nil, true, "😀\uFFFD"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestOnlyRawValuesMayBeAnyDepth(t *testing.T) {
	deep := strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)
	if got, err := decode[Raw](deep, Strict); err != nil || string(got) != deep {
		t.Errorf("a deep raw value changed: %v", err)
	}
	_, err := decode[any](deep, Strict)
	wantError(t, err, "nested too deeply")
}

func TestSnakeCase(t *testing.T) {
	for name, want := range map[string]string{
		"Pay": "pay", "SKU": "sku", "PaymentID": "payment_id", "HTTPServer": "http_server",
		"OrderIDs": "order_ids", "IDsSeen": "ids_seen", "Line2Total": "line2_total", "topUp": "top_up", "A_B": "a_b",
	} {
		if got := snakeCase(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestSchemasAreLean(t *testing.T) {
	type tree struct{ Kids []*tree }
	for typ, want := range map[reflect.Type]Raw{
		reflect.TypeFor[line](): `{"type":"object","properties":{"sku":{"type":"string"},"qty":{"type":"integer","minimum":-9223372036854775808,"maximum":9223372036854775807},` +
			`"note":{"type":"string"},"gift":{"type":["boolean","null"]}},"required":["sku","qty"],"additionalProperties":false}`,
		reflect.TypeFor[tree](): `{"$ref":"#/$defs/t0","$defs":{"t0":{"type":"object","properties":{"kids":{"type":"array",` +
			`"items":{"anyOf":[{"$ref":"#/$defs/t0"},{"type":"null"}]}}},"required":["kids"],"additionalProperties":false}}}`,
		reflect.TypeFor[int8]():   `{"type":"integer","minimum":-128,"maximum":127}`,
		reflect.TypeFor[uint64](): `{"type":"integer","minimum":0,"maximum":18446744073709551615}`,
		reflect.TypeFor[*Raw]():   `{}`,
	} {
		if got := must(PlanOf(typ)).Schema(Strict); got != want {
			t.Errorf("%s:\n got %s\nwant %s", typ, got, want)
		}
	}
}
