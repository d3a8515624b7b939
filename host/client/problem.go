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
	var p Problem
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxProblemBytes))
	if err != nil || json.Unmarshal(body, &p) != nil || p.Code == "" {
		p = Problem{
			Code:   "unexpected_answer",
			Detail: fmt.Sprintf("the server answered %.200q, which is not a problem document; check its URL", body),
		}
	}
	p.Status = resp.StatusCode
	return &p
}
