package catalog_test

import (
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

func object(properties string, required string) string {
	return `{"type":"object","properties":{` + properties + `},"required":[` + required + `],"additionalProperties":false}`
}

func TestTheHostChoosesHowAStoredEventIsRead(t *testing.T) {
	line := object(`"sku":{"type":"string"}`, `"sku"`)
	paid := object(`"cents":{"type":"integer"},"lines":{"type":"array","items":`+line+`},"required":{"type":"boolean"}`, `"cents"`)
	m, err := catalog.ReadManifest([]byte(`{"type":"t","commands":{"c":{}},"events":{"paid":{"schema":` + paid + `},"any":{}},"upcasters":[
		{"event":"paid","as":"paid@1","schema":` + object(`"euros":{"type":"number"}`, `"euros"`) + `},
		{"event":"paid","as":"paid@2","schema":` + object(`"cents":{"type":"integer"},"vat":{"type":"integer"}`, `"cents","vat"`) + `},
		{"event":"settled","as":"settled@1","schema":{"oneOf":[` + line + `,` + object(`"id":{"type":"string"}`, `"id"`) + `]}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	deep := strings.Repeat("[", 1023) + strings.Repeat("]", 1023)
	long := strings.Repeat("7", 1001)
	for _, c := range []struct{ name, data, op, misfit string }{
		{"paid", `{"cents":1}`, "paid", ""},
		{"paid", `{"euros":1.5}`, "paid@1", ""},
		{"paid", `{"cents":1,"vat":2}`, "paid@2", ""},
		{"paid", `{"cents":1,"dropped":2}`, "paid", ""},
		{"paid", `{"euros":1,"dropped":2}`, "paid@1", ""},
		{"paid", `{"euros":1,"dropped":` + deep + `}`, "paid@1", ""},
		{"paid", `{"cents":` + deep + `}`, "paid", "cents"},
		{"paid", `{"euros":` + long + `}`, "paid@1", ""},
		{"paid", `{"cents":-` + long + `.000,"vat":1e99999999999999999999}`, "paid@2", ""},
		{"paid", `{"cents":` + long + `.5}`, "paid", "cents"},
		{"paid", `{"cents":1e-2000}`, "paid", "cents"},
		{"paid", `{"cents":0e-2000,"vat":` + long + `0e-1}`, "paid@2", ""},
		{"paid", `{}`, "paid", ""},
		{"paid", `{"cents":"1"}`, "paid", "cents"},
		{"paid", `{"pence":1}`, "paid", "'pence'"},
		{"paid", `{"cents":1,"required":1}`, "paid", "required"},
		{"paid", `{"cents":1,"lines":[{"code":"a"}]}`, "paid", "lines.0"},
		{"settled", `{}`, "settled@1", ""},
		{"any", `[1]`, "any", ""},
		{"gone", `{}`, "gone", "no event"},
	} {
		op, misfit := m.Read(c.name, []byte(c.data))
		if op != c.op || m.Op(c.name, []byte(c.data)) != op || (misfit == "") != (c.misfit == "") || !strings.Contains(misfit, c.misfit) {
			t.Errorf("%s %s: got %q and %q, want %q and %q", c.name, c.data, op, misfit, c.op, c.misfit)
		}
	}
}

func TestADeployFindsAFieldThatIsRenamedToAnOptionalOne(t *testing.T) {
	manifest := func(fields ...string) *catalog.Manifest {
		m, err := catalog.ReadManifest([]byte(`{"type":"t","commands":{"c":{}},"events":{"e":{"schema":` + object(`"`+strings.Join(fields, `":{},"`)+`":{}`, "") + `}}}`))
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	earlier, stored := manifest("note", "tag"), []byte(`{"note":1}`)
	if misfit := manifest("remark", "tag").Vetter(earlier)("e", stored); !strings.Contains(misfit, "'remark'") {
		t.Errorf("a rename gives %q", misfit)
	}
	for _, fields := range [][]string{{"tag"}, {"note", "tag", "more"}} {
		if misfit := manifest(fields...).Vetter(earlier)("e", stored); misfit != "" {
			t.Errorf("%q gives %q", fields, misfit)
		}
	}
}

func TestASnapshotOfFormatTwoIsLoadedButNotTrustedToStandForEvents(t *testing.T) {
	s, _, _ := state.Open(state.Memory{})
	s.Apply(&entry.Deploy{Type: "t", Version: 1, Manifest: []byte(`{"type":"t","snapshot_version":"2","snapshot_migrations":["1"]}`)})
	c, err := catalog.Of(s)
	if err != nil {
		t.Fatal(err)
	}
	for version, want := range map[string]string{"2": "", "1": "1"} {
		unproved := xxhash.Sum64String("declared " + version)
		if migration, ok := c.Types["t"].Loads(unproved); !ok || migration != want || unproved == c.Types["t"].SnapshotFormat {
			t.Errorf("version %s: got %q and %v", version, migration, ok)
		}
	}
	if _, err := catalog.ReadManifest([]byte(`{"type":"t","commands":{"c":{}},"snapshot_migrations":["1"]}`)); err == nil {
		t.Error("a migration with no snapshot version is taken")
	}
}
