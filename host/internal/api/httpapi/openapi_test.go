package httpapi

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/api/openapi"
)

type describedParameter struct {
	Ref  string `json:"$ref"`
	Name string `json:"name"`
	In   string `json:"in"`
}

func TestTheOpenAPIDocumentAndTheRoutesAgree(t *testing.T) {
	var document struct {
		Paths map[string]map[string]struct {
			Parameters []describedParameter  `json:"parameters"`
			Security   []map[string][]string `json:"security"`
		} `json:"paths"`
		Components struct {
			Parameters map[string]describedParameter `json:"parameters"`
		} `json:"components"`
	}
	if err := json.Unmarshal(openapi.Document(), &document); err != nil {
		t.Fatal(err)
	}
	for _, r := range routes {
		name, method := r.method+" "+r.pattern, strings.ToLower(r.method)
		operation, described := document.Paths[r.pattern][method]
		if delete(document.Paths[r.pattern], method); !described {
			if !strings.HasPrefix(r.pattern, "/console/") {
				t.Errorf("%s is not described; add it to host/internal/api/openapi/spec", name)
			}
			continue
		}
		got := map[string][]string{}
		for _, p := range operation.Parameters {
			if p.Ref != "" {
				p = document.Components.Parameters[strings.TrimPrefix(p.Ref, "#/components/parameters/")]
			}
			got[p.In] = append(got[p.In], p.Name)
		}
		if slices.ContainsFunc(operation.Security, func(way map[string][]string) bool { return way["accessToken"] != nil }) {
			got["query"] = append(got["query"], tokenParameter)
		}
		want := map[string][]string{"query": strings.Fields(r.parameters), "path": nil}
		if r.parameters == "*" { // Only its handler knows, so e2e/openapi asks that.
			delete(want, "query")
		}
		for _, found := range regexp.MustCompile(`\{(\w+)\}`).FindAllStringSubmatch(r.pattern, -1) {
			want["path"] = append(want["path"], found[1])
		}
		for in := range want {
			if slices.Sort(got[in]); !slices.Equal(got[in], slices.Sorted(slices.Values(want[in]))) {
				t.Errorf("%s takes %q in its %s, and is described with %q", name, want[in], in, got[in])
			}
		}
		if open := operation.Security != nil && len(operation.Security) == 0; open != r.who.open {
			t.Errorf("%s needs no token: %v, and is described otherwise", name, r.who.open)
		}
	}
	for path, left := range document.Paths {
		if len(left) > 0 {
			t.Errorf("%s is described with %q, and has no such route", path, slices.Sorted(maps.Keys(left)))
		}
	}
}
