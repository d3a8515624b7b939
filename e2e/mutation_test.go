package e2e

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var mutations = flag.Int("mutations", 0, "send so many damaged requests at random, in place of the usual few")

// usualMutations are the same in every run, since chance might make a request that is sound and has another answer.
const usualMutations = 300

// rawRequest is a request in the parts that can be damaged without changing where it ends.
type rawRequest struct{ method, target, header, body string }

// None of these holds an address, waits, or has a command that could fail.
var soundRequests = []rawRequest{
	{"POST", "/v1/actors/counter/a%2Fb/add", "Idempotency-Key: k1", `{"by":1}`},
	{"POST", "/v1/actors/counter/a/add?delay=0s", "Prefer: respond-async", `{"by":1e2}`},
	{"POST", "/v1/actors/counter/a/add?at=2020-01-31T09:30:00.250%2B01:00", "Prefer: wait=1, respond-async", `{"by":-1}`},
	{"POST", "/v1/actors/counter/a/add?prepare=true&check=actor:probe/a/check_back&check_after=1h", "Prefer: respond-async", `{"by":1}`},
	{"POST", "/v1/actors/probe/é/append", "Traceparent: 00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", `{"value":[1.5,{"a":"\u00e9\ud83e\udd80"},null]}`},
	{"POST", "/v1/actors/probe/a/append", "Expect: 100-continue", `{"value":"` + strings.Repeat("x", 9000) + `"}`},
	{"POST", "/v1/batch", "Content-Encoding: identity", `{"type":"counter","id":"a","command":"add","body":{"by":1},"tell":true,"at":"2020-01-31T09:30:00Z","idempotency_key":"k"}` + "\r\n"},
	{"POST", "/v1/topics/news?key=a+b", "Idempotency-Key: k2", `{"a":[true]}`},
	{"POST", "/v1/topics/news/batch", "Origin: null", `{"key":"a","data":1}` + "\n" + `{"data":{"b":[]}}`},
	{"PATCH", "/v1/topics/news", "Accept: */*", `{"max_age":"72h","max_bytes":"10GiB"}`},
	{"PATCH", "/v1/types/spare", "Accept: */*", `{"on_failure":"stop","retry_after":["1s"],"max_rate":2.5,"indexes":["a.b"],"expire_after":"1h"}`},
	{"PUT", "/v1/types/spare/module?share=10", "Accept: */*", "\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00"},
	{"PUT", "/v1/subscriptions/audit", "Accept: */*", `{"source":{"type":"counter"},"from":"2020-01-31T09:30:00Z","filter":{"data":{"by":[1]}},"sink":{"pull":{"lease":"2m"}}}`},
	{"POST", "/v1/subscriptions/audit/nack", "Accept: */*", `{"receipts":["AAAAAAAAAAAAAAAAAAAAAAAAAAA"],"error":"no"}`},
	{"POST", "/v1/subscriptions/audit/rewind", "Accept: */*", `{"to":"2020-01-31T09:30:00Z"}`},
	{"POST", "/v1/tokens", "Accept: */*", `{"name":"shop","role":"call","ids":["a"],"max_rate":10,"expires_in":"720h"}`},
	{"POST", "/v1/dead-letters/drop?type=counter&id=a", "Accept: */*", ""},
	{"POST", "/v1/messages/0123456789abcdefghjkmnpqrstvwxyz/commit", "Accept: */*", ""},
	{"GET", "/v1/actors/counter?prefix=a&status=idle,busy&limit=5&cursor=YQ", "Accept: */*", ""},
	{"GET", "/v1/actors/counter/a?seq=1", "Connection: keep-alive", ""},
	{"GET", "/v1/actors/counter/a?at=2030-01-31T09:30:00Z", "Accept: */*", ""},
	{"GET", "/v1/actors/counter/a/events?limit=2&cursor=MQ", "Accept: */*", ""},
	{"GET", "/v1/actors/counter/a/keys/k", "Accept: */*", ""},
	{"GET", "/v1/actors/probe/a/queries/count?args=%7B%7D", "Accept: */*", ""},
	{"GET", "/v1/types/counter/versions/1/diff?from=1", "Accept: */*", ""},
	{"GET", "/console/pages/actor.js", `If-None-Match: "1"`, ""},
}

var splinters = []string{
	"", " ", "\t", "\x00", "\xff", "\uFEFF", "é", "%", "%00", "%ff", "%2F", "%0D%0A", "/", "/../", "?", "&", "=", "#", "+", "-", ".", ",", ":", ";", `"`, `\`, `\u0000`, `\ud800`,
	"{", "}", "[", "]", "null", "0", "-1", "9", "1e999", "9223372036854775808", strings.Repeat("9", 600), strings.Repeat("[", 300), "\r", "\n",
}

var framingSplinters = []string{"\r\n", "\r\n\r\n", "\r\nContent-Length: 3", "\r\nTransfer-Encoding: chunked", "\r\n ", "ffffffffffffffff", " HTTP/1.0"}

func damaged(r *rand.Rand, text string, with []string) string {
	at := r.IntN(len(text) + 1)
	end := min(len(text), at+r.IntN(4)*r.IntN(4))
	if r.IntN(8) == 0 {
		return text[:end] + text[at:]
	}
	return text[:at] + with[r.IntN(len(with))] + text[end:]
}

func (q rawRequest) text(token string, chunked bool) string {
	framing := fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(q.body), q.body)
	if half := len(q.body) / 2; chunked && half > 0 {
		framing = fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n%x;a=b\r\n%s\r\n0\r\n\r\n", half, q.body[:half], len(q.body)-half, q.body[half:])
	}
	return fmt.Sprintf("%s %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s\r\n%s", q.method, q.target, token, q.header, framing)
}

// mutant returns a damaged request, and whether it is still exactly one.
func mutant(r *rand.Rand, token string) (text string, framed bool) {
	q := soundRequests[r.IntN(len(soundRequests))]
	inLine := splinters[:len(splinters)-2]
	for range 1 + r.IntN(2) {
		switch r.IntN(5) {
		case 0, 1:
			q.target = q.target[:4] + damaged(r, q.target[4:], inLine)
		case 2:
			q.header = cmp.Or(damaged(r, q.header, inLine), "A: b")
		default:
			q.body = damaged(r, q.body, splinters)
		}
	}
	if text = q.text(token, r.IntN(3) == 0); r.IntN(4) > 0 {
		return text, true
	}
	head := min(len(text), strings.Index(text, "\r\n\r\n")+24)
	return damaged(r, text[:head], slices.Concat(splinters, framingSplinters)) + text[head:], false
}

type rawAnswer struct {
	status int
	body   string
	last   bool // It says that the connection ends.
}

// exchange writes all of the text at once, and reads answers until the host hangs up or switches protocols.
func exchange(t *testing.T, h *Host, text string) (answers []rawAnswer) {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(*h.URL.Load(), "http://"))
	Check(t, err)
	defer conn.Close()
	Check(t, conn.SetDeadline(time.Now().Add(Patience)))
	// A host that hangs up with some of it unread resets the connection, at any point from here on.
	_, _ = io.WriteString(conn, text)
	_ = conn.(*net.TCPConn).CloseWrite()
	for said := bufio.NewReader(conn); ; {
		if _, err := said.Peek(1); errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
			return answers
		}
		answer, err := http.ReadResponse(said, nil)
		Check(t, Unless(err == nil, "answer %d to %.2000q: %v", len(answers)+1, text, err))
		body, err := io.ReadAll(answer.Body)
		Check(t, errors.Join(err, answer.Body.Close()))
		if answer.StatusCode != http.StatusContinue {
			answers = append(answers, rawAnswer{answer.StatusCode, string(body), answer.Close})
		}
		if answer.StatusCode == http.StatusSwitchingProtocols || answer.Close {
			return answers
		}
	}
}

func echoing(token, value string) string {
	return rawRequest{"POST", "/v1/actors/probe/marker/echo", "Accept: */*", Value(value)}.text(token, false)
}

// between sends a request between two sound ones, and returns the answers that are its own.
func between(t *testing.T, h *Host, request string, framed bool) []rawAnswer {
	t.Helper()
	before, after := Unique("before"), Unique("after")
	all := exchange(t, h, echoing(h.Token, before)+request+echoing(h.Token, after))
	fail := func(why string) { t.Helper(); t.Fatalf("%s: %.2000q got %.2000s", why, request, fmt.Sprint(all)) }
	if len(all) == 0 || all[0].body != ToJSON(before) {
		fail("the request before it lost its answer")
	}
	own := slices.DeleteFunc(slices.Clone(all[1:]), func(a rawAnswer) bool { return a.body == ToJSON(after) })
	if framed && (len(own) != 1 || all[1] != own[0] || !own[0].last && len(all) != 3) {
		fail("the answers are out of step")
	}
	for _, a := range own {
		if p, _ := Parse(a.body).(Object); a.status >= 500 || a.status >= 400 && p["detail"] == nil {
			fail("the host blames itself, or names no cause")
		}
	}
	return own
}

func TestDamagedRequestsAreAnsweredInStepAndChangeNothingIfRefused(t *testing.T) {
	Parallel(t)
	r, count, target, witness := rand.New(rand.NewPCG(1, 0)), usualMutations, NewHost(t), NewHost(t)
	if *mutations > 0 {
		r, count = Random(t), *mutations
	}
	witness.Token = target.Token
	for _, h := range []*Host{target, witness} {
		h.Start(t)
		h.Deploy(t, "probe", probe.Wasm)
		h.Deploy(t, "counter", counter.Wasm)
		h.Deploy(t, "spare", counter.Wasm)
		h.Do(t, "PUT", "/v1/subscriptions/audit", `{"source":{"type":"counter"},"sink":{"pull":{}}}`).Is(201)
	}
	shown := func() (all []string) {
		for _, path := range strings.Fields("actors/counter actors/probe topics topics/news types types/spare subscriptions tokens dead-letters") {
			all = append(all, witness.Get(t, "/v1/"+path).Is(200).Body)
		}
		return all
	}
	untouched, statuses := shown(), map[int]int{}
	for range count {
		request, framed := mutant(r, target.Token)
		own := between(t, target, request, framed)
		// The witness gets only what is refused whatever a host holds.
		if len(own) > 0 && !slices.ContainsFunc(own, func(a rawAnswer) bool { return a.status < 400 || a.status == 404 || a.status == 409 }) {
			between(t, witness, request, framed)
		}
		for _, a := range own {
			statuses[a.status/100]++
		}
	}
	Equal(t, "what the refused requests left", shown(), untouched)
	Check(t, Unless(statuses[2] > count/20 && statuses[4] > count/4, "the statuses were %v, so this proves little", statuses))
	target.Terminate(t)
}

func TestAnUpgradeIsAnsweredAfterTheRequestBeforeIt(t *testing.T) {
	Parallel(t)
	const upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="
	watch := rawRequest{"GET", "/v1/topics/news/watch", upgrade, ""}.text(shared.Token, false)
	Equal(t, "the answers", exchange(t, shared, echoing(shared.Token, "first")+watch), []rawAnswer{{status: 200, body: `"first"`}, {status: 101}})
}
