package catalog

import "testing"

func TestAPauseKeepsTheRestOfASource(t *testing.T) {
	c := &Catalog{Sources: map[string][]byte{"s": []byte(`{"kafka":{"topic":"t"},"starts":{"t":9007199254740993}}`)}}
	for _, step := range []struct {
		pause  SourcePause
		stored string
	}{
		{SourcePause{true, ByRestore}, `{"kafka":{"topic":"t"},"paused":true,"paused_by":"restore","starts":{"t":9007199254740993}}`},
		{SourcePause{Paused: true}, `{"kafka":{"topic":"t"},"paused":true,"starts":{"t":9007199254740993}}`},
		{SourcePause{}, `{"kafka":{"topic":"t"},"starts":{"t":9007199254740993}}`},
	} {
		s, err := c.PauseSource("s", step.pause)
		if err != nil || string(s.Value) != step.stored || PauseOfSource(s.Value) != step.pause {
			t.Fatalf("got %+v, %v; want %s", s, err, step.stored)
		}
		c.Sources["s"] = s.Value
	}
	if _, err := c.PauseSource("other", SourcePause{}); err == nil {
		t.Error("a source that does not exist was resumed")
	}
}
