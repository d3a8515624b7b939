package otlp_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/connect/otlp"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
)

func TestOnlyWhatOTLPCallsRetryableIsSentAgain(t *testing.T) {
	for status, again := range map[int]bool{503: true, 429: true, 400: false, 307: false} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			t.Parallel()
			bodies, answers := make(chan string, 3), make(chan int, 1)
			answers <- status
			close(answers)
			collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				bodies <- string(body)
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(max(<-answers, 200))
			}))
			defer collector.Close()
			var log bytes.Buffer
			e, err := otlp.Start(otlp.Config{URL: collector.URL + "/?key=hush-hush", Logger: slog.New(slog.NewTextHandler(&log, nil))})
			if err != nil {
				t.Fatal(err)
			}
			e.Export(&trace.Span{Name: "lonely"})
			first := <-bodies
			e.Close()
			close(bodies)
			if second := <-bodies; !strings.Contains(first, "lonely") || (second == first) != again {
				t.Errorf("the collector got %q, and then %q", first, second)
			}
			if text := log.String(); strings.Contains(text, "were dropped") == again || !strings.Contains(text, http.StatusText(status)) || strings.Contains(text, "hush") {
				t.Errorf("the log is %s", text)
			}
		})
	}
}
