package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

const mebibyte = 1 << 20

// appendOfSize returns a body for the probe's append, and the entry that it makes.
func appendOfSize(size int) (body, entry string) {
	entry = strings.Repeat("x", size-len(Value("")))
	return Value(entry), entry
}

func TestABadBodyIsRefusedWithItsCause(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, order).Fresh()
	for body, cause := range map[string]string{
		`{"customer":`:                               "JSON",
		`{"customer":"c","items":[],}`:               "JSON",
		`customer=c`:                                 "JSON",
		anOrder + `{}`:                               "JSON",
		"{\"customer\":\"\xff\",\"items\":[]}":       "UTF-8",
		`{"customer":"a","customer":"b","items":[]}`: "customer",
		`[]`:                                     "object",
		``:                                       "customer",
		`{"customer":"c"}`:                       "items",
		`{"customer":null,"items":[]}`:           "customer",
		`{"customer":"c","items":[],"coupon":1}`: "coupon",
		`{"customer":"c","items":[{"sku":"a","qty":1}]}`:                                   "price_cents",
		`{"customer":"c","items":[{"sku":"a","qty":"1","price_cents":1}]}`:                 "qty",
		`{"customer":"c","items":[{"sku":"a","qty":1.5,"price_cents":1}]}`:                 "qty",
		`{"customer":"c","items":[{"sku":"a","qty":9223372036854775808,"price_cents":1}]}`: "qty",
		strings.Repeat("[", 200_000):                                                       "",
	} {
		a.Ask("create", body).Fails(400, cause)
		a.Ask("create", body, Async).Fails(400, cause)
	}
	a.Ask("create", anOrder).Replies(`{"status":"created"}`)
}

func TestWhatDoesNotExistIsA404ThatNamesTheNearMatches(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, order).Fresh()
	misspelt := shared.Type(t, "ordre").Actor("1")
	misspelt.Ask("create", anOrder).Fails(404, "ordre", "order")
	misspelt.Ask("create", anOrder, Async).Fails(404, "order")
	for _, path := range []string{"", "/events", "/mailbox", "/timers", "/queries/status"} {
		misspelt.Get(path).Fails(404, "order")
	}
	shared.Get(t, "/v1/types/ordre").Fails(404, "order")
	shared.Get(t, "/v1/actors/ordre").Fails(404, "order")
	a.Ask("craete", anOrder).Fails(404, "craete", "create")
	a.Ask("craete", anOrder, Async).Fails(404, "create")
	a.Get("/queries/statsu").Fails(404, "status")
	a.Get("").Fails(404, a.ID)
	a.Get("/events").Fails(404, a.ID)
	shared.Get(t, "/v1/dead-letter").Fails(404, "/v1/dead-letters")
}

func TestAnAmbiguousURLIsRefused(t *testing.T) {
	Parallel(t)
	shared.Do(t, "POST", "/v1/dead-letters/drop?id=a&id=b", "").Fails(400, "id", "more than once")
	shared.Do(t, "PUT", "/v1/types//module", "").FailsAs(400, "invalid_name")
}

func TestABodyIsJSONHoweverItIsSent(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	ways := [][]Option{
		{Header("Content-Type", "application/x-www-form-urlencoded")},
		{Header("Content-Type", "multipart/form-data; boundary=x")},
		{Header("Content-Type", "text/plain; charset=latin1")},
		{Chunked},
		{Header("Expect", "100-continue")},
		{Header("Expect", "100-continue"), Chunked},
	}
	for _, way := range ways {
		a.Ask("echo", Value("é&a=b+c"), way...).Replies(`"é&a=b+c"`)
		a.Ask("echo", "\uFEFF"+Value(1)+"\r\n", way...).Replies(`1`)
	}
	a.Ask("reject", "").FailsAs(422, "probe_rejected")
}

func TestACommandMayHaveOneMebibyteAndNoMore(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	fits, entry := appendOfSize(mebibyte)
	over, _ := appendOfSize(mebibyte + 1)
	farOver, _ := appendOfSize(8 * mebibyte)
	for _, way := range [][]Option{nil, {Chunked}, {Header("Expect", "100-continue")}} {
		a.Ask("echo", fits, way...).Replies(ToJSON(entry))
		a.Ask("append", over, way...).Fails(413, "1 MiB")
		a.Ask("append", farOver, append(way, Async)...).Fails(413, "1 MiB")
	}
	a.Ask("append", Value(1)).Replies(Count(1))
}

func TestABodyThatIsCutShortChangesNothing(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	for path, whole := range map[string]string{a.Path("/append"): Value(1), "/v1/batch": Lines(a.Mail("append", Value(1)))} {
		for _, framing := range []string{
			fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(whole)+1, whole),
			fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n", len(whole), whole),
			fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s", len(whole)+1, whole),
		} {
			conn, err := net.Dial("tcp", strings.TrimPrefix(*shared.URL.Load(), "http://"))
			Check(t, err)
			Check(t, conn.SetDeadline(time.Now().Add(Patience)))
			_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s", path, shared.Token, framing)
			Check(t, err)
			Check(t, conn.(*net.TCPConn).CloseWrite())
			answer, _ := io.ReadAll(conn) // Hanging up is an answer too.
			Check(t, conn.Close())
			if strings.HasPrefix(string(answer), "HTTP/1.1 2") {
				t.Errorf("POST %s with %q was answered %q", path, framing, answer)
			}
		}
	}
	a.Ask("append", Value(1)).Replies(Count(1))
}

func TestAListOfAnImpossibleTypeIsNotFoundOnAnyPage(t *testing.T) {
	Parallel(t)
	shared.Get(t, "/v1/actors/Z%C2%BB?cursor=zq").FailsAs(404, "unknown_type")
}

func TestWhatWouldBePassedOverIsRefused(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	secondKey := func(r *http.Request) { r.Header.Add("Idempotency-Key", "b") }
	a.Ask("append", Value(1), Key("a"), secondKey).Fails(400, "Idempotency-Key", "more than once")
	for _, path := range []string{"", "/batch"} {
		shared.Do(t, "POST", "/v1/topics/"+a.ID+path, `{"data":1}`, Key("a"), secondKey).Fails(400, "Idempotency-Key")
	}
	a.Ask("append", Value(1), Key("b"), secondKey).Replies(Count(1))
	shared.Do(t, "GET", a.Path("/queries/count"), `{"of":1}`).Fails(400, "query string")
	shared.Do(t, "POST", "/v1/backups/nightly/run", `{"full":true}`).Fails(400, "?full=true")
}

func TestAPreferenceIsFoundAmongOthers(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	for header, status := range map[string]int{"wait=5,\trespond-async": 202, "Respond-Async; a=b": 202, "respond-async-later": 200} {
		a.Ask("echo", Value(1), Header("Prefer", header)).Is(status)
	}
}
