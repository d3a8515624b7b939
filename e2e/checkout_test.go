package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func basket(customer string) string {
	return ToJSON(Object{"customer": customer, "items": []Object{{"sku": "tea", "qty": 2, "price_cents": 250}}})
}

func stock(n int) string   { return ToJSON(Object{"state": Object{"stock": Object{"tea": n}}}) }
func balance(n int) string { return ToJSON(Object{"state": Object{"balance_cents": n}}) }

// The README has the happy path and a declined payment.
func TestTheCheckoutsREADMEIsTrue(t *testing.T) {
	Parallel(t)
	readme, err := os.ReadFile(filepath.Join(Root, "examples", "checkout", "README.md"))
	Check(t, err)
	shown := regexp.MustCompile(`(?m)^wasmactord .*`).FindAllString(string(readme), -1)
	Equal(t, "commands shown", len(shown), 5)
	h := NewHost(t)
	h.Args = strings.Fields(shown[0])[1:]
	h.Start(t)

	var outputs []string
	for i, line := range shown[1:] {
		cmd := Command("sh", "-c", line)
		cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(Binary), "WASMACTOR_SERVER="+*h.URL.Load())
		out, err := cmd.CombinedOutput()
		if last := i == len(shown)-2; (err != nil) != last {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
		outputs = append(outputs, string(out))
	}
	const receipt = `{"status":"completed","total_cents":500}`
	Mentions(t, string(readme), receipt, "insufficient_funds")
	Equal(t, "the first checkout", Parse(outputs[2]), Parse(receipt))
	Mentions(t, outputs[3], "insufficient_funds")

	warehouse := h.TypeOf(t, inventory).Actor("main")
	warehouse.Reaches("", stock(8))
	h.TypeOf(t, payment).Actor("ada").Get("").Has(balance(200))
	h.TypeOf(t, order).Actor("c1").Get("").Has(`{"state":{"status":"paid"}}`)
	h.TypeOf(t, order).Actor("c2").Reaches("", `{"state":{"status":"cancelled"}}`)
	warehouse.Ask("release", `{"checkout":"c1"}`).Fails(403, "private")
}

func TestACheckoutThatTimesOutIsUndoneEvenIfTheChargeComesLater(t *testing.T) {
	Parallel(t)
	// With its type not deployed, the wallet keeps its mail and answers nobody.
	h := StartHost(t, checkout, order, inventory, probe)
	saga, warehouse, wallet := h.TypeOf(t, checkout).Actor("c"), h.TypeOf(t, inventory).Actor("main"), h.TypeOf(t, payment).Actor("w")
	warehouse.Ask("restock", `{"sku":"tea","qty":10}`).Is(200)
	h.TypeOf(t, probe).Fresh().Send(wallet.Mail("top_up", `{"amount_cents":700}`))

	deadline := time.Now().Add(10 * time.Second)
	saga.Ask("start", basket("w"), Key("k"), Param("timeout", "10ms")).Fails(504)
	wallet.Reaches("/mailbox", `{"depth":2}`)
	h.Crash(t)
	saga.Insist("start", basket("w"), Key("k")).FailsAs(422, "timeout")
	NotBefore(t, time.Now(), deadline)
	warehouse.Reaches("", stock(10))
	h.TypeOf(t, order).Actor("c").Reaches("", `{"state":{"status":"cancelled"}}`)

	wallet.Deploy(payment.Wasm)
	wallet.Reaches("", `{"seq":3}`)
	Equal(t, "the wallet's history", wallet.EventNames(), []string{"topped_up", "charged", "refunded"})
	wallet.Get("").Has(balance(700))
	saga.Reaches("/mailbox", `{"depth":0}`)
	saga.Get("").Has(`{"state":{"status":"failed"}}`)
}

func TestCheckoutsThroughKillsAreEachDoneOrUndone(t *testing.T) {
	Parallel(t)
	checkOutThroughKills(t, StartHost(t, checkout, order, inventory, payment))
}

func checkOutThroughKills(t *testing.T, h *Host) {
	const tea, cents = 1_000_000, 1_000_000_000
	warehouse, wallet := h.TypeOf(t, inventory).Actor("main"), h.TypeOf(t, payment).Actor("rich")
	warehouse.Ask("restock", ToJSON(Object{"sku": "tea", "qty": tea})).Is(200)
	wallet.Ask("top_up", ToJSON(Object{"amount_cents": cents})).Is(200)

	var mu sync.Mutex
	orders, completed := map[string]string{}, 0
	throughKills(t, h, Random(t), 8, func(r *rand.Rand, client, n int) error {
		id, customer := fmt.Sprint(client, "-", n), []string{"rich", "rich", "poor"}[r.IntN(3)]
		answer := h.TypeOf(t, checkout).Actor(id).Insist("start", basket(customer), Key("k"))
		mu.Lock()
		defer mu.Unlock()
		switch {
		case answer.Status == 200 && customer == "rich":
			orders[id] = "paid"
			completed++
		case answer.Status == 422 && strings.Contains(answer.Body, `"timeout"`): // Its order may come later, or never.
		case answer.Status == 422 && customer == "poor":
			orders[id] = "cancelled"
		default:
			return fmt.Errorf("for the %s customer: %s", customer, answer)
		}
		return nil
	})

	for id, status := range orders {
		h.TypeOf(t, order).Actor(id).Reaches("/queries/status", ToJSON(Object{"status": status}))
	}
	warehouse.Reaches("", stock(tea-2*completed))
	wallet.Reaches("", balance(cents-500*completed))
	Equal(t, "some completed and some did not", 0 < completed && completed < len(orders), true)
	Equal(t, "dead letters", List[Letter](t, h, "/v1/dead-letters", 100), nil)
}
