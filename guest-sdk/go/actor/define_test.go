package actor_test

import (
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

func describe(b *actor.Behaviour) abi.Result { return b.NewGuest().Do(&abi.Op{Kind: abi.OpDescribe}) }

func TestManifest(t *testing.T) {
	type Done struct{}
	res := describe(actor.Define("thing",
		actor.Decide(func(int, Do) actor.Decision { return actor.Accept() }).Replies("").Private().AllowUnknownFields(),
		actor.Decide(func(int, Gone) actor.Decision { return actor.Accept() }),
		actor.Apply(func(n int, _ Done) int { return n }).Alias("did"),
		actor.Query("odd", func(n int) bool { return n%2 == 1 }),
		actor.OnFailure(actor.Escalate), actor.RetryAfter(time.Second, 90*time.Second), actor.SnapshotVersion("3"),
	))
	const closed = `{"type":"object","additionalProperties":false}`
	wantResult(t, res, abi.StatusOK, `{"type":"thing","commands":{`+
		`"do":{"schema":{"type":"object"},"reply":{"type":"string"},"private":true},`+
		`"gone":{"schema":{"type":"object"},"private":true}},`+
		`"events":{"did":{"schema":`+closed+`},"done":{"schema":`+closed+`}},`+
		`"queries":{"odd":{"schema":`+closed+`,"reply":{"type":"boolean"}}},`+
		`"state":{"type":"integer","minimum":-9223372036854775808,"maximum":9223372036854775807},"snapshot_version":"3+`)
	wantResult(t, res, abi.StatusOK, `"defaults":{"on_failure":"escalate","retry_after":["1s","1m30s"]}}`)
}

type oneWay struct{}

func (oneWay) MarshalText() ([]byte, error) { return nil, nil }

func TestMistakesComeOutOfDescribe(t *testing.T) {
	type (
		Secret struct{ pin int }
		Pipe   struct{ C chan int }
		Half   struct{ Value oneWay }
	)
	ok := actor.Decide(accept[Do])
	for problem, parts := range map[string][]actor.Part{
		"there is no handler":               nil,
		"it is nil":                         {ok, nil},
		`the name "do" is already handled`:  {ok, actor.Decide(accept[Note]).Alias("do")},
		`"no good" is not a valid name`:     {ok.Alias("no good")},
		"use one state type":                {ok, actor.Initial(Secret{pin: 1})},
		"Secret.pin is unexported":          {actor.Decide(accept[Secret])},
		"Pipe.C: chan int has no JSON form": {actor.Decide(accept[Pipe])},
		"no unmarshal method":               {actor.Decide(accept[Half])},
		"take it by value":                  {actor.Decide(accept[*Do])},
		"its reply":                         {ok.Replies(Pipe{})},
		"only a command can embed":          {actor.Apply(func(s State, _ Scored) State { return s })},
		"the state: field actor_test.Pipe":  {actor.Query("q", func(Pipe) int { return 0 })},
		"the directive must be":             {ok, actor.OnFailure(0)},
		"must be positive":                  {ok, actor.RetryAfter(0)},
	} {
		wantResult(t, describe(actor.Define("thing", parts...)), abi.StatusPanicked, problem)
	}
	wantResult(t, describe(actor.Define("1st", ok)), abi.StatusPanicked, `"1st" is not a valid name`)
}

func TestIndexesAreCheckedAgainstTheStateAndReachTheManifest(t *testing.T) {
	type (
		Endless []Endless
		Line    struct{ SKU string }
		Order   struct {
			PaymentID string
			Buyer     *struct{ ID int64 } `json:"customer"`
			Lines     []Line
			Tags      []string
			Stock     map[string]Line
			Extra     actor.JSON
			Nest      Endless
			secret    string
		}
	)
	indexing := func(parts ...actor.Part) abi.Result {
		return describe(actor.Define("order", append(parts, actor.Query("secret", func(o Order) string { return o.secret }))...))
	}
	wantResult(t, indexing(actor.Index("payment_id", "customer.id", "lines.sku"), actor.Index("tags", "stock.eu.sku", "extra.a.b")),
		abi.StatusOK, `"defaults":{"indexes":["payment_id","customer.id","lines.sku","tags","stock.eu.sku","extra.a.b"]}`)
	for field, problem := range map[string]string{
		"PaymentID":    `Index "PaymentID": actor_test.Order has no field "PaymentID" in its JSON; it has [payment_id customer lines`,
		"secret":       `no field "secret"`,
		"lines.skew":   `no field "skew" in its JSON; it has [sku]`,
		"stock.eu.qty": `no field "qty"`,
		"":             `no field ""`,
		"tags.first":   `string has no fields`,
		"nest.a":       `has no fields`,
		"lines":        "is an object",
		"stock":        "is an object",
	} {
		wantResult(t, indexing(actor.Index(field)), abi.StatusPanicked, problem)
	}
}
