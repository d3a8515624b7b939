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
)

func basket(customer string) string {
	return toJSON(object{"customer": customer, "items": []object{{"sku": "tea", "qty": 2, "price_cents": 250}}})
}

func stock(n int) string   { return toJSON(object{"state": object{"stock": object{"tea": n}}}) }
func balance(n int) string { return toJSON(object{"state": object{"balance_cents": n}}) }

// The README has the happy path and a declined payment.
func TestTheCheckoutsREADMEIsTrue(t *testing.T) {
	parallel(t)
	readme, err := os.ReadFile(filepath.Join(root, "examples", "checkout", "README.md"))
	check(t, err)
	shown := regexp.MustCompile(`(?m)^wasmactord .*`).FindAllString(string(readme), -1)
	equal(t, "commands shown", len(shown), 5)
	h := newHost(t)
	h.args = strings.Fields(shown[0])[1:]
	h.start(t)

	var outputs []string
	for i, line := range shown[1:] {
		cmd := command("sh", "-c", line)
		cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(binary), "WASMACTOR_SERVER="+*h.url.Load())
		out, err := cmd.CombinedOutput()
		if last := i == len(shown)-2; (err != nil) != last {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
		outputs = append(outputs, string(out))
	}
	const receipt = `{"status":"completed","total_cents":500}`
	mentions(t, string(readme), receipt, "insufficient_funds")
	equal(t, "the first checkout", parse(outputs[2]), parse(receipt))
	mentions(t, outputs[3], "insufficient_funds")

	warehouse := h.typeOf(t, inventory).actor("main")
	warehouse.reaches("", stock(8))
	h.typeOf(t, payment).actor("ada").get("").has(balance(200))
	h.typeOf(t, order).actor("c1").get("").has(`{"state":{"status":"paid"}}`)
	h.typeOf(t, order).actor("c2").reaches("", `{"state":{"status":"cancelled"}}`)
	warehouse.ask("release", `{"checkout":"c1"}`).fails(403, "private")
}

func TestACheckoutThatTimesOutIsUndoneEvenIfTheChargeComesLater(t *testing.T) {
	parallel(t)
	// With its type not deployed, the wallet keeps its mail and answers nobody.
	h := startHost(t, checkout, order, inventory, probe)
	saga, warehouse, wallet := h.typeOf(t, checkout).actor("c"), h.typeOf(t, inventory).actor("main"), h.typeOf(t, payment).actor("w")
	warehouse.ask("restock", `{"sku":"tea","qty":10}`).is(200)
	h.typeOf(t, probe).fresh().send(wallet.mail("top_up", `{"amount_cents":700}`))

	deadline := time.Now().Add(10 * time.Second)
	saga.ask("start", basket("w"), key("k"), param("timeout", "10ms")).fails(504)
	wallet.reaches("/mailbox", `{"depth":2}`)
	h.crash(t)
	saga.insist("start", basket("w"), key("k")).failsAs(422, "timeout")
	notBefore(t, time.Now(), deadline)
	warehouse.reaches("", stock(10))
	h.typeOf(t, order).actor("c").reaches("", `{"state":{"status":"cancelled"}}`)

	wallet.deploy(payment.wasm)
	wallet.reaches("", `{"seq":3}`)
	equal(t, "the wallet's history", wallet.eventNames(), []string{"topped_up", "charged", "refunded"})
	wallet.get("").has(balance(700))
	saga.reaches("/mailbox", `{"depth":0}`)
	saga.get("").has(`{"state":{"status":"failed"}}`)
}

func TestCheckoutsThroughKillsAreEachDoneOrUndone(t *testing.T) {
	parallel(t)
	const tea, cents = 1_000_000, 1_000_000_000
	h := startHost(t, checkout, order, inventory, payment)
	warehouse, wallet := h.typeOf(t, inventory).actor("main"), h.typeOf(t, payment).actor("rich")
	warehouse.ask("restock", toJSON(object{"sku": "tea", "qty": tea})).is(200)
	wallet.ask("top_up", toJSON(object{"amount_cents": cents})).is(200)

	var mu sync.Mutex
	orders, completed := map[string]string{}, 0
	throughKills(t, h, random(t), 8, func(r *rand.Rand, client, n int) error {
		id, customer := fmt.Sprint(client, "-", n), []string{"rich", "rich", "poor"}[r.IntN(3)]
		answer := h.typeOf(t, checkout).actor(id).insist("start", basket(customer), key("k"))
		mu.Lock()
		defer mu.Unlock()
		switch {
		case answer.status == 200 && customer == "rich":
			orders[id] = "paid"
			completed++
		case answer.status == 422 && strings.Contains(answer.body, `"timeout"`): // Its order may come later, or never.
		case answer.status == 422 && customer == "poor":
			orders[id] = "cancelled"
		default:
			return fmt.Errorf("for the %s customer: %s", customer, answer)
		}
		return nil
	})

	for id, status := range orders {
		h.typeOf(t, order).actor(id).reaches("/queries/status", toJSON(object{"status": status}))
	}
	warehouse.reaches("", stock(tea-2*completed))
	wallet.reaches("", balance(cents-500*completed))
	equal(t, "some completed and some did not", 0 < completed && completed < len(orders), true)
	equal(t, "dead letters", list[letter](t, h, "/v1/dead-letters", 100), nil)
}
