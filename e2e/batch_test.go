package e2e

import (
	"slices"
	"strings"
	"testing"
)

func TestEachLineOfABatchHasItsOwnAnswerInOrder(t *testing.T) {
	parallel(t)
	a, sum := shared.typeOf(t, probe).fresh(), shared.typeOf(t, counter).fresh()
	keyed := with(sum.mail("add", `{"by":9007199254740993}`), "idempotency_key", "k")
	answers := shared.batch(t, lines(
		with(a.mail("append", value("told")), "tell", true), keyed, keyed,
		a.mail("reject", `{}`), a.mail("crash", `{}`), a.mail("append", `{}`), a.mail("dance", `{}`),
		with(a.mail("append", value(1)), "type", "nothing"), with(a.mail("append", value(1)), "id", ""),
		with(a.mail("append", value(1)), "tel", true),
	)+"{\"type\":\n[]\n"+lines(a.mail("append", value("asked"))))
	equal(t, "statuses", statuses(answers), []int{202, 200, 200, 422, 500, 400, 404, 404, 400, 400, 400, 400, 200})
	a.message(decode[letter](answers[0]).MessageID).is("done")
	answers[2].replies(`{"value":9007199254740993}`)
	equal(t, "the rejection", decode[problem](answers[3]).Code, "probe_rejected")
	mentions(t, decode[problem](answers[10]).Detail, "line 11")
	a.logs("told", "asked")
}

func TestABatchMayComeFromAnyEditor(t *testing.T) {
	parallel(t)
	a := shared.typeOf(t, probe).fresh()
	line := func(v any) string { return toJSON(a.mail("append", value(v))) }
	answers := shared.batch(t, "\uFEFF"+line(0)+"\r\n\r\n \t\n"+line(1)+"\n\n"+line(2), header("Content-Type", "text/plain"))
	equal(t, "statuses", statuses(answers), []int{200, 200, 200})
	equal(t, "answers to nothing", len(shared.batch(t, "")), 0)
	a.logs(0, 1, 2)
}

func TestALongBatchKeepsEachActorsOrder(t *testing.T) {
	parallel(t)
	const actors, length = 5, 6000
	r, k := random(t), shared.typeOf(t, probe)
	var all []actor
	for range actors {
		all = append(all, k.fresh())
	}
	sent := map[actor]int{}
	var batch []object
	var counts []int
	for range length {
		a := all[r.IntN(actors)]
		batch = append(batch, with(a.mail("append", value(sent[a])), "tell", r.IntN(2) == 0))
		sent[a]++
		counts = append(counts, sent[a])
	}
	answers := shared.batch(t, lines(batch...), chunked)
	equal(t, "answers", len(answers), length)
	for i, answer := range answers {
		if batch[i]["tell"] == true {
			answer.is(202)
		} else {
			answer.replies(count(counts[i]))
		}
	}
	for a, n := range sent {
		a.logs(numbers(n)...)
	}
}

func TestAfterAnUnsettledLineThatActorsLaterLinesAreRefused(t *testing.T) {
	parallel(t)
	k := ownType(t, probe, `{"retry_after":["1h"],"max_mailbox":2}`)
	full, slow, other := k.fresh(), k.fresh(), shared.typeOf(t, counter).fresh()
	for _, a := range []actor{full, slow} {
		a.tell("crash_until", flaky(1, "blocker")).reaches(`{"attempts":1}`)
	}
	tell := func(a actor, v any) object { return with(a.mail("append", value(v)), "tell", true) }

	// The other actor's lines put a long way between the refusal and the last line.
	filler := slices.Repeat([]object{with(other.mail("add", `{"by":1}`), "tell", true)}, 3000)
	got := statuses(shared.batch(t, lines(tell(full, "fits"), tell(full, "too many"))+lines(filler...)+lines(tell(full, "last"))))
	equal(t, "after a 429", got, slices.Concat([]int{202, 429}, slices.Repeat([]int{202}, len(filler)), []int{429}))

	got = statuses(shared.batch(t, lines(slow.mail("append", value("timed out")), tell(slow, "next"), tell(k.fresh(), 1)), param("timeout", "100ms")))
	equal(t, "after a 504", got, []int{504, 503, 202})

	for a, accepted := range map[actor]string{full: "fits", slow: "timed out"} {
		a.resume()
		a.reaches("/mailbox", `{"depth":0}`)
		a.logs("blocker", accepted)
	}
}

func TestABatchOverItsLimitChangesNothing(t *testing.T) {
	parallel(t)
	const limit = 64 * mebibyte
	a := shared.typeOf(t, probe).fresh()
	line := lines(a.mail("append", value(1)))
	largest := line + strings.Repeat(" ", limit-len(line))
	shared.do(t, "POST", "/v1/batch", largest+" ").fails(413, "64 MiB")
	shared.do(t, "POST", "/v1/batch", largest+" ", chunked).fails(413, "64 MiB")
	shared.batch(t, largest)[0].replies(count(1))

	tooLarge, _ := appendOfSize(mebibyte + 1)
	fits, _ := appendOfSize(mebibyte)
	equal(t, "statuses", statuses(shared.batch(t, lines(a.mail("append", tooLarge), a.mail("append", fits)))), []int{413, 200})
}
