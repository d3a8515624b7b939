package e2e

import (
	"slices"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var awkwardIDs = []string{
	"a", "A", "a/", "/a", "a/b", "a//b", "a%2Fb", "a.b", "a b", "a+b", "a ", " a", "a\x00", "a\x00b", "a/events",
	"/", ".", "..", "../..", "*", ">", "a.*", "a.>", "%", "%25", "%zz", " ", "\x00", "\r\n", "?x=1", "#", `\`, `"`, "events",
	"\u00e9", "e\u0301", "漢字", "🦀", "\uFEFF", "\uFFFD", "\U0010FFFF", strings.Repeat("x", 512), strings.Repeat("🦀", 128),
}

func TestAnIDIsAnyUTF8ComparedExactly(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	k := h.TypeOf(t, probe)
	for _, id := range awkwardIDs {
		a := k.Actor(id)
		a.Ask("append", Value(id), Key("the same for all")).Replies(Count(1))
		h.Batch(t, Lines(a.Mail("append", Value("batch"))))[0].Replies(Count(2))
		k.Actor("a").Send(a.Mail("append", Value("sent")))
	}
	h.Kill(t)
	h.LoseState(t)
	h.Start(t)
	for _, id := range awkwardIDs {
		a := k.Actor(id)
		a.Logs(id, "batch", "sent")
		a.Get("").Has(ToJSON(Object{"type": "probe", "id": id, "seq": 3}))
	}
	h.Get(t, "/v1/actors/probe/%2E%2e").Has(`{"id":".."}`)
	h.Get(t, "/v1/actors/probe/a%2fb").Has(`{"id":"a/b"}`)

	var listed []string
	for _, item := range List[struct{ ID string }](t, h, "/v1/actors/probe", 1) {
		listed = append(listed, item.ID)
	}
	Equal(t, "the actors", listed, slices.Sorted(slices.Values(awkwardIDs)))
}

func TestAnIDThatIsEmptyTooLongOrNotUTF8IsRefused(t *testing.T) {
	Parallel(t)
	k := shared.TypeOf(t, counter)
	for id, cause := range map[string]string{"": "512", strings.Repeat("x", 513): "512", strings.Repeat("é", 257): "512", "\xff": "UTF-8", "\xed\xa0\x80": "UTF-8"} {
		k.Actor(id).Ask("add", `{"by":1}`).Fails(400, cause)
		k.Actor(id).Get("/events").Fails(400, cause)
	}
}
