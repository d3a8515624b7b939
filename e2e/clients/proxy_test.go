package clients

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// proxy stands for two hosts in front of the shared one. Its faults strike the next requests, one each.
type proxy struct {
	urls []string

	mu     sync.Mutex
	faults []fault
	seen   []*passage
}

// passage is a request that came to the proxy.
type passage struct {
	*http.Request
	host int
	body []byte
	at   time.Time
}

type fault func(http.ResponseWriter, *passage)

func newProxy(t *testing.T) *proxy {
	p := new(proxy)
	for host := range 2 {
		p.urls = append(p.urls, p.serve(t, host, (*httptest.Server).Start).URL)
	}
	return p
}

func (p *proxy) serve(t *testing.T, host int, start func(*httptest.Server)) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, Prefer, traceparent")
		w.Header().Set("Access-Control-Allow-Methods", "DELETE")
		w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
		if body, err := io.ReadAll(r.Body); err == nil && r.Method != http.MethodOptions {
			came := &passage{r, host, body, time.Now()}
			p.note(came)(w, came)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	start(server)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server
}

func (p *proxy) note(came *passage) (next fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.seen = append(p.seen, came); len(p.faults) == 0 {
		return pass
	}
	next, p.faults = p.faults[0], p.faults[1:]
	return next
}

// plan sets the faults, and forgets what has been seen.
func (p *proxy) plan(faults ...fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults, p.seen = faults, nil
}

func (p *proxy) passages() []*passage {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.seen)
}

func (r *passage) forward(body []byte) *http.Response {
	out, _ := http.NewRequestWithContext(r.Context(), r.Method, *shared.URL.Load()+r.RequestURI, bytes.NewReader(body))
	out.Header = r.Header.Clone()
	out.Header.Del("Origin")
	answer, err := http.DefaultTransport.RoundTrip(out)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	return answer
}

func (r *passage) forwardAll(body []byte) []byte {
	answer := r.forward(body)
	defer answer.Body.Close()
	text, _ := io.ReadAll(answer.Body)
	return text
}

// relay passes an answer on, and returns early in place of the line that stop picks.
func relay(w http.ResponseWriter, r *passage, stop func(line string) bool) {
	answer := r.forward(r.body)
	defer answer.Body.Close()
	w.Header().Set("Content-Type", answer.Header.Get("Content-Type"))
	w.WriteHeader(answer.StatusCode)
	for lines := bufio.NewReader(answer.Body); ; {
		if lines.Buffered() == 0 {
			w.(http.Flusher).Flush()
		}
		line, err := lines.ReadString('\n')
		if stop(line) {
			w.(http.Flusher).Flush()
			return
		}
		if fmt.Fprint(w, line); err != nil {
			return
		}
	}
}

func pass(w http.ResponseWriter, r *passage) { relay(w, r, func(string) bool { return false }) }

// hangUp lets the request take effect, and closes the connection with no answer.
func hangUp(_ http.ResponseWriter, r *passage) {
	r.forwardAll(r.body)
	panic(http.ErrAbortHandler)
}

// cutShort is hangUp in the middle of the answer, where no HTTP library repeats a request by itself.
func cutShort(w http.ResponseWriter, r *passage) {
	text := r.forwardAll(r.body)
	w.Header().Set("Content-Length", fmt.Sprint(len(text)+1))
	_, _ = w.Write(text[:len(text)/2])
	w.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

// freeze lets the request take effect, and says nothing.
func freeze(_ http.ResponseWriter, r *passage) {
	r.forward(r.body).Body.Close()
	<-r.Context().Done()
}

func problem(status int, code string) string {
	if status == http.StatusGatewayTimeout {
		return fmt.Sprintf(`{"status":504,"code":%q,"detail":"planned","message_id":"m-1"}`, code)
	}
	return fmt.Sprintf(`{"status":%d,"code":%q,"detail":"planned"}`, status, code)
}

func refuse(status int, code string, retryAfter time.Duration) fault {
	return func(w http.ResponseWriter, _ *passage) {
		w.Header().Set("Retry-After", fmt.Sprint(retryAfter.Seconds()))
		http.Error(w, problem(status, code), status)
	}
}

var unavailable = refuse(503, "unavailable", 0)

// hold says which host a request came to, and keeps it there until it is released.
func hold(came chan<- int, release <-chan struct{}, then fault) fault {
	return func(w http.ResponseWriter, r *passage) {
		came <- r.host
		select {
		case <-release:
			then(w, r)
		case <-r.Context().Done():
		}
	}
}

func webPage(status int) fault {
	return func(w http.ResponseWriter, _ *passage) { http.Error(w, "<html>", status) }
}

// refuseLines keeps the lines of a batch that hold a text from the host, and answers them itself.
func refuseLines(text string, status int, code string) fault {
	return func(w http.ResponseWriter, r *passage) {
		lines := strings.Split(strings.TrimSpace(string(r.body)), "\n")
		refused := func(line string) bool { return strings.Contains(line, text) }
		answers := strings.Split(string(r.forwardAll([]byte(strings.Join(slices.DeleteFunc(slices.Clone(lines), refused), "\n")))), "\n")
		for _, line := range lines {
			if refused(line) {
				fmt.Fprintf(w, "{\"status\":%d,\"body\":%s}\n", status, problem(status, code))
			} else {
				fmt.Fprintln(w, answers[0])
				answers = answers[1:]
			}
		}
	}
}

// interrupt relays a stream until just before the end of its nth entry.
func interrupt(n int, then fault) fault {
	return func(w http.ResponseWriter, r *passage) {
		relay(w, r, func(line string) bool {
			if strings.HasPrefix(line, "data: ") {
				n--
			}
			return n == 0 && line == "\n"
		})
		then(w, r)
	}
}

func byClosing(http.ResponseWriter, *passage)     { panic(http.ErrAbortHandler) }
func bySilence(_ http.ResponseWriter, r *passage) { <-r.Context().Done() }
func byExpiring(w http.ResponseWriter, _ *passage) {
	fmt.Fprintf(w, "event: problem\ndata: %s\n\n", problem(http.StatusUnauthorized, "unauthorized"))
}
