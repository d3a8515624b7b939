package partition_test

import (
	"fmt"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/store/entry"
)

func TestANewSubscriptionDoesNotRebuildTheOthers(t *testing.T) {
	r, made := newRig(t), 0
	for _, e := range r.Catalog().Upgrade(4) {
		r.configure(e)
	}
	subscribe := func() {
		made++
		s, err := catalog.ReadDefinition(fmt.Appendf(nil, `{"source":{"topic":"t%d"},"sink":{"pull":{}}}`, made))
		var e *entry.Setting
		if err == nil {
			e, err = r.Catalog().Subscribe(fmt.Sprint("s", made), s, start)
		}
		if err != nil {
			t.Fatal(err)
		}
		r.configure(e)
	}
	if few, many := testing.AllocsPerRun(10, subscribe), testing.AllocsPerRun(500, subscribe); many > few+50 {
		t.Errorf("one of the first takes %v allocations, and one of the next 500 %v", few, many)
	}
}
