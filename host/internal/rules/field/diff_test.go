package field_test

import (
	"fmt"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/field"
)

func TestOnlyADifferenceInMeaningIsOne(t *testing.T) {
	for _, c := range [][3]string{
		{`{"a":1.0,"b":["\u00e4"]}`, `{ "b":["ä"], "a":1 }`, `[]`},
		{`{"a":[1,2],"gone":null}`, `{"a":[1,"2",3]}`, `[{a.1 2 "2"} {a.2 null 3} {gone null null}]`},
		{`9007199254740993`, `9007199254740992`, `[{ 9007199254740993 9007199254740992}]`},
		{`[1,2,3,4]`, `[5,6,7,8]`, `[{0 1 5} {1 2 6} {2 3 7}]`},
		{`{}`, `[]`, `[{ {} []}]`},
	} {
		if got := fmt.Sprint(field.Diff([]byte(c[0]), []byte(c[1]), 3)); got != c[2] {
			t.Errorf("%s to %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
