package catalog_test

import (
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// Journals hold these settings for ever.
func TestTheSettingsOfFormatsThreeAndFourAreRead(t *testing.T) {
	s, _, err := state.Open(state.Memory{})
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"feeds":       `true`,
		"data format": `4`,
		"topic/t":     `{"max_age":"1h","max_bytes":"1KiB"}`,
		"endpoint/e":  `{"url":"http://localhost/","headers":{"A":"b"}}`,
		"subscription/s": `{"source":{"topic":"t"},"from":"now","filter":{"keys":["k"],"key_prefix":"k","data":{"a":[1]}},"retry_after":["2s"],` +
			`"sink":{"pull":{"lease":"1m","ordered":false}},"paused":true,"epoch":7,"start":"1970-01-01T00:00:01.5Z"}`,
	} {
		s.Apply(&entry.Setting{Name: name, Value: []byte(value)})
	}
	c, err := catalog.Of(s)
	if err != nil {
		t.Fatal(err)
	}
	sub, kept := c.Subscriptions["s"], c.Retention("t")
	since, _ := sub.Since()
	for what, ok := range map[string]bool{
		"feeds":     c.Feeds,
		"format":    c.NeedFormat(4) == nil && c.NeedFormat(5) != nil,
		"retention": kept.Millis == 3_600_000 && *kept.MaxBytes == 1024,
		"endpoint":  c.Endpoints["e"].Headers["A"] == "b",
		"cursor":    sub.Feed == "topic:t" && sub.Paused && sub.Epoch == 7 && since == 1500,
		"sink":      sub.Pull.For.Minutes() == 1 && !*sub.Pull.Ordered && sub.Ladder[0] == 2000,
		"filter":    sub.Filter.Admits("k", "", func() []byte { return []byte(`{"a":1}`) }) && !sub.Filter.Admits("k", "", func() []byte { return []byte(`{}`) }),
	} {
		if !ok {
			t.Errorf("the %s is misread", what)
		}
	}
}
