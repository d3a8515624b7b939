package e2e

import (
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"time"

	"github.com/fasthttp/websocket"
	"golang.org/x/sync/errgroup"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

var limits = slices.Concat(requestLimits, behaviourLimits, settingLimits, countLimits)

func letters(n int) string   { return strings.Repeat("x", n) }
func lists(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// filledTo pads text to a length.
func filledTo(n int, text, with string) string { return text + strings.Repeat(with, n-len(text)) }

func series(n int, format string) (each []string) {
	for i := range n {
		each = append(each, fmt.Sprintf(format, i))
	}
	return each
}

// appending is a limit on the value that a probe appends.
func appending(name string, most int, words string, value func(n int) string) limit {
	return limit{
		name: name, most: most, status: 400, words: words,
		try:  func(s site, n int) verdict { return verdictOf(s.probe().Ask("append", `{"value":`+value(n)+`}`)) },
		kept: func(s site, n int) { s.probe().Get("").Has(`{"state":{"log":[` + value(n) + `]}}`) },
	}
}

func (s site) topicHolds(messages int) {
	s.Get(s.T, "/v1/topics/"+s.name).Has(ToJSON(Object{"messages": messages}))
}

var requestLimits = []limit{
	appending("a command's depth", 256, "256 deep", func(n int) string { return lists(n - 1) }),
	appending("a number's digits", 1000, "1000 digits", func(n int) string { return strings.Repeat("7", n) }),
	appending("the digits of a negative fraction", 1000, "1000 digits", func(n int) string { return "-7." + strings.Repeat("7", n-1) }),
	appending("an exponent", 1000, "1000 digits", func(n int) string { return fmt.Sprint("1e-", n) }),
	{name: "a request's line and headers", most: 16 << 10, status: 431, words: "16384", try: func(s site, n int) verdict {
		return s.do("GET", "/v1/whoami", "", func(r *http.Request) {
			r.Header.Set("Padding", "x")
			head, err := httputil.DumpRequestOut(r, false)
			Check(s.T, err)
			r.Header.Set("Padding", letters(1+n-len(head)))
		})
	}},
	{
		name: "an id with an idempotency key", most: 512, status: 400, words: "512",
		try: func(s site, n int) verdict {
			return verdictOf(s.probe().Actor(filledTo(512, s.name, "%")).Ask("append", Value(1), Key(letters(n))))
		},
		kept: func(s site, n int) {
			s.probe().Actor(filledTo(512, s.name, "%")).Get("/keys/" + letters(n)).Has(`{"reply":{"count":1}}`)
		},
	},
	{
		name: "a type's name", most: 128, status: 400, words: "128",
		try: func(s site, n int) verdict {
			return s.do("PUT", "/v1/types/"+filledTo(n, s.name, "x")+"/module", string(probe.Wasm))
		},
		kept: func(s site, n int) { s.Type(s.T, filledTo(n, s.name, "x")).Fresh().Append(1) },
	},
	{
		name: "a message's key", most: 512, status: 400, words: "512", kept: func(s site, _ int) { s.topicHolds(1) },
		try: func(s site, n int) verdict { return s.do("POST", "/v1/topics/"+s.name, "1", Param("key", letters(n))) },
	},
	{
		name: "a delay", most: int(100 * 365 * 24 * time.Hour / time.Second), status: 400, words: "century",
		try: func(s site, n int) verdict {
			return verdictOf(s.probe().Ask("append", Value(1), Async, Key("k"), Param("delay", fmt.Sprint(n, "s"))))
		},
		kept: func(s site, _ int) {
			due := Decode[Letter](s.probe().Get("/keys/k").Has(`{"status":"scheduled"}`)).Due
			Check(s.T, Unless(due.After(time.Now().AddDate(99, 0, 0)), "it is due at %s", due))
		},
	},
	{name: "a WebSocket's message", most: 1088 << 10, words: "1009", try: func(s site, n int) verdict {
		address := "ws" + strings.TrimPrefix(*s.URL.Load(), "http") + s.probe().Path("/watch?access_token="+s.Token)
		socket, upgrade, err := websocket.DefaultDialer.Dial(address, nil)
		Check(s.T, err)
		defer upgrade.Body.Close()
		defer socket.Close()
		Check(s.T, socket.SetReadDeadline(time.Now().Add(Patience)))
		_ = socket.WriteMessage(websocket.TextMessage, []byte(filledTo(n, ToJSON(s.probe().Mail("echo", Value(1))), " "))) // It may be cut short.
		var answer struct{ Status int }
		for answer.Status == 0 {
			if err := socket.ReadJSON(&answer); err != nil {
				return verdict{detail: err.Error()}
			}
		}
		return verdict{status: answer.Status}
	}},
	{
		name: "a module", most: 64 * mebibyte, status: 413, words: "64 MiB", costly: true,
		try: func(s site, n int) verdict {
			const sectionHead = 1 + 4
			section := binary.AppendUvarint([]byte{0}, uint64(n-len(probe.Wasm)-sectionHead))
			return s.do("PUT", "/v1/types/"+s.name+"/module", filledTo(n, string(probe.Wasm)+string(section)+"\x07padding", "x"))
		},
		kept: func(s site, _ int) { s.Type(s.T, s.name).Fresh().Append(1) },
	},
	{
		name: "a topic's batch", most: 64 * mebibyte, status: 413, words: "64 MiB", costly: true, kept: func(s site, _ int) { s.topicHolds(64) },
		try: func(s site, n int) verdict {
			return s.do("POST", "/v1/topics/"+s.name+"/batch", filledTo(n, strings.Repeat(filledTo(mebibyte-3, `{"data":"`, "x")+"\"}\n", 64), "\n"))
		},
	},
	{
		name: "a topic's batch's lines", most: 1_000_000, status: 413, words: "1000000", costly: true, kept: site.topicHolds,
		try: func(s site, n int) verdict {
			return s.do("POST", "/v1/topics/"+s.name+"/batch", strings.Join(series(n, `{"key":"%d","data":1}`), "\n"))
		},
	},
}

// inflating is a limit on what the inflater makes for a command, whose body is the format with the number.
func inflating(name string, most int, words, command, format string, kept func(site, int)) limit {
	return limit{name: name, most: most, status: 500, words: words, kept: kept, try: func(s site, n int) verdict {
		return verdictOf(s.inflater().Ask(command, fmt.Sprintf(format, n), Key("k")))
	}}
}

func eventOf(size func(n int) int) func(site, int) {
	return func(s site, n int) {
		s.inflater().Reaches("", `{"seq":1}`)
		Equal(s.T, "the event's size", len(s.inflater().Events()[0].Data), size(n))
	}
}

func replyOf(size func(n int) int) func(site, int) {
	return func(s site, n int) {
		Equal(s.T, "the reply's size", len(ToJSON(Decode[struct{ Reply any }](s.inflater().Get("/keys/k").Is(200)).Reply)), size(n))
	}
}

func inBytes(n int) int  { return n }
func inLevels(n int) int { return len(`{"value":}`) + 2*(n-1) }

// stashing sends a probe bodies that it stashes.
func (s site) stashing(bodies []string) verdict {
	a := s.probe()
	var lines strings.Builder
	for _, body := range bodies {
		lines.WriteString(Lines(With(a.Mail("stash_until", body), "tell", true)))
	}
	s.Batch(s.T, lines.String())
	a.Ask("echo", Value(1)).Is(200)
	if dead := a.DeadLetters(Param("id", a.ID)); len(dead) > 0 {
		Equal(s.T, "dead letters", len(dead), 1)
		return verdict{detail: dead[0].Error.Detail}
	}
	return allowed
}

// fetching has a probe call an endpoint that answers with a string of that size.
func (s site) fetching(path string, size int) verdict {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `"`+letters(size-2)+`"`) }))
	defer endpoint.Close()
	s.Do(s.T, "PUT", "/v1/endpoints/"+s.name, ToJSON(Object{"url": endpoint.URL})).Is(200)
	if v := verdictOf(s.probe().Ask("fetch", ToJSON(Object{"endpoint": s.name, "method": "GET", "path": path}))); v != allowed {
		return v
	}
	s.probe().AwaitEntries(1)
	heard := StateOf[struct {
		Log []struct{ Reply, Error string }
	}](s.probe()).Log[0]
	if len(heard.Reply) != size-2 {
		return verdict{detail: heard.Error}
	}
	return allowed
}

const largestPayload = mebibyte + 64<<10

var behaviourLimits = []limit{
	inflating("a reply's size", largestPayload, "1114112", "reply", `{"bytes":%d}`, replyOf(inBytes)),
	inflating("an event's size", largestPayload, "1114112", "emit", `{"count":1,"bytes":%d}`, eventOf(inBytes)),
	inflating("a send's size", largestPayload, "1114112", "tell", `{"bytes":%d}`, eventOf(inBytes)),
	inflating("a reply's depth", 1024, "1024", "reply", `{"depth":%d}`, replyOf(inLevels)),
	inflating("an event's depth", 1024, "1024", "emit", `{"count":1,"depth":%d}`, eventOf(inLevels)),
	inflating("a send's depth", 1024, "1024", "tell", `{"depth":%d}`, eventOf(inLevels)),
	inflating("a turn's events", 10_000, "10000", "emit", `{"count":%d}`, func(s site, n int) { Equal(s.T, "events", len(s.inflater().Events()), n) }),
	{
		name: "a turn's result", most: 16 * mebibyte, slack: 4 << 10, status: 500, words: "16777216", costly: true,
		try: func(s site, n int) verdict {
			return verdictOf(s.inflater().Ask("emit", ToJSON(Object{"count": 16, "bytes": n / 16})))
		},
		kept: func(s site, _ int) { Equal(s.T, "events", len(s.inflater().Events()), 16) },
	},
	{name: "a state", most: 64 * mebibyte, slack: 1 << 10, status: 500, words: "67108864", costly: true, try: func(s site, n int) verdict {
		a := s.OwnType(s.T, inflater, `{"memory_mb":1024}`).Fresh()
		a.Ask("grow", ToJSON(Object{"bytes": n})).Is(200)
		state := a.Get("")
		Check(s.T, Unless(state.Status != 200 || len(state.Body) > n, "the state has only %d bytes", len(state.Body)))
		return verdictOf(state)
	}},
	{
		name: "a timer's name", most: 512, status: 500, words: "512",
		try: func(s site, n int) verdict {
			return verdictOf(s.probe().Ask("remind", ToJSON(Object{"name": letters(n), "after_ms": 1e9, "value": 1})))
		},
		kept: func(s site, n int) { Equal(s.T, "the timer", s.probe().Timers()[0].Name, letters(n)) },
	},
	{
		name: "a stash's messages", most: 10_000, words: "10000 messages", costly: true,
		try:  func(s site, n int) verdict { return s.stashing(series(n, `{"count":1,"value":%d}`)) },
		kept: func(s site, n int) { s.probe().Get("/mailbox").Has(ToJSON(Object{"stashed": n})) },
	},
	{
		name: "a stash's bytes", most: 32 * mebibyte, words: "32 MiB", costly: true,
		try: func(s site, n int) verdict {
			body := func(size int) string { return filledTo(size-2, `{"count":1,"value":"`, "x") + `"}` }
			return s.stashing(append(slices.Repeat([]string{body(mebibyte / 2)}, 63), body(n-63*mebibyte/2)))
		},
		kept: func(s site, _ int) { s.probe().Get("/mailbox").Has(`{"stashed":64}`) },
	},
	{name: "a fetch's method and path", most: 8 << 10, status: 500, words: "8192", try: func(s site, n int) verdict {
		return s.fetching(filledTo(n-len("GET "), "/", "x"), 3)
	}},
	{name: "a fetch's response", most: mebibyte, words: "too_large", try: func(s site, n int) verdict { return s.fetching("/", n) }},
}

// setting is a limit on a type's setting.
func setting(name string, most int, words string, value func(n int) Object) limit {
	return limit{
		name: name, most: most, status: 400, words: words,
		try: func(s site, n int) verdict {
			s.Deploy(s.T, s.name, counter.Wasm)
			return s.do("PATCH", "/v1/types/"+s.name, ToJSON(value(n)))
		},
		kept: func(s site, n int) {
			s.Get(s.T, "/v1/types/"+s.name).Has(ToJSON(value(n)))
			s.Type(s.T, s.name).Fresh().Ask("add", `{"by":1}`).Is(200)
		},
	}
}

// sinking is a limit on a sink, to which nothing is delivered.
func sinking(name string, most int, words string, sink func(url string, n int) Object) limit {
	return limit{
		name: name, most: most, status: 400, words: words,
		try: func(s site, n int) verdict {
			return s.do("PUT", "/v1/subscriptions/"+s.name, ToJSON(Object{"source": Object{"topic": s.name}, "sink": sink(*shared.URL.Load(), n)}))
		},
		kept: func(s site, _ int) { s.Get(s.T, "/v1/subscriptions/"+s.name).Has(`{"status":"running"}`) },
	}
}

// indexed counts the probes of the site's type that have a value in their log.
func (s site) indexed(value int) int {
	return Decode[struct{ Count int }](s.Insist(s.T, "GET", fmt.Sprintf("/v1/types/%s/count?where.log=%d", s.name, value), "").Is(200)).Count
}

var settingLimits = []limit{
	setting("a ladder's steps", 100, "100", func(n int) Object { return Object{"retry_after": series(n, "%ds")} }),
	setting("indexes", 16, "16", func(n int) Object { return Object{"indexes": series(n, "f%d")} }),
	setting("a field's path", 256, "256", func(n int) Object { return Object{"indexes": []string{letters(n)}} }),
	setting("fuel", 1e12, "1000000000000", func(n int) Object { return Object{"fuel": n} }),
	setting("an instance's memory", 2048, "2048", func(n int) Object { return Object{"memory_mb": n} }),
	sinking("a lease", 12*60*60*1000, "12h", func(_ string, n int) Object { return Object{"pull": Object{"lease": fmt.Sprint(n, "ms")}} }),
	sinking("a sink's batch", 10_000, "10000", func(url string, n int) Object { return Object{"webhook": Object{"url": url, "batch": n}} }),
	sinking("a webhook's headers", 16<<10, "16384", func(url string, n int) Object {
		return Object{"webhook": Object{"url": url, "headers": Object{"A": letters(n - 1)}}}
	}),
	{name: "an endpoint's headers", most: 16 << 10, status: 400, words: "16384", try: func(s site, n int) verdict {
		return s.do("PUT", "/v1/endpoints/"+s.name, ToJSON(Object{"url": *shared.URL.Load(), "headers": Object{"A": letters(n - 1)}}))
	}},
	{
		name: "a body of settings", most: mebibyte, status: 413, words: "1 MiB",
		try: func(s site, n int) verdict {
			return s.do("PUT", "/v1/subscriptions/"+s.name, filledTo(n-3, `{"source":{"topic":"a"},"sink":{"pull":{}},"filter":{"key_prefix":"`, "x")+`"}}`)
		},
		kept: func(s site, _ int) { s.Get(s.T, "/v1/subscriptions/"+s.name).Has(`{"status":"running"}`) },
	},
	{name: "a search's conditions", most: 32, status: 400, words: "32", try: func(s site, n int) verdict {
		k := s.OwnType(s.T, counter, `{"indexes":["value"]}`)
		return verdictOf(s.Insist(s.T, "GET", "/v1/actors/"+k.Name+"?"+strings.Repeat("where.value=1&", n), ""))
	}},
	{
		name: "an actor's indexed values", most: 100_000, words: "left out", costly: true,
		try: func(s site, n int) verdict {
			s.Deploy(s.T, s.name, probe.Wasm)
			a := s.Type(s.T, s.name).Actor("a")
			a.Set(`{"indexes":["log"]}`)
			a.Ask("append", `{"value":[`+strings.Join(series(n, "%d"), ",")+`]}`).Is(200)
			if s.indexed(n-1) == 0 {
				return verdict{detail: "it is left out"}
			}
			return allowed
		},
		kept: func(s site, n int) {
			Equal(s.T, "those found", []int{s.indexed(0), s.indexed(n - 1), s.indexed(n)}, []int{1, 1, 0})
		},
	},
	{name: "a token's name", most: 128, status: 400, words: "128", try: func(s site, n int) verdict {
		return s.do("POST", "/v1/tokens", ToJSON(Object{"name": letters(n), "role": "read"}))
	}},
	{name: "a token's list", most: 1000, status: 400, words: "1000", try: func(s site, n int) verdict {
		issued := s.Do(s.T, "POST", "/v1/tokens", ToJSON(Object{"name": s.name, "role": "call", "ids": series(n, "%512d")}))
		if issued.Status != 201 {
			return verdictOf(issued)
		}
		bearer := Header("Authorization", "Bearer "+Decode[struct{ Token string }](issued).Token)
		return verdictOf(s.probe().Actor(fmt.Sprintf("%512d", n-1)).Ask("echo", Value(1), bearer))
	}},
}

// counting is a limit on how many a list may hold, to which add adds one.
func counting(name string, most int, add func(s site, name string) Response) limit {
	held := func(s site) int { return len(List[struct{}](s.T, s.Host, "/v1/"+name, 10_000)) }
	return limit{
		name: name, most: most, status: 409, words: fmt.Sprint(most), costly: true,
		try: func(s site, n int) verdict {
			var adding errgroup.Group
			adding.SetLimit(64)
			for range n - held(s) - 1 {
				adding.Go(func() error { return add(s, Unique(s.name)).Lacks(`{}`) })
			}
			Check(s.T, adding.Wait())
			return verdictOf(add(s, s.name))
		},
		kept: func(s site, n int) { Equal(s.T, name, held(s), n) },
	}
}

// These come last, since they leave no room for the others.
var countLimits = []limit{
	counting("sources", 256, func(s site, name string) Response {
		noKafka := Object{"brokers": []string{strings.TrimPrefix(*shared.URL.Load(), "http://")}, "topic": name}
		made := s.Do(s.T, "PUT", "/v1/sources/"+name, ToJSON(Object{"kafka": noKafka, "type": probe.Name, "command": "append"}))
		s.Do(s.T, "POST", "/v1/sources/"+name+"/pause", "")
		return made
	}),
	counting("tokens", 10_000, func(s site, name string) Response {
		return s.Do(s.T, "POST", "/v1/tokens", ToJSON(Object{"name": name, "role": "read"}))
	}),
}
