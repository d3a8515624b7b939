package client

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// maxProblemBytes bounds what is read of an error answer, which may come from a
// proxy or from the wrong server altogether.
const maxProblemBytes = 2 << 20

// Problem is an error answer: an RFC 9457 problem document.
type Problem struct {
	Status int    `json:"status"`
	Code   string `json:"code"` // Stable. In a 422 it is the behaviour's own.
	Detail string `json:"detail"`
	// MessageID names a message whose outcome can be looked up later.
	MessageID string `json:"message_id,omitempty"`
}

func (p *Problem) Error() string {
	return fmt.Sprintf("%s (%d %s)", p.Detail, p.Status, p.Code)
}

func readProblem(resp *http.Response) *Problem {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxProblemBytes)) // A part of a document will not parse.
	p := parseProblem(resp.StatusCode, body)
	p.Status = resp.StatusCode
	return p
}

func parseProblem(status int, document []byte) *Problem {
	var p Problem
	if json.Unmarshal(document, &p) != nil || p.Code == "" {
		return unexpected(status, "%.200q, which is not a problem document", document)
	}
	return &p
}

// unexpected is for an answer that no host gives.
func unexpected(status int, format string, args ...any) *Problem {
	return &Problem{Status: status, Code: "unexpected_answer", Detail: "the server answered " + fmt.Sprintf(format, args...) + "; check its URL"}
}
