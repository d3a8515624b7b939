package httpapi

import (
	"bytes"
	"encoding/json"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
)

// members is the standard library's reading of an object, with each name as it is written.
func members(t *testing.T, text []byte) (all map[string]json.RawMessage) {
	t.Helper()
	if err := json.Unmarshal(text, &all); err != nil || !jsontext.Value(text).IsValid() {
		t.Fatalf("%q is accepted: %v", text, err)
	}
	return all
}

func textOf(value json.RawMessage) (text string) {
	_ = json.Unmarshal(value, &text) // What is missing is empty.
	return text
}

// A command reads the same in a batch, on a socket and to the standard library.
func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{
		`{"type":"a","id":"\u00e9","command":"c","body":{"n":1e2},"tell":true,"delay":"1s","idempotency_key":"k"}`,
		`{"ref":[1,` + "\n" + `"é"],"type":"a","id":"b","command":"c","body":null,"at":"2030-01-31 09:30:00 01:00"}`,
		`{"type":"a","id":"b","ID":"c","command":"c"}`, `{"type":"a","id":"b","\u0069d":"c","command":"c"}`, "{\"ref\":\"\xff\"}", `[]`, `null`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		message := parseMessage(line)
		if message.problem != nil {
			if answer := appendAnswer(nil, &engine.Answer{Problem: message.problem}, nil); message.problem.Status != 400 || !jsontext.Value(answer).IsValid() || bytes.Count(answer, []byte{'\n'}) != 1 {
				t.Fatalf("%q is answered with %q", line, answer)
			}
		}
		if message.ref != nil && !json.Valid(appendLine(nil, message.ref)) {
			t.Fatalf("%q has the ref %q", line, message.ref)
		}
		line = intake.TrimJSON(line)
		c, p := parseLine(line)
		if p != nil {
			if message.problem == nil && message.ref == nil {
				t.Fatalf("a socket takes %q, and a batch says %v", line, p)
			}
			return
		}
		m := members(t, line)
		if c.To.Type != textOf(m["type"]) || c.To.ID != textOf(m["id"]) || c.Name != textOf(m["command"]) || c.Key != textOf(m["idempotency_key"]) ||
			c.Tell != (string(m["tell"]) == "true") || !bytes.Equal(c.Body, m["body"]) && string(m["body"]) != "null" {
			t.Fatalf("%q is read as %+v", line, c)
		}
		if message.command == nil || !reflect.DeepEqual(*c, *message.command) {
			t.Fatalf("%q is %+v in a batch, and on a socket %+v, %v", line, c, message.command, message.problem)
		}
	})
}

func FuzzTopicLine(f *testing.F) {
	for _, seed := range []string{`{"key":"\u00e9","data":{"a":[1]}}`, `{ "data" : "x" , "key" : null }`, `{"data":1,"data":2}`, `{"data":1} 2`, `{"key":[],"data":1}`} {
		f.Add([]byte(seed))
	}
	reader := new(postReader) // As in a batch, it has read other lines.
	f.Fuzz(func(t *testing.T, line []byte) {
		line = intake.TrimJSON(line)
		post, p := reader.read(line)
		if p == nil {
			m := members(t, line)
			if delete(m, "key"); len(m) != 1 || !bytes.Equal(post.Data, m["data"]) || post.Key != textOf(members(t, line)["key"]) {
				t.Fatalf("%q is read as %+v", line, post)
			}
		} else if jsontext.Value(line).IsValid() && len(line) < 256 {
			if _, p := reader.read([]byte(`{"data":` + string(line) + `}`)); p != nil {
				t.Fatalf("%q is refused as data: %v", line, p)
			}
		}
	})
}

func callOf(target string) *call {
	c := &call{RequestCtx: new(fasthttp.RequestCtx)}
	c.Request.SetRequestURI(target)
	return c
}

// Whatever an id holds, its path leads to it, and to no other route.
func FuzzPath(f *testing.F) {
	for _, id := range []string{"a", "a/b", "..", "%2F", "?#", "mailbox", "//a", "://", " +"} {
		f.Add(id, "add")
	}
	f.Fuzz(func(t *testing.T, id, command string) {
		path := string(callOf("/v1/actors/order/" + url.PathEscape(id) + "/" + url.PathEscape(command) + "?timeout=1s").URI().PathOriginal())
		var fitting []string
		for _, r := range routes {
			if args := new([3]string); r.method == "POST" && r.match(path, args) {
				gotID, _ := url.PathUnescape(args[1])
				gotCommand, _ := url.PathUnescape(args[2])
				fitting = append(fitting, r.pattern, gotID, gotCommand)
			}
		}
		if want := []string{"/v1/actors/{type}/{id}/{command}", id, command}; !reflect.DeepEqual(fitting, want) {
			t.Fatalf("%q fits %q, want %q", path, fitting, want)
		}
	})
}

// A tell is held back just as net/url reads its query, or else is refused.
func FuzzSchedule(f *testing.F) {
	for _, seed := range []string{"delay=1.5s", "at=2030-01-31T09:30:00+01:00", "prepare&check=actor:a/b%2Fc/d&check_after=1m", "delay=1s&d%65lay=2s", "prepare=0&check=endpoint:a", "=1&&delay"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		c, got := callOf("/?"+query), new(intake.Command)
		given, err := url.ParseQuery(query)
		if p := c.checkParameters(holding); p != nil || c.holdBack(got) != nil || err != nil || strings.ContainsFunc(query, func(r rune) bool { return r <= ' ' || r == '#' || r == 0x7f }) {
			return
		}
		delay, _ := schedule.ParseDuration(given.Get("delay"))
		at, _ := schedule.ParseTime(given.Get("at"))
		if got.Delay != delay || !got.At.Equal(at) || got.Prepare != nil && !given.Has("prepare") {
			t.Fatalf("%q is read as %+v", query, got)
		}
		for name, values := range given {
			if name != "" && (len(values) > 1 || !strings.Contains(" "+holding+" ", " "+name+" ")) {
				t.Fatalf("%q is accepted", query)
			}
		}
	})
}
