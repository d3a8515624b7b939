package catalog

import (
	"bytes"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/store/entry"
)

// A setting that was accepted and could not be read back would keep a host from starting.
func FuzzWhatIsAcceptedCanBeReadBack(f *testing.F) {
	for _, seed := range []string{
		`{"on_failure":"stop","retry_after":["1s"],"fuel":1e9,"max_rate":0.5,"indexes":["a.b"],"keep_events":"all","expire_after":null}`,
		`{"max_age":"72h","max_bytes":"1.5 GiB"}`, `{"url":"https://a.example/v1","headers":{"A":"b"}}`,
		`{"source":{"topic":"a"},"from":"2030-01-31T09:30:00Z","filter":{"keys":["a"],"data":{"a.b":[1,null]}},"sink":{"pull":{"lease":"2m"}}}`,
		`{"source":{"type":"t"},"filter":{"names":["e"]},"retry_after":[],"sink":{"actor":{"type":"t","command":"c"}}}`,
	} {
		f.Add([]byte(seed))
	}
	start := &Catalog{
		Types: map[string]*Type{}, Endpoints: map[string]Endpoint{}, Topics: map[string]Retention{}, Subscriptions: map[string]*Subscription{},
		Settings: map[string][]byte{}, Feeds: true, format: entry.DataFormat,
	}
	start, err := start.After(&entry.Deploy{Type: "t", Version: 1, Manifest: []byte(`{"type":"t","snapshot_version":"1","commands":{"c":{}},"events":{"e":{}}}`)})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if setting, err := start.Types["t"].Patch(text); err == nil {
			if after, err := start.After(setting); err == nil {
				shown, _ := json.Marshal(after.Types["t"].Settings)
				if _, err := resolve(must(choices{}.with(shown))); err != nil {
					t.Fatalf("%s is shown as %s, which is refused: %v", text, shown, err)
				}
			}
		}
		if setting, err := start.PatchTopic("a", text); err == nil {
			if after, err := start.After(setting); err == nil && (after.Retention("a").Millis <= 0 || !bytes.Equal(must(after.PatchTopic("a", text)).Value, setting.Value)) {
				t.Fatalf("%s gives %+v, or something else the second time", text, after.Retention("a"))
			}
		}
		if CheckEndpoint(text) == nil {
			must(url.Parse(must(start.After(SetEndpoint("e", text))).Endpoints["e"].URL))
		}
		if s, err := ReadDefinition(text); err == nil {
			if setting, err := start.Subscribe("s", s, 1); err == nil {
				if again := must(must(start.After(setting)).Pause("s", false)); !bytes.Equal(again.Value, setting.Value) {
					t.Fatalf("%s is stored as %s, and then as %s", text, setting.Value, again.Value)
				}
			}
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func FuzzAFetchStaysBelowItsEndpoint(f *testing.F) {
	for _, seed := range []string{"/a/b?c=../d", "/%2e%2E/a", "/%252e./", "/..;a", "?a", "/a%2F..%2F..", "@b/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, given string) {
		if _, rest, err := CheckRequest("GET " + given); err == nil {
			u, err := url.Parse("https://a.example/api" + rest)
			if err != nil || u.Host != "a.example" || !strings.HasPrefix(path.Clean(u.Path)+"/", "/api/") {
				t.Fatalf("%q leads to %v, %v", given, u, err)
			}
		}
	})
}
