package catalog

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/store/entry"
)

var tooLong = fmt.Sprintf("the response has more than the %d bytes that are allowed", MaxBody)

// Responded is what an endpoint's response means to a behaviour, and whether another try might
// fare better. The body may be cut one byte past [MaxBody]. hide takes the secrets out of it.
func Responded(status int, body []byte, hide func([]byte) []byte) (outcome entry.Outcome, again bool) {
	switch cut := len(body) > MaxBody; {
	case cut && status/100 == 2:
		return FetchFailed("too_large", tooLong), false
	case cut: // Perhaps within a secret.
		body = []byte(tooLong)
	}
	if body = hide(bytes.TrimPrefix(body, []byte("\uFEFF"))); status/100 == 2 {
		return replyOf(body), false
	}
	return FetchFailed("http_"+strconv.Itoa(status), string(body)), status == 408 || status == 429 || status/100 == 5
}

func replyOf(body []byte) entry.Outcome {
	reply := bytes.Trim(body, " \t\r\n")
	switch {
	case len(reply) == 0:
		reply = []byte("{}")
	case schema.Deeper(reply, schema.MaxReplyDepth):
		return FetchFailed("too_large", fmt.Sprintf("the response is nested more than %d deep", schema.MaxReplyDepth))
	case !jsontext.Value(reply).IsValid():
		reply, _ = jsontext.AppendQuote(nil, body) // What is not UTF-8 becomes U+FFFD.
	}
	if len(reply) > MaxBody {
		return FetchFailed("too_large", tooLong+", once it is written as JSON")
	}
	return entry.Outcome{Status: problem.OK, Reply: reply}
}

// FetchTimedOut is the outcome of a fetch that has had no response by its deadline.
func FetchTimedOut() entry.Outcome {
	return FetchFailed("timeout", "the endpoint did not answer in time")
}

// FetchFailed is the outcome of a fetch that gives no reply.
func FetchFailed(code, detail string) entry.Outcome {
	return entry.Outcome{Status: problem.Rejected, Code: code, Detail: problem.Clip(detail)}
}
