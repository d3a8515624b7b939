package sinks

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join(Root, path))
	Check(t, err)
	return string(text)
}

func blocks(page, language string) (texts []string) {
	for _, found := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		texts = append(texts, found[1])
	}
	return texts
}

func TestTheManualsSinksWork(t *testing.T) {
	Parallel(t)
	page := read(t, "docs/sinks.md")
	d, r, b, h := newDatabase(t, blocks(page, "sql")[0]), newReceiver(t), newBus(t), startWithPort(t, order)
	verifier, err := standardwebhooks.NewWebhook(regexp.MustCompile(`whsec_[\w=]+`).FindString(page))
	Check(t, err)
	r.decides(func(body []byte, header http.Header) int {
		if verifier.Verify(body, header) != nil {
			return http.StatusUnauthorized
		}
		return http.StatusOK
	})
	local := strings.NewReplacer("https://shop.example", r.URL, "postgres://shop:PASSWORD@db.example/shop", d.url(), "nats://bus.example:4222", b.ClientURL(), "TOKEN", secret)
	for i, body := range blocks(local.Replace(page), "json") {
		Check(t, Unless(strings.Count(body, "://") == strings.Count(body, "127.0.0.1"), "this has a URL that the test does not serve: %s", body))
		h.Do(t, "PUT", fmt.Sprint("/v1/subscriptions/s", i), body).Is(201)
	}
	own := dial(t, portOf(h), h.Token).listen("orders.paid.*")

	events := []any{
		Object{"customer": "O'Neil", "items": []Object{{"sku": "tea", "qty": 2, "price_cents": 250}}},
		Object{"payment_id": "p", "amount_cents": 500}, Object{"tracking": "t"},
	}
	for i, command := range []string{"create", "pay", "ship"} {
		h.TypeOf(t, order).Actor("eu.7").Ask(command, ToJSON(events[i])).Is(200)
	}
	r.gets("eu.7", events...)
	d.gets("select type, key, seq, name from order_events order by position", "(order,eu.7,1,created) (order,eu.7,2,paid) (order,eu.7,3,shipped)")
	d.gets("select orders.*, cents from orders, takings", "(eu.7,O'Neil,shipped,500)")
	hears(t, own, "orders.paid.eu%2E7", events[1])
	b.stores("orders.eu%2E7", events...)
}

func visit(url, token string) (*nats.Msg, error) {
	conn, err := nats.Connect(url, nats.Token(token))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	request := nats.NewMsg("ask.counter.add.visits")
	request.Header.Set("Idempotency-Key", "visit-1")
	request.Data = []byte(`{"by":2}`)
	return conn.RequestMsg(request, 35*time.Second)
}

func theManualsClientWorks(t *testing.T, h *Host, _ client) {
	unindented := strings.NewReplacer("\t", "").Replace
	Mentions(t, unindented(read(t, "e2e/sinks/manual_test.go")), unindented(blocks(read(t, "docs/nats.md"), "go")[0]))
	var m *nats.Msg
	Eventually(t, func() (err error) { // It waits only 2 s to connect.
		m, err = visit(portOf(h), h.Token)
		return err
	})
	reply{m, t}.is(`{"value":2}`)
}
