package e2e

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

const mebibyte = 1 << 20

// appendOfSize returns a body for the probe's append, and the entry that it makes.
func appendOfSize(size int) (body, entry string) {
	entry = strings.Repeat("x", size-len(value("")))
	return value(entry), entry
}

func TestABadBodyIsRefusedWithItsCause(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, order).fresh()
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
		a.ask("create", body).fails(400, cause)
		a.ask("create", body, async).fails(400, cause)
	}
	a.ask("create", anOrder).replies(`{"status":"created"}`)
}

func TestWhatDoesNotExistIsA404ThatNamesTheNearMatches(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, order).fresh()
	misspelt := actorType{t, shared, "ordre"}.actor("1")
	misspelt.ask("create", anOrder).fails(404, "ordre", "order")
	misspelt.ask("create", anOrder, async).fails(404, "order")
	for _, path := range []string{"", "/events", "/mailbox", "/timers", "/queries/status"} {
		misspelt.get(path).fails(404, "order")
	}
	shared.get(t, "/v1/types/ordre").fails(404, "order")
	shared.get(t, "/v1/actors/ordre").fails(404, "order")
	a.ask("craete", anOrder).fails(404, "craete", "create")
	a.ask("craete", anOrder, async).fails(404, "create")
	a.get("/queries/statsu").fails(404, "status")
	a.get("").fails(404, a.id)
	a.get("/events").fails(404, a.id)
	shared.get(t, "/v1/dead-letter").fails(404, "/v1/dead-letters")
}

func TestAnAmbiguousURLIsRefused(t *testing.T) {
	parallel(t)
	shared.do(t, "POST", "/v1/dead-letters/drop?id=a&id=b", "").fails(400, "id", "more than once")
	shared.do(t, "PUT", "/v1/types//module", "").failsAs(400, "invalid_name")
}

func TestABodyIsJSONHoweverItIsSent(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	ways := [][]option{
		{header("Content-Type", "application/x-www-form-urlencoded")},
		{header("Content-Type", "multipart/form-data; boundary=x")},
		{header("Content-Type", "text/plain; charset=latin1")},
		{chunked},
		{header("Expect", "100-continue")},
		{header("Expect", "100-continue"), chunked},
	}
	for _, way := range ways {
		a.ask("echo", value("é&a=b+c"), way...).replies(`"é&a=b+c"`)
		a.ask("echo", "\uFEFF"+value(1)+"\r\n", way...).replies(`1`)
	}
	a.ask("reject", "").failsAs(422, "probe_rejected")
}

func TestACommandMayHaveOneMebibyteAndNoMore(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	fits, entry := appendOfSize(mebibyte)
	over, _ := appendOfSize(mebibyte + 1)
	farOver, _ := appendOfSize(8 * mebibyte)
	for _, way := range [][]option{nil, {chunked}, {header("Expect", "100-continue")}} {
		a.ask("echo", fits, way...).replies(toJSON(entry))
		a.ask("append", over, way...).fails(413, "1 MiB")
		a.ask("append", farOver, append(way, async)...).fails(413, "1 MiB")
	}
	a.ask("append", value(1)).replies(count(1))
}

func TestABodyThatIsCutShortChangesNothing(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	for path, whole := range map[string]string{a.path("/append"): value(1), "/v1/batch": lines(a.mail("append", value(1)))} {
		for _, framing := range []string{
			fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(whole)+1, whole),
			fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n", len(whole), whole),
			fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s", len(whole)+1, whole),
		} {
			conn, err := net.Dial("tcp", strings.TrimPrefix(*shared.url.Load(), "http://"))
			check(t, err)
			check(t, conn.SetDeadline(time.Now().Add(patience)))
			_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s", path, shared.token, framing)
			check(t, err)
			check(t, conn.(*net.TCPConn).CloseWrite())
			answer, _ := io.ReadAll(conn) // Hanging up is an answer too.
			check(t, conn.Close())
			if strings.HasPrefix(string(answer), "HTTP/1.1 2") {
				t.Errorf("POST %s with %q was answered %q", path, framing, answer)
			}
		}
	}
	a.ask("append", value(1)).replies(count(1))
}
