package codec

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

type embedded struct {
	Inner    int16  `json:"inner"`
	Shadowed string `json:"s"`
}

// everything tags each field, so that encoding/json names them as this package does.
type everything struct {
	embedded
	S      string                `json:"s"`
	B      bool                  `json:"b"`
	I8     int8                  `json:"i8"`
	I32    int32                 `json:"i32"`
	I64    int64                 `json:"i64"`
	U16    uint16                `json:"u16"`
	U64    uint64                `json:"a_key_of_more_than_sixteen_bytes"`
	F32    float32               `json:"f32"`
	F64    float64               `json:"thirteen_long"`
	Bytes  []byte                `json:"bytes"`
	Array  [2]uint8              `json:"array"`
	List   []string              `json:"list"`
	Map    map[string]*int       `json:"map"`
	ByInt  map[int32][]bool      `json:"by_int"`
	ByText map[netip.Addr]string `json:"by_text"`
	Time   time.Time             `json:"time"`
	Addr   netip.Addr            `json:"addr"`
	Quoted int64                 `json:"quoted,string"`
	Empty  string                `json:"empty,omitempty"`
	Zero   time.Time             `json:"zero,omitzero"`
	Next   *everything           `json:"next"`
	Kids   []everything          `json:"kids"`
}

func randomString(r *rand.Rand) string {
	pieces := []string{"a", "plain text", `"`, `\`, "/", "\n", "\x00", "\x7f", " ", "é", "😀", "\u2028", "<"}
	var s string
	for range r.IntN(6) {
		s += pieces[r.IntN(len(pieces))]
	}
	return s
}

// fill makes no nil slices or maps, which the two packages write differently.
func fill(r *rand.Rand, v reflect.Value, depth int) {
	switch p := v.Addr(); v.Type() {
	case reflect.TypeFor[time.Time]():
		if r.IntN(2) == 0 {
			p.Elem().Set(reflect.ValueOf(time.Unix(r.Int64N(1<<32), r.Int64N(1e9)).UTC()))
		}
		return
	case reflect.TypeFor[netip.Addr]():
		v.Set(reflect.ValueOf(netip.AddrFrom4([4]byte{10, 0, 0, byte(r.Uint32())})))
		return
	}
	count := r.IntN(4) / (depth/2 + 1)
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case reflect.String:
		v.SetString(randomString(r))
	case reflect.Float32, reflect.Float64:
		v.SetFloat(r.NormFloat64() * math.Pow(10, float64(r.IntN(60)-30)))
	case reflect.Pointer:
		if count > 1 {
			v.Set(reflect.New(v.Type().Elem()))
			fill(r, v.Elem(), depth+1)
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), count, count))
		}
		for i := range v.Len() {
			fill(r, v.Index(i), depth+2)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range count {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(r, key, depth)
			fill(r, value, depth)
			v.SetMapIndex(key, value)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Name != "Shadowed" {
				fill(r, v.Field(i), depth)
			}
		}
	default:
		if v.CanInt() {
			v.SetInt(int64(r.Uint64()) >> r.IntN(64))
		} else {
			v.SetUint(r.Uint64() >> r.IntN(64))
		}
	}
}

func sample(seed uint64) (v everything) {
	fill(rand.New(rand.NewPCG(seed, 0)), reflect.ValueOf(&v).Elem(), 0)
	return v
}

func compileSchema(t *testing.T, schema Raw) *jsonschema.Schema {
	t.Helper()
	c := jsonschema.NewCompiler()
	if err := c.AddResource("mem:schema", must(jsonschema.UnmarshalJSON(strings.NewReader(string(schema))))); err != nil {
		t.Fatal(err)
	}
	return c.MustCompile("mem:schema")
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	schema := compileSchema(t, must(PlanOf(reflect.TypeFor[everything]())).Schema(Strict))
	for seed := range uint64(300) {
		want := sample(seed)
		ours := must(Marshal(want))
		var got everything
		if err := json.Unmarshal(ours, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: encoding/json misreads %s: %v", seed, ours, err)
		}
		generic := must(jsonschema.UnmarshalJSON(bytes.NewReader(ours)))
		if err := schema.Validate(generic); err != nil {
			t.Fatalf("seed %d: %s does not fit its own schema: %v", seed, ours, err)
		}
		// The last has its keys in another order, and white space.
		for _, data := range [][]byte{ours, must(json.Marshal(want)), must(json.MarshalIndent(generic, " ", "\t"))} {
			got, err := decode[everything](string(data), Strict)
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d: misread %s: %v", seed, data, err)
			}
		}
	}
}

func TestDamagedInputIsJudgedAsEncodingJSONJudgesIt(t *testing.T) {
	const alphabet = `{}[]",:\ue-+.019 tfn` + "\x00"
	for seed := range uint64(150) {
		r, whole := rand.New(rand.NewPCG(seed, 1)), must(Marshal(sample(seed)))
		for range 40 {
			data, at := bytes.Clone(whole), r.IntN(len(whole))
			switch r.IntN(4) {
			case 0:
				data = data[:at]
			case 1:
				data = append(data[:at], data[at+1:]...)
			default:
				data[at] = alphabet[r.IntN(len(alphabet))]
			}
			if utf8.Valid(data) {
				checkSyntax(t, data)
			}
		}
	}
}

func FuzzSyntax(f *testing.F) {
	for _, seed := range []string{``, `{"s":"\ud83d\ude00\ud83d"}`, `{"list":["a",]}`, `{"b":true,}`, `[1 2]`, `-`, `01`, `1e`, `{"map":{"a":null}} x`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) < maxDepth {
			checkSyntax(t, data)
		}
	})
}

func checkSyntax(t *testing.T, data []byte) {
	t.Helper()
	valid := json.Valid(data)
	if _, err := decode[Raw](string(data), Strict); (err == nil) != valid {
		t.Fatalf("%q: valid is %v, but got %v", data, valid, err)
	}
	_, typedErr := decode[everything](string(data), Lenient)
	_, anyErr := decode[any](string(data), Lenient)
	if !valid && (typedErr == nil || anyErr == nil) {
		t.Fatalf("%q is malformed, but got %v and %v", data, typedErr, anyErr)
	}
}
