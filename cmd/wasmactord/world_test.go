package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

type (
	jar       struct{ Coins int64 }
	put       struct{ Coins int64 }
	kept      put
	drip      struct{ Ms int64 }
	drop      struct{}
	show      struct{}
	appraise  struct{}
	appraised struct{ actor.Answer[put] }
)

var jarBehaviour = actor.Define("jar",
	actor.Decide(func(j jar, c put) actor.Decision {
		if c.Coins < 0 {
			return actor.Reject("negative", "coins only go in")
		}
		return actor.Emit(kept(c)).Reply(jar{j.Coins + c.Coins})
	}),
	actor.Decide(func(_ jar, c drip) actor.Decision {
		return actor.Accept().StartTimer("drip", time.Duration(c.Ms)*time.Millisecond, put{1})
	}),
	actor.Decide(func(jar, drop) actor.Decision { panic("it broke") }),
	actor.Decide(func(j jar, _ show) actor.Decision { return actor.Accept().Publish("jars", "é", j) }),
	actor.Decide(func(j jar, _ appraise) actor.Decision {
		return actor.Accept().Fetch("bank", actor.Post("/jars?x=1", j), appraised{}).Fetch("mint", actor.Get(""), appraised{})
	}),
	actor.Decide(func(_ jar, c appraised) actor.Decision { return actor.Emit(kept(c.Reply)) }),
	actor.Apply(func(j jar, e kept) jar { return jar{j.Coins + e.Coins} }),
	actor.Query("coins", func(j jar) int64 { return j.Coins }),
)

// A worldClient speaks to `wasmactord world` as an SDK's test kit does.
type worldClient struct {
	t         *testing.T
	in        io.Writer
	out       *bufio.Reader
	instances map[int]*actor.Guest
}

func startWorld(t *testing.T) *worldClient {
	cmd := newShell(t).command(program, "world")
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has ended it.
	w := &worldClient{t, in, bufio.NewReader(out), map[int]*actor.Guest{}}
	w.says(`{"do":"deploy","guest":7}`, `ok null`)
	return w
}

// says makes a request, whose answer must be want, with any text for each "…". It returns the first message id in it.
func (w *worldClient) says(request, want string) (messageID string) {
	w.t.Helper()
	for reply := request; ; {
		fmt.Fprintln(w.in, reply)
		line, err := w.out.ReadString('\n')
		must(w.t, err)
		if strings.HasPrefix(line, "run ") {
			reply = w.run(line)
			continue
		}
		if !(step{output: want}).shows(line) {
			w.t.Fatalf("%s\ngot  %swant %s", request, line, want)
		}
		_, rest, _ := strings.Cut(line, `"message_id":"`)
		messageID, _, _ = strings.Cut(rest, `"`)
		return messageID
	}
}

func (w *worldClient) run(line string) string {
	w.t.Helper()
	var instance int
	var frame []byte
	_, err := fmt.Sscanf(line, "run 7 %d %x", &instance, &frame)
	must(w.t, err)
	var op abi.Op
	_, err = abi.ReadOp(frame, &op)
	must(w.t, err)
	if w.instances[instance] == nil {
		w.instances[instance] = jarBehaviour.NewGuest()
	}
	result := w.instances[instance].Do(&op)
	return hex.EncodeToString(abi.AppendResult(nil, &result))
}

func TestAWorldRunsTurnsAndKeepsThemThroughARestart(t *testing.T) {
	t.Parallel()
	w := startWorld(t)
	for range 2 {
		w.says(`{"do":"ask","actor":"jar/a/b","name":"put","body":{"coins":9007199254740993},"key":"k"}`,
			`ok {…"status":"done"…"reply":{"coins":9007199254740993}…}`)
		w.says(`{"do":"restart"}`, `ok 1893456000000`)
	}
	w.says(`{"do":"ask","actor":"jar/a/b","name":"put","body":{"coins":-1}}`, `ok {…"status":"rejected"…"code":"negative"…}`)
	w.says(`{"do":"read","actor":"jar/a/b"}`, `ok {"coins":9007199254740993}`)
	w.says(`{"do":"read","actor":"jar/a/b","name":"coins"}`, `ok 9007199254740993`)
	w.says(`{"do":"events","actor":"jar/a/b"}`, `ok [{"seq":1,"name":"kept","data":{"coins":9007199254740993},"time":"2030-01-01T00:00:00.000Z"}]`)
	w.says(`{"do":"deploy","guest":7,"type":"pot"}`, `ok null`)
	w.says(`{"do":"ask","actor":"pot/a/b","name":"put","body":{"coins":1}}`, `ok {…"reply":{"coins":1}…}`)
}

func TestAWorldsClockMovesOnlyWhenTold(t *testing.T) {
	t.Parallel()
	w := startWorld(t)
	w.says(`{"do":"ask","actor":"jar/a","name":"drip","body":{"ms":1000}}`, `ok {…"status":"done"…}`)
	id := w.says(`{"do":"tell","actor":"jar/a","name":"put","body":{"coins":10},"ms":2000}`, `ok {…"status":"scheduled"…}`)
	w.says(`{"do":"advance","ms":999}`, `ok 1893456000999`)
	w.says(`{"do":"timers","actor":"jar/a"}`, `ok [{"name":"drip"…}]`)
	w.says(`{"do":"advance","ms":1}`, `ok 1893456001000`)
	w.says(`{"do":"timers","actor":"jar/a"}`, `ok []`)
	w.says(`{"do":"read","actor":"jar/a"}`, `ok {"coins":1}`)
	w.says(`{"do":"restart","ms":1000}`, `ok 1893456002000`)
	w.says(`{"do":"message","message_id":"`+id+`"}`, `ok {…"status":"done"…"reply":{"coins":11}…}`)
}

func TestAWorldsStuckActorCanBeOperated(t *testing.T) {
	t.Parallel()
	w := startWorld(t)
	w.says(`{"do":"set","type":"jar","body":{"on_failure":"stop"}}`, `ok null`)
	id := w.says(`{"do":"tell","actor":"jar/a","name":"drop","body":{}}`, `ok {…"status":"queued"…it broke…}`)
	w.says(`{"do":"resume","actor":"jar/a"}`, `ok null`)
	w.says(`{"do":"mailbox","actor":"jar/a"}`, `ok {…"status":"stopped"…"attempts":2…}`)
	w.says(`{"do":"skip","actor":"jar/a"}`, `ok null`)
	w.says(`{"do":"dead_letters"}`, `ok [{"message_id":"`+id+`"…}]`)
	w.says(`{"do":"redrive","message_id":"`+id+`"}`, `ok null`)
	w.says(`{"do":"dead_letters"}`, `ok []`)
}

func TestAWorldKeepsTopicsAndLetsItsTestAnswerFetches(t *testing.T) {
	t.Parallel()
	w := startWorld(t)
	w.says(`{"do":"published","topic":"jars"}`, `ok []`)
	w.says(`{"do":"ask","actor":"jar/a","name":"show","body":{}}`, `ok {…"status":"done"…}`)
	w.says(`{"do":"published","topic":"jars"}`, `ok [{"id":"…","key":"é","name":"jars","data":{"coins":0},"time":"2030-01-01T00:00:00.000Z"}]`)

	w.says(`{"do":"ask","actor":"jar/a","name":"appraise","body":{}}`, `ok {…"status":"done"…}`)
	const mint = `{"message_id":"…","endpoint":"mint","method":"GET","path":""}`
	id := w.says(`{"do":"fetches"}`, `ok [{"message_id":"…","endpoint":"bank","method":"POST","path":"/jars?x=1","body":{"coins":0}},`+mint+`]`)
	respond := `{"do":"respond","message_id":"` + id + `"`
	w.says(respond+`}`, `error {…must be from 200 to 599…}`)
	w.says(respond+`,"status":503}`, `ok null`)
	w.says(respond+`,"status":200}`, `error {…its next try…}`)
	w.says(`{"do":"advance","ms":1000}`, `ok 1893456001000`)
	w.says(respond+`,"status":200,"body":{"coins":9007199254740993}}`, `ok null`)
	w.says(`{"do":"read","actor":"jar/a"}`, `ok {"coins":9007199254740993}`)
	w.says(`{"do":"advance","ms":29000}`, `ok 1893456030000`)
	w.says(`{"do":"fetches"}`, `ok []`)
}

func TestAWorldRefusesABadRequestAndGoesOn(t *testing.T) {
	t.Parallel()
	w := startWorld(t)
	for request, want := range map[string]string{
		`not JSON`:                 `error {"code":"world"…}`,
		`{"do":"dance"}`:           `error {…dance…as new as the SDK…}`,
		`{"do":"advance","sec":1}`: `error {…sec…}`,
		`{"do":"advance","ms":-1}`: `error {…}`,

		`{"do":"message","message_id":"m-0"}`:                 `error {…m-0…}`,
		`{"do":"ask","actor":"jar/a","name":"put","body":{}}`: `error {"code":"invalid_body"…coins…"status":400}`,
		`{"do":"ask","actor":"pot/a","name":"put","body":{}}`: `error {…"status":404}`,
	} {
		w.says(request, want)
	}
	w.says(`{"do":"ask","actor":"jar/a","name":"put","body":{"coins":1}}`, `ok {…"reply":{"coins":1}…}`)
}

func TestAWorldEndsWithItsTest(t *testing.T) {
	t.Parallel()
	const deploy = `{"do":"deploy","guest":0}` + "\n"
	for input, want := range map[string]string{
		"":                   `^<nil> $`,
		deploy:               `^<nil> run 0 1 \w+\n$`,
		deploy + "not hex\n": `(?s)^exit status 1 .*a result must be a frame in hex`,
	} {
		cmd := newShell(t).command(program, "world")
		cmd.Stdin = strings.NewReader(input)
		out, err := cmd.CombinedOutput()
		if got := fmt.Sprint(err, " ", string(out)); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("after %q: got %q, want %s", input, got, want)
		}
	}
}
