package engine

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/partition"
)

// maxVerdict bounds what is read of an endpoint's answer.
const maxVerdict = 64 << 10

// checker follows no redirect, so that it calls only what the operator named.
var checker = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// checkBack asks an endpoint about a prepared message. With no answer, the partition asks again later.
func (s *Session) checkBack(check partition.CheckBack) {
	s.workers.Go(func() {
		verdict, err := s.post(check)
		if err != nil {
			s.engine.warn("a check-back got no answer", "message_id", check.Message.String(), "cause", err)
		}
		s.do(func(p *partition.Partition) { p.Decide(check, verdict) })
	})
}

func (s *Session) post(check partition.CheckBack) ([]byte, error) {
	req, err := http.NewRequestWithContext(s.running, http.MethodPost, check.URL, bytes.NewReader(check.Body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	res, err := checker.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = res.Body.Close() }()
	if res.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the endpoint answered %s", res.Status)
	}
	return io.ReadAll(io.LimitReader(res.Body, maxVerdict))
}
