package e2e

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestTheTokenIsCheckedBeforeAllElse(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, counter).Fresh()
	tooLarge, _ := appendOfSize(2 * mebibyte)
	for _, credentials := range []Option{
		Anonymous, Header("Authorization", "Bearer "), Header("Authorization", "Bearer wrong"), Header("Authorization", shared.Token),
		Header("Authorization", "Bearer "+shared.Token[1:]), Header("Authorization", "Bearer "+shared.Token+"x"),
	} {
		for _, r := range [][3]string{
			{"POST", a.Path("/add"), `{"by":1}`},
			{"POST", a.Path("/add"), `{"by":`},
			{"POST", a.Path("/add"), tooLarge},
			{"POST", a.Path("/add?dealy=1"), `{"by":1}`},
			{"POST", "/v1/batch", Lines(a.Mail("add", `{"by":1}`))},
			{"POST", "/v1/actors/nothing/1/add", `{}`},
			{"PUT", "/v1/types/junk/module", "junk"},
			{"PATCH", a.Path(""), ""},
			{"GET", a.Path(""), ""},
			{"GET", "/v1/types", ""},
			{"GET", "/v1/dead-letters", ""},
			{"GET", "/v1/nothing", ""},
			{"GET", "/healthz/../v1/types", ""},
		} {
			shared.Do(t, r[0], r[1], r[2], credentials).Fails(401, "token")
		}
	}
	a.Ask("add", `{"by":1}`, Header("Authorization", "bearer "+shared.Token)).Replies(Value(1))
	if strings.Contains(shared.Output.String(), shared.Token) {
		t.Error("the token is in the host's log")
	}
}

func TestHealthNeedsNoToken(t *testing.T) {
	Parallel(t)
	shared.Get(t, "/healthz", Anonymous).Is(200)
	shared.Get(t, "/readyz", Anonymous).Is(200)
}

func TestDevAnswersOnlyLoopbackHostsAndOrigins(t *testing.T) {
	Parallel(t)
	h := NewHost(t)
	h.Args = []string{"dev"}
	h.Start(t)
	h.Deploy(t, counter.Name, counter.Wasm)
	a := h.TypeOf(t, counter).Fresh()
	// Only the header changes: the request still goes to the host's own address.
	named := func(name string) Option { return func(r *http.Request) { r.Host = name } }
	for _, foreign := range []Option{
		named("example.test"), named("localhost.example.test:8080"), named("127.0.0.1.example.test"), named("192.0.2.1"),
		Header("Origin", "https://example.test"), Header("Origin", "http://localhost.example.test"),
		Header("Origin", "http://localhost@example.test"), Header("Origin", "null"),
	} {
		a.Ask("add", `{"by":1}`, Anonymous, foreign).Fails(403)
		h.Get(t, "/v1/types", Anonymous, foreign).Fails(403)
	}
	for i, local := range []Option{
		named("localhost:8080"), named("127.0.0.1"), named("[::1]:8080"),
		Header("Origin", "http://localhost:5173"), Header("Origin", "http://127.0.0.1:3000"),
	} {
		a.Ask("add", `{"by":1}`, Anonymous, local).Replies(Value(i + 1))
	}
}
