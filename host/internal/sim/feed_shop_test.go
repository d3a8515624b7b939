package sim

import (
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actor"
)

// The behaviour of a run about feeds does as it is told, and writes that in an event.

// The commands.
type (
	Paint struct {
		Tag, Colour string
		Labels      []string
		Deeds       []Deed
		Stock       int // How many more events to store.
	}
	Copy    struct{ Tag string } // From an actor sink.
	Fetched struct {
		actor.Answer[Note]
		Tag string
	}
)

// The events.
type (
	Painted Paint
	Stocked struct{ Tag string }
	Copied  struct{ Tag string }
	Heard   struct{ Tag, Code, Reply string }
)

// Deed is a publish or, with no topic, a fetch.
type Deed struct {
	Note
	Topic, Key string
	Millis     int64 // The delay, or the time-out.
}

// Note is a topic's message, and all that the oracle reads of any entry's data.
type Note struct {
	Tag    string `json:"tag"`
	Colour string `json:"colour"`
}

type Shop struct {
	Colour string
	Sign   struct{ Labels []string }
}

func (s Shop) painted(e Painted) Shop {
	s.Colour, s.Sign.Labels = e.Colour, e.Labels
	return s
}

func unmoved[E any](s Shop, _ E) Shop { return s }

func shopBehaviour() *actor.Behaviour {
	return actor.Define("agent",
		actor.Decide(func(_ Shop, c Paint) actor.Decision {
			d := actor.Emit(Painted(c))
			for i := range c.Stock {
				d = d.Emit(Stocked{fmt.Sprint(c.Tag, ".", i)})
			}
			for _, deed := range c.Deeds {
				if deed.Topic != "" {
					d = d.PublishAfter(deed.Topic, deed.Key, ms(deed.Millis), deed.Note)
				} else {
					d = d.FetchWithin(endpoint, ms(deed.Millis), actor.Request{Method: "POST", Body: deed.Note}, Fetched{Tag: deed.Tag})
				}
			}
			return d
		}),
		actor.Decide(func(_ Shop, c Copy) actor.Decision { return actor.Emit(Copied(c)) }).AllowUnknownFields(),
		actor.Decide(func(_ Shop, c Fetched) actor.Decision { return actor.Emit(Heard{c.Tag, c.Code, c.Reply.Tag}) }),
		actor.Apply(Shop.painted), actor.Apply(unmoved[Stocked]), actor.Apply(unmoved[Copied]), actor.Apply(unmoved[Heard]),
		actor.RetryAfter(time.Millisecond),
	)
}
