package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// spellWhole writes a number with its point anywhere, as a schema's integer may be.
func spellWhole(r *rand.Rand, n int64) string {
	digits, zeros := strconv.FormatInt(n, 10), r.IntN(3)*r.IntN(400)
	point, e := 1+r.IntN(len(digits)), []string{"e", "E"}[r.IntN(2)]
	switch r.IntN(3) {
	case 0:
		return fmt.Sprintf("%s%s%s-%d", digits, strings.Repeat("0", zeros), e, zeros)
	case 1:
		return fmt.Sprintf("0.%s%s%s+%03d", strings.Repeat("0", zeros), digits, e, zeros+len(digits))
	}
	return fmt.Sprintf("%s.%s0%s%d", digits[:point], digits[point:], e, len(digits)-point)
}

// spellText escapes some of the letters.
func spellText(r *rand.Rand, text string) string {
	var spelt strings.Builder
	for _, letter := range text {
		if r.IntN(2) == 0 && letter >= ' ' && letter != '"' && letter != '\\' {
			spelt.WriteRune(letter)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, letter) {
			fmt.Fprintf(&spelt, []string{`\u%04x`, `\u%04X`}[r.IntN(2)], unit)
		}
	}
	return `"` + spelt.String() + `"`
}

func anySpellingIsReadAsTheHostDoes(t *testing.T, m *Module) {
	k, r := shared.TypeOf(t, m), Random(t)
	for _, hops := range []int64{math.MaxInt64, 1<<53 + 1, 1e18, 2, 1 + r.Int64N(1<<40)} {
		for range 3 {
			sender, receiver := k.Fresh(), k.Actor(Unique("\x00\x7f\"\\/é\u2028\uFEFF\uFFFF🦀"))
			receiver.Ask("stop", `{}`).Is(200) // So it keeps what it is sent.
			body := fmt.Sprintf("{%s:%s,%s:%s}", spellText(r, "to"), spellText(r, receiver.ID), spellText(r, "hops"), spellWhole(r, hops))
			t.Log(body)
			sender.Ask("relay", body).Is(200)
			receiver.Reaches("/mailbox", ToJSON(Object{"head": Object{"body": Object{"hops": hops - 1}}}))
		}
	}
	for _, zero := range []string{"-0", "-0.0", "0e1000", "0E-1000"} {
		k.Fresh().Ask("relay", `{"to":"nobody","hops":`+zero+`}`).Is(200)
	}
}

func theDeepestAndLongestValuesComeBack(t *testing.T, m *Module) {
	const levels = 255 // With the body itself, all that the host takes.
	for _, v := range []string{
		strings.Repeat("[", levels) + strings.Repeat("]", levels), strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels),
		"-" + strings.Repeat("7", 1000), "0." + strings.Repeat("7", 999),
	} {
		a := shared.TypeOf(t, m).Fresh()
		a.Ask("echo", `{"value":`+v+`}`).Replies(v)
		a.Ask("append", `{"value":`+v+`}`).Replies(Count(1))
		a.Get("").Has(`{"state":{"log":[` + v + `]}}`)
	}
}
