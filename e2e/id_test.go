package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var awkwardIDs = []string{
	"a", "A", "a/", "/a", "a/b", "a//b", "a%2Fb", "a.b", "a b", "a+b", "a ", " a", "a\x00", "a\x00b", "a/events",
	"/", ".", "..", "../..", "*", ">", "a.*", "a.>", "%", "%25", "%zz", " ", "\x00", "\r\n", "?x=1", "#", `\`, `"`, "events",
	"\u00e9", "e\u0301", "漢字", "🦀", "\uFEFF", "\uFFFD", "\U0010FFFF", strings.Repeat("x", 512), strings.Repeat("🦀", 128),
}

func TestAnIDIsAnyUTF8ComparedExactly(t *testing.T) {
	parallel(t)
	h := startHost(t, probe)
	k := h.typeOf(t, probe)
	for _, id := range awkwardIDs {
		a := k.actor(id)
		a.ask("append", value(id), key("the same for all")).replies(count(1))
		h.batch(t, lines(a.mail("append", value("batch"))))[0].replies(count(2))
		k.actor("a").send(a.mail("append", value("sent")))
	}
	h.kill(t)
	check(t, os.RemoveAll(filepath.Join(h.dir, "state")))
	h.start(t)
	for _, id := range awkwardIDs {
		a := k.actor(id)
		a.logs(id, "batch", "sent")
		a.get("").has(toJSON(object{"type": "probe", "id": id, "seq": 3}))
	}
	h.get(t, "/v1/actors/probe/%2E%2e").has(`{"id":".."}`)
	h.get(t, "/v1/actors/probe/a%2fb").has(`{"id":"a/b"}`)

	var listed []string
	for _, item := range list[struct{ ID string }](t, h, "/v1/actors/probe", 1) {
		listed = append(listed, item.ID)
	}
	equal(t, "the actors", listed, slices.Sorted(slices.Values(awkwardIDs)))
}

func TestAnIDThatIsEmptyTooLongOrNotUTF8IsRefused(t *testing.T) {
	parallel(t)
	k := shared.typeOf(t, counter)
	for id, cause := range map[string]string{"": "512", strings.Repeat("x", 513): "512", strings.Repeat("é", 257): "512", "\xff": "UTF-8", "\xed\xa0\x80": "UTF-8"} {
		k.actor(id).ask("add", `{"by":1}`).fails(400, cause)
		k.actor(id).get("/events").fails(400, cause)
	}
}
