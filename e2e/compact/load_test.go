package compact

import (
	"fmt"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// load adds to counters until it is ended, and knows what each must hold.
type load struct {
	name   string
	totals [4]int
	end    func()
}

func startLoad(t *testing.T, hosts ...*Host) *load {
	l, ended := &load{name: Unique("load")}, make(chan struct{})
	var callers sync.WaitGroup
	for i := range l.totals {
		callers.Go(func() {
			for try, settled := 0, true; t.Context().Err() == nil; try++ {
				select {
				case <-ended:
					if settled {
						return
					}
				default:
				}
				time.Sleep(40 * time.Millisecond)
				r := hosts[try%len(hosts)].Try("POST", l.path(i)+"/add", `{"by":1}`, Key(fmt.Sprint(l.totals[i])))
				if settled = !Unsettled(r.Status); !settled {
					continue
				}
				if l.totals[i]++; !SameJSON(r.Body, Value(l.totals[i])) {
					t.Errorf("%s\nwant %d", r, l.totals[i])
					return
				}
			}
		})
	}
	l.end = sync.OnceFunc(func() {
		close(ended)
		callers.Wait()
	})
	t.Cleanup(l.end)
	return l
}

func (l *load) path(i int) string { return fmt.Sprintf("/v1/actors/counter/%s-%d", l.name, i) }

func (l *load) isWhole(t *testing.T, h *Host) {
	t.Helper()
	l.end()
	for i, total := range l.totals {
		h.Insist(t, "POST", l.path(i)+"/add", `{"by":0}`).Replies(Value(total))
	}
}
