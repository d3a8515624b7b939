package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

const requestTimeout = 5 * time.Minute

// A request has an idempotency key, unless that is empty.
type request struct{ method, path, key, body string }

func (s *server) send(r request, timeout time.Duration) (status int, body []byte, err error) {
	req, res := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(req)
	defer fasthttp.ReleaseResponse(res)
	req.Header.SetMethod(r.method)
	req.SetRequestURI(r.path)
	req.SetHost(s.client.Addr)
	req.Header.Set("Authorization", "Bearer "+token)
	if r.key != "" {
		req.Header.Set("Idempotency-Key", r.key)
	}
	req.SetBodyString(r.body)
	err = s.client.DoTimeout(req, res, timeout)
	return res.StatusCode(), bytes.Clone(res.Body()), err
}

// do returns the body of a 2xx answer.
func (s *server) do(method, path, body string) ([]byte, error) {
	status, answer, err := s.send(request{method: method, path: path, body: body}, requestTimeout)
	if err == nil && status/100 != 2 {
		err = fmt.Errorf("%s %s: %s", method, path, answer)
	}
	return answer, err
}

func (s *server) must(method, path, body string) []byte {
	answer, err := s.do(method, path, body)
	check(err)
	return answer
}

func (s *server) get(path string, into any) { check(json.Unmarshal(s.must("GET", path, ""), into)) }

// together runs work in n goroutines, and fails if any of them does.
func together(n int, work func(worker int) error) {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { errs[i] = try(func() error { return work(i) }) })
	}
	wg.Wait()
	check(errors.Join(errs...))
}

// rate keeps one request in flight on each connection, and returns the answers per second.
func (s *server) rate(conns int, length time.Duration, method string, next func(conn, n int) (path, body string)) float64 {
	var answers atomic.Int64
	began := time.Now()
	together(conns, func(conn int) error {
		for n := 0; time.Since(began) < length; n++ {
			path, body := next(conn, n)
			if _, err := s.do(method, path, body); err != nil {
				return err
			}
			answers.Add(1)
		}
		return nil
	})
	return float64(answers.Load()) / time.Since(began).Seconds()
}

// batch sends n lines, a few batches at a time, and returns the lines per second.
// Each run of three lines stays in one batch.
func (s *server) batch(n int, line func(i int) string) float64 {
	const perBatch, inFlight = 3000, 4
	var next atomic.Int64
	began := time.Now()
	together(inFlight, func(int) error {
		for {
			from := int(next.Add(perBatch)) - perBatch
			if from >= n {
				return nil
			}
			s.needDisk(0)
			var lines []string
			for i := from; i < min(from+perBatch, n); i++ {
				lines = append(lines, line(i))
			}
			for sent := time.Now(); len(lines) > 0; {
				if lines = s.refusedOf(lines); len(lines) > 0 {
					if time.Since(sent) > requestTimeout {
						return errors.New("the host goes on refusing a batch")
					}
					progress("%d lines got 429, and are sent again", len(lines))
					time.Sleep(time.Second)
				}
			}
		}
	})
	return float64(n) / time.Since(began).Seconds()
}

// refusedOf sends a batch, and returns the lines that got 429. All others must succeed.
func (s *server) refusedOf(lines []string) (refused []string) {
	answers := s.must("POST", "/v1/batch", strings.Join(lines, "\n")+"\n")
	for _, line := range lines {
		var answer []byte
		switch answer, answers, _ = bytes.Cut(answers, []byte{'\n'}); {
		case bytes.HasPrefix(answer, []byte(`{"status":429`)):
			refused = append(refused, line)
		case !bytes.HasPrefix(answer, []byte(`{"status":20`)):
			check(fmt.Errorf("the line %.300s got %.300q", line, answer))
		}
	}
	return refused
}

func orderStep(step int) (command, body string) {
	return [...]string{"create", "pay", "ship"}[step%3], [...]string{
		`{"customer":"c-1","items":[{"sku":"A-1","qty":2,"price_cents":250},{"sku":"B-7","qty":1,"price_cents":900}]}`,
		`{"payment_id":"p-1","amount_cents":1400}`,
		`{"tracking":"T-1"}`,
	}[step%3]
}

// orders is the rate at which 64 connections take fresh orders through their life.
func (s *server) orders(length time.Duration) float64 {
	run := time.Now().UnixNano()
	return s.rate(64, length, "POST", func(conn, n int) (string, string) {
		command, body := orderStep(n)
		return fmt.Sprintf("/v1/actors/order/%d-%d-%d/%s", run, conn, n/3, command), body
	})
}

// await polls until done, for at most requestTimeout.
func await(what string, done func() bool) {
	for began := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if check(interrupted.Err()); time.Since(began) > requestTimeout {
			check(errors.New("gave up waiting for " + what))
		}
	}
}

func perSecond(rate float64) string { return fmt.Sprintf("%.0f/s", rate) }

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func megabytes(mb float64) string { return fmt.Sprintf("%.0f MB", mb) }

func seconds(s float64) string { return fmt.Sprintf("%.2f s", s) }
