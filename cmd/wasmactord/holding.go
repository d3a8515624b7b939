package main

import (
	"fmt"
	"time"

	"github.com/wasmactor/wasmactor/host/client"
)

// holding holds the flags that schedule or prepare a tell or a publish.
type holding struct {
	Delay      time.Duration `xor:"when" placeholder:"DURATION" help:"Deliver after this long, such as 1500ms or 30m."`
	At         string        `xor:"when" placeholder:"TIME" help:"Deliver at this RFC 3339 time."`
	Prepare    bool          `help:"Hold the message until it is committed or cancelled."`
	Check      string        `placeholder:"WHO" help:"Who to ask about a prepared message left undecided: endpoint:NAME or actor:TYPE/ID/COMMAND."`
	CheckAfter time.Duration `placeholder:"DURATION" help:"How long a prepared message may stay undecided before that."`
}

func (f *holding) hold() (hold client.Hold, err error) {
	hold = client.Hold{Delay: f.Delay, Prepare: f.Prepare, Check: f.Check, CheckAfter: f.CheckAfter}
	if f.At != "" {
		if hold.At, err = time.Parse(time.RFC3339, f.At); err != nil {
			return hold, fmt.Errorf("--at %q is not an RFC 3339 time; an hour from now is %s",
				f.At, time.Now().Add(time.Hour).Format(time.RFC3339))
		}
	}
	return hold, nil
}
