package schema

import (
	"fmt"
	"strings"
	"testing"
)

func TestARecursiveUnionIsCheckedInOnePass(t *testing.T) {
	node := func(op string) string {
		return `{"type":"object","properties":{"op":{"const":"` + op + `"},"of":{"$ref":"#"}},"required":["op","of"]}`
	}
	s, err := Compile([]byte(`{"oneOf":[{"type":"integer"},` + node("not") + `,` + node("minus") + `,` + node("abs") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	tree := func(leaf string) []byte {
		return []byte(strings.Repeat(`{"op":"minus","of":{"op":"abs","of":`, 100) + leaf + strings.Repeat("}", 200))
	}
	if _, p := s.Check(tree("1")); p != nil {
		t.Errorf("a tree that fits: %v", p)
	}
	if _, p := s.Check(tree(`"one"`)); p == nil || p.Code != "invalid_body" || strings.Contains(p.Detail, "too long") {
		t.Errorf("a tree that does not: %v", p)
	}
}

func TestASchemaThatWouldTakeForEverIsCutShort(t *testing.T) {
	defs := `"d60":{"type":"integer"}`
	for i := range 60 {
		defs += fmt.Sprintf(`,"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	}
	for _, extra := range []string{"", `"unevaluatedProperties":false,`} {
		s, err := Compile([]byte(`{` + extra + `"$ref":"#/$defs/d0","$defs":{` + defs + `}}`))
		if err != nil {
			t.Fatal(err)
		}
		if _, p := s.Check([]byte("1")); p == nil || !strings.Contains(p.Detail, "too long") {
			t.Errorf("with %q: %v", extra, p)
		}
	}
}
