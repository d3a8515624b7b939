package e2e

import (
	"slices"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestEachLineOfABatchHasItsOwnAnswerInOrder(t *testing.T) {
	Parallel(t)
	a, sum := shared.TypeOf(t, probe).Fresh(), shared.TypeOf(t, counter).Fresh()
	keyed := With(sum.Mail("add", `{"by":9007199254740993}`), "idempotency_key", "k")
	answers := shared.Batch(t, Lines(
		With(a.Mail("append", Value("told")), "tell", true), keyed, keyed,
		a.Mail("reject", `{}`), a.Mail("crash", `{}`), a.Mail("append", `{}`), a.Mail("dance", `{}`),
		With(a.Mail("append", Value(1)), "type", "nothing"), With(a.Mail("append", Value(1)), "id", ""),
		With(a.Mail("append", Value(1)), "tel", true),
	)+"{\"type\":\n[]\n"+Lines(a.Mail("append", Value("asked"))))
	Equal(t, "statuses", Statuses(answers), []int{202, 200, 200, 422, 500, 400, 404, 404, 400, 400, 400, 400, 200})
	a.Message(Decode[Letter](answers[0]).MessageID).Is("done")
	answers[2].Replies(`{"value":9007199254740993}`)
	Equal(t, "the rejection", Decode[Problem](answers[3]).Code, "probe_rejected")
	Mentions(t, Decode[Problem](answers[10]).Detail, "line 11")
	a.Logs("told", "asked")
}

func TestABatchMayComeFromAnyEditor(t *testing.T) {
	Parallel(t)
	a := shared.TypeOf(t, probe).Fresh()
	line := func(v any) string { return ToJSON(a.Mail("append", Value(v))) }
	answers := shared.Batch(t, "\uFEFF"+line(0)+"\r\n\r\n \t\n"+line(1)+"\n\n"+line(2), Header("Content-Type", "text/plain"))
	Equal(t, "statuses", Statuses(answers), []int{200, 200, 200})
	Equal(t, "answers to nothing", len(shared.Batch(t, "")), 0)
	a.Logs(0, 1, 2)
}

func TestALongBatchKeepsEachActorsOrder(t *testing.T) {
	Parallel(t)
	const actors, length = 5, 6000
	r, k := Random(t), shared.TypeOf(t, probe)
	var all []Actor
	for range actors {
		all = append(all, k.Fresh())
	}
	sent := map[Actor]int{}
	var batch []Object
	var counts []int
	for range length {
		a := all[r.IntN(actors)]
		batch = append(batch, With(a.Mail("append", Value(sent[a])), "tell", r.IntN(2) == 0))
		sent[a]++
		counts = append(counts, sent[a])
	}
	answers := shared.Batch(t, Lines(batch...), Chunked)
	Equal(t, "answers", len(answers), length)
	for i, answer := range answers {
		if batch[i]["tell"] == true {
			answer.Is(202)
		} else {
			answer.Replies(Count(counts[i]))
		}
	}
	for a, n := range sent {
		a.Logs(Numbers(n)...)
	}
}

func TestAfterAnUnsettledLineThatActorsLaterLinesAreRefused(t *testing.T) {
	Parallel(t)
	k := ownType(t, probe, `{"retry_after":["1h"],"max_mailbox":2}`)
	full, slow, other := k.Fresh(), k.Fresh(), shared.TypeOf(t, counter).Fresh()
	for _, a := range []Actor{full, slow} {
		a.Tell("crash_until", Flaky(1, "blocker")).Reaches(`{"attempts":1}`)
	}
	tell := func(a Actor, v any) Object { return With(a.Mail("append", Value(v)), "tell", true) }

	// The other actor's lines put a long way between the refusal and the last line.
	filler := slices.Repeat([]Object{With(other.Mail("add", `{"by":1}`), "tell", true)}, 3000)
	answers := shared.Batch(t, Lines(tell(full, "fits"), tell(full, "too many"))+Lines(filler...)+Lines(tell(full, "last")))
	Equal(t, "after a 429", Statuses(answers), slices.Concat([]int{202, 429}, slices.Repeat([]int{202}, len(filler)), []int{429}))
	// The mailbox is still full, so only the code shows that the line would not have passed the other.
	Equal(t, "the code after a 429", Decode[Problem](answers[len(answers)-1]).Code, "earlier_line_unsettled")

	got := Statuses(shared.Batch(t, Lines(slow.Mail("append", Value("timed out")), tell(slow, "next"), tell(k.Fresh(), 1)), Param("timeout", "100ms")))
	Equal(t, "after a 504", got, []int{504, 503, 202})

	for a, accepted := range map[Actor]string{full: "fits", slow: "timed out"} {
		a.Resume()
		a.Reaches("/mailbox", `{"depth":0}`)
		a.Logs("blocker", accepted)
	}
}

func TestABatchOverItsLimitChangesNothing(t *testing.T) {
	Parallel(t)
	const limit = 64 * mebibyte
	a := shared.TypeOf(t, probe).Fresh()
	line := Lines(a.Mail("append", Value(1)))
	largest := line + strings.Repeat(" ", limit-len(line))
	shared.Do(t, "POST", "/v1/batch", largest+" ").Fails(413, "64 MiB")
	shared.Do(t, "POST", "/v1/batch", largest+" ", Chunked).Fails(413, "64 MiB")
	shared.Batch(t, largest)[0].Replies(Count(1))

	tooLarge, _ := appendOfSize(mebibyte + 1)
	fits, _ := appendOfSize(mebibyte)
	Equal(t, "statuses", Statuses(shared.Batch(t, Lines(a.Mail("append", tooLarge), a.Mail("append", fits)))), []int{413, 200})
}
