package e2e

import (
	"net/http"
	"strings"
	"testing"
)

func TestTheTokenIsCheckedBeforeAllElse(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, counter).fresh()
	tooLarge, _ := appendOfSize(2 * mebibyte)
	for _, credentials := range []option{
		anonymous, header("Authorization", "Bearer "), header("Authorization", "Bearer wrong"), header("Authorization", shared.token),
		header("Authorization", "Bearer "+shared.token[1:]), header("Authorization", "Bearer "+shared.token+"x"),
	} {
		for _, r := range [][3]string{
			{"POST", a.path("/add"), `{"by":1}`},
			{"POST", a.path("/add"), `{"by":`},
			{"POST", a.path("/add"), tooLarge},
			{"POST", a.path("/add?dealy=1"), `{"by":1}`},
			{"POST", "/v1/batch", lines(a.mail("add", `{"by":1}`))},
			{"POST", "/v1/actors/nothing/1/add", `{}`},
			{"PUT", "/v1/types/junk/module", "junk"},
			{"PATCH", a.path(""), ""},
			{"GET", a.path(""), ""},
			{"GET", "/v1/types", ""},
			{"GET", "/v1/dead-letters", ""},
			{"GET", "/v1/nothing", ""},
			{"GET", "/healthz/../v1/types", ""},
		} {
			shared.do(t, r[0], r[1], r[2], credentials).fails(401, "token")
		}
	}
	a.ask("add", `{"by":1}`, header("Authorization", "bearer "+shared.token)).replies(value(1))
	if strings.Contains(shared.output.String(), shared.token) {
		t.Error("the token is in the host's log")
	}
}

func TestHealthNeedsNoToken(t *testing.T) {
	parallel(t)
	shared.get(t, "/healthz", anonymous).is(200)
	shared.get(t, "/readyz", anonymous).is(200)
}

func TestDevAnswersOnlyLoopbackHostsAndOrigins(t *testing.T) {
	parallel(t)
	h := newHost(t)
	h.args = []string{"dev"}
	h.start(t)
	h.deploy(t, counter.name, counter.wasm)
	a := h.typeOf(t, counter).fresh()
	// Only the header changes: the request still goes to the host's own address.
	named := func(name string) option { return func(r *http.Request) { r.Host = name } }
	for _, foreign := range []option{
		named("example.test"), named("localhost.example.test:8080"), named("127.0.0.1.example.test"), named("192.0.2.1"),
		header("Origin", "https://example.test"), header("Origin", "http://localhost.example.test"),
		header("Origin", "http://localhost@example.test"), header("Origin", "null"),
	} {
		a.ask("add", `{"by":1}`, anonymous, foreign).fails(403)
		h.get(t, "/v1/types", anonymous, foreign).fails(403)
	}
	for i, local := range []option{
		named("localhost:8080"), named("127.0.0.1"), named("[::1]:8080"),
		header("Origin", "http://localhost:5173"), header("Origin", "http://127.0.0.1:3000"),
	} {
		a.ask("add", `{"by":1}`, anonymous, local).replies(value(i + 1))
	}
}
