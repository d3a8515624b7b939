// Command room is a chat room. What is said in it is its history, which pages watch.
package main

import (
	"strings"
	"unicode/utf8"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

type (
	Say  struct{ Name, Text string } // The command.
	Said Say                         // The event.
	Room struct{ Messages int64 }    // The state, and the reply.
)

func (r Room) say(c Say) actor.Decision {
	said := Said{Name: strings.TrimSpace(c.Name), Text: strings.TrimSpace(c.Text)}
	switch {
	case !fits(said.Name, 40):
		return actor.Reject("invalid_name", "a name must have 1 to 40 characters")
	case !fits(said.Text, 2000):
		return actor.Reject("invalid_text", "a message must have 1 to 2000 characters")
	}
	return actor.Emit(said).Reply(r.said(said))
}

func fits(text string, most int) bool { return text != "" && utf8.RuneCountInString(text) <= most }

func (r Room) said(Said) Room { return Room{r.Messages + 1} }

var room = actor.Define("room",
	actor.Decide(Room.say).Replies(Room{}),
	actor.Apply(Room.said),
)

func init() { actor.Export(room) }
func main() {}
