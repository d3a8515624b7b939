package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

type (
	// Publish adds a value to a topic.
	Publish struct {
		Topic, Key string
		Value      actor.JSON
		AfterMs    int64 `json:",omitempty"`
	}
	// Fetch calls an endpoint. It ends as a Call does.
	Fetch struct {
		Endpoint, Method, Path string
		Body                   actor.JSON `json:",omitempty"`
		TimeoutMs              int64      `json:",omitempty"`
	}
)

func (p Probe) publish(c Publish) actor.Decision {
	return p.accept().PublishAfter(c.Topic, c.Key, ms(c.AfterMs), c.Value)
}

func (p Probe) fetch(c Fetch) actor.Decision {
	request := actor.Request{Method: c.Method, Path: c.Path}
	if c.Body != "" {
		request.Body = c.Body
	}
	return p.accept().FetchWithin(c.Endpoint, ms(c.TimeoutMs), request, Answered{})
}
