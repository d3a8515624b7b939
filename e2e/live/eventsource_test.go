package live

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestABrowsersEventSourceResumesByItself(t *testing.T) {
	Parallel(t)
	browser, h := startBrowser(t), NewHost(t)
	h.Listen = LastingAddress(t)
	h.Start(t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><script>
			const seen = [], news = new EventSource("http://%s/v1/topics/news/watch?access_token=%s");
			news.onmessage = ({ data }) => seen.push(JSON.parse(data).data);
		</script>`, h.Listen, h.Token)
	}))
	defer site.Close()
	publish := func(n string) { h.Insist(t, "POST", "/v1/topics/news?key=k", n).Is(202) }

	publish("0")
	page := openTab(t, browser, site.URL)
	page.Reaches("news.readyState", 1)
	// It has had no entry, and waits seconds before it comes back, so only its first position saves this one.
	h.Terminate(t)
	h.Start(t)
	publish("1")
	page.Reaches("seen", []int{1})
	h.Crash(t)
	publish("2")
	page.Reaches("seen", []int{1, 2})
}
