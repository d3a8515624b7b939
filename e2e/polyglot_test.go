package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var orderModules = []*Module{
	{Name: "order-go", Dir: "examples/order-wasm", Language: "go"},
	{Name: "order-rust", Dir: "examples/order-rust", Language: "rust"},
	{Name: "order-ts", Dir: "examples/order-ts", Language: "ts"},
	{Name: "order-python", Dir: "examples/order-python", Language: "python"},
	{Name: "order-c", Dir: "examples/order-c", Language: "c"},
}

// install builds modules when they are first needed, or skips the test. It
// comes before Parallel, so that no compiler starves a test that keeps time.
func install(t *testing.T, modules ...*Module) {
	t.Helper()
	for _, m := range modules {
		Needs(t, m.Language)
	}
	for _, m := range modules {
		Check(t, shared.Install(m))
	}
}

// history is an actor's events, less their times, in a form that can be compared.
func history(a Actor) string {
	events := []Object{}
	for _, e := range a.Events() {
		events = append(events, Object{e.Name: Parse(string(e.Data))})
	}
	return ToJSON(events)
}

func TestAnOrderCreatedInOneLanguageIsPaidAndShippedInEachOther(t *testing.T) {
	const (
		contents = `"customer":"Zoë 🦀 \u0000\u2028","items":[{"sku":"茶","qty":1,"price_cents":9007199254740993},{"sku":"","qty":3,"price_cents":2}]`
		pay      = `{"payment_id":"p-1","amount_cents":9007199254740999}`
		ship     = `{"tracking":"T-1"}`
	)
	for _, from := range orderModules {
		for _, to := range orderModules {
			if from == to {
				continue
			}
			t.Run(from.Language+" to "+to.Language, func(t *testing.T) {
				install(t, from, to)
				a := ownType(t, from, `{}`).Fresh()
				a.Ask("create", `{`+contents+`}`).Replies(`{"status":"created"}`)
				a.Deploy(to.Wasm)
				a.Get("/timers").Has(`{"items":[{"name":"unpaid","command":"cancel","body":{}}]}`)
				a.Ask("pay", pay).Replies(`{"status":"paid"}`)
				Equal(t, "timers", len(a.Timers()), 0)
				a.Ask("ship", ship).Replies(`{"status":"shipped"}`)
				Equal(t, "the history", history(a), ToJSON(Parse(`[{"created":{`+contents+`}},{"paid":`+pay+`},{"shipped":`+ship+`}]`)))
				for _, reader := range []*Module{to, from} {
					a.Deploy(reader.Wasm)
					Equal(t, "the state in "+reader.Language, Parse(string(StateOf[json.RawMessage](a))),
						Parse(`{"status":"shipped",`+contents+`,"total_cents":9007199254740999}`))
				}
			})
		}
	}
}

func TestEveryLanguagesOrderAnswersAsGosDoes(t *testing.T) {
	reference := orderModules[0]
	for _, m := range orderModules[1:] {
		t.Run(m.Language, func(t *testing.T) {
			install(t, m)
			Check(t, shared.Install(reference))
			r, outcomes := Random(t), map[string]bool{}
			for range 150 {
				id, commands := Unique("random"), randomLife(r)
				got, want := live(t, shared.TypeOf(t, m).Actor(id), commands), live(t, shared.TypeOf(t, reference).Actor(id), commands)
				for i := range want {
					if got[i] != want[i] {
						t.Fatalf("after %s\ngot  %s\nwant %s", commands[:min(i+1, len(commands))], got[i], want[i])
					}
					outcomes[want[i]] = true
				}
			}
			for _, likely := range []string{`200 {"status":"shipped"}`, "422 wrong_amount", "422 total_overflow", "400 invalid_body"} {
				Equal(t, "some command ended in "+likely, outcomes[likely], true)
			}
		})
	}
}

type command struct{ name, body string }

// live returns each command's outcome, and then all that can be seen of the order.
func live(t *testing.T, a Actor, commands []command) (seen []string) {
	t.Helper()
	outcome := func(r Response) string {
		if r.Status == 200 {
			return "200 " + ToJSON(Parse(r.Body))
		}
		return fmt.Sprint(r.Status, " ", Decode[Problem](r).Code) // Each language words its own details.
	}
	var batch []Object
	for _, c := range commands {
		batch = append(batch, a.Mail(c.name, c.body))
	}
	for _, answer := range shared.Batch(t, Lines(batch...)) {
		seen = append(seen, outcome(answer))
	}
	stored := "nothing is stored"
	if a.Get("").Status != 404 {
		stored = fmt.Sprint(ToJSON(Parse(string(StateOf[json.RawMessage](a)))), history(a), len(a.Timers()))
	}
	return append(seen, outcome(a.Get("/queries/status")), stored)
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomLife is an order's usual commands, with some repeated, out of turn or spoiled.
func randomLife(r *rand.Rand) (commands []command) {
	text := func() string { return pick(r, "tea", "", "é漢🦀", "\x00\n\"\\", "\u2028<&>", "12") }
	number := func() int64 {
		if r.IntN(4) > 0 {
			return 1 + r.Int64N(1000)
		}
		return pick[int64](r, 0, -1, 1<<31, 1<<32, 1<<53+1, 1<<62, math.MaxInt64, math.MinInt64)
	}
	items, total := []Object{}, int64(0)
	for range pick(r, 0, 1, 1, 2, 2, 3, 3) {
		qty, price := number(), number()
		items, total = append(items, Object{"sku": text(), "qty": qty, "price_cents": price}), total+qty*price
	}
	bodies := map[string]Object{
		"create": {"customer": text(), "items": items},
		"pay":    {"payment_id": text(), "amount_cents": total + pick[int64](r, 0, 0, 0, 1)},
		"ship":   {"tracking": text()},
		"cancel": {},
		"refund": {},
	}
	names := []string{"create", "pay", "ship"}
	for range r.IntN(4) {
		names = slices.Insert(names, r.IntN(len(names)+1), pick(r, "create", "pay", "ship", "cancel", "refund"))
	}
	for _, name := range names {
		if r.IntN(3) == 0 {
			commands = append(commands, command{name, ToJSON(spoil(r, bodies[name]))})
		}
		commands = append(commands, command{name, ToJSON(bodies[name])})
	}
	return commands
}

// spoil returns a copy with one field, at any depth, added, left out or replaced.
func spoil(r *rand.Rand, body Object) Object {
	spoilt := maps.Clone(body)
	field := pick(r, append(slices.Sorted(maps.Keys(body)), "extra")...)
	if items, _ := body[field].([]Object); len(items) > 0 && r.IntN(3) > 0 {
		spoilt[field] = append([]Object{spoil(r, items[0])}, items[1:]...)
	} else if r.IntN(5) == 0 {
		delete(spoilt, field)
	} else {
		spoilt[field] = json.RawMessage(pick(r, `null`, `true`, `"7"`, `[]`, `{}`, `1.5`, `2.0`, `1e2`, `1e30`,
			`9223372036854775808`, `-9223372036854775809`))
	}
	return spoilt
}

func TestACheckoutInThreeLanguagesIsDoneOrUndoneThroughKills(t *testing.T) {
	inventory := &Module{Name: "inventory-rust", Dir: "examples/checkout/inventory-rust", Language: "rust"}
	payment := &Module{Name: "payment-ts", Dir: "examples/checkout/payment-ts", Language: "ts"}
	install(t, inventory, payment)
	Parallel(t)
	h := StartHost(t, checkout, order)
	h.Deploy(t, "inventory", inventory.Wasm)
	h.Deploy(t, "payment", payment.Wasm)
	checkOutThroughKills(t, h)
}
