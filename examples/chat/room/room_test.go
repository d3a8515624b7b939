package main

import (
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

func TestWhatIsSaidIsTrimmedAndCounted(t *testing.T) {
	actortest.Given(t, room, Said{Name: "Ada", Text: "Hello"}).
		When(Say{Name: " Bo ", Text: "<b>Hi</b>\n"}).
		Then(Said{Name: "Bo", Text: "<b>Hi</b>"}).Replied(Room{Messages: 2})
}

func TestLimitsCountCharacters(t *testing.T) {
	actortest.Given(t, room).
		When(Say{Name: " ", Text: "Hi"}).Rejected("invalid_name").
		When(Say{Name: strings.Repeat("é", 41), Text: "Hi"}).Rejected("invalid_name").
		When(Say{Name: "Ada", Text: "\n"}).Rejected("invalid_text").
		When(Say{Name: "Ada", Text: strings.Repeat("é", 2001)}).Rejected("invalid_text").
		When(Say{Name: strings.Repeat("é", 40), Text: strings.Repeat("é", 2000)}).Replied(Room{Messages: 1})
}
