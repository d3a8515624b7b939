package host_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/host"
)

var (
	scratch string
	built   = map[string][]byte{}
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "host-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// module builds the behaviour in a folder of the repository.
func module(folder string) []byte {
	if built[folder] == nil {
		out := filepath.Join(scratch, "module.wasm")
		build := exec.Command("go", "build", "-buildmode=c-shared", "-o", out, "../"+folder)
		build.Env, build.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
		err := build.Run()
		if err == nil {
			built[folder], err = os.ReadFile(out)
		}
		if err != nil {
			panic(err)
		}
	}
	return built[folder]
}

func open(t *testing.T, cfg host.Config, folders ...string) *host.Host {
	t.Helper()
	if cfg.DataDir == "" {
		cfg.DataDir = t.TempDir()
	}
	cfg.CacheDir, cfg.Logger = filepath.Join(scratch, "cache"), slog.New(slog.DiscardHandler)
	h, err := host.Open(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := h.Close(); err != nil {
			t.Error(err)
		}
	})
	for _, folder := range folders {
		if _, err := h.Deploy(t.Context(), "", module(folder)); err != nil {
			t.Fatal(err)
		}
	}
	return h
}

func add(id string, by int, key string) host.Message {
	return host.Message{Type: "counter", ID: id, Command: "add", Body: fmt.Appendf(nil, `{"by":%d}`, by), IdempotencyKey: key}
}

func wantReply(t *testing.T, h *host.Host, m host.Message, want string) {
	t.Helper()
	if reply, err := h.Ask(t.Context(), m); err != nil || string(reply) != want {
		t.Errorf("%s/%s %s: got %s, %v; want %s", m.Type, m.ID, m.Command, reply, err, want)
	}
}

func statusOf(err error) int {
	if e, ok := errors.AsType[*host.Error](err); ok {
		return e.Status
	}
	return 0
}

func TestAnEmbeddedHostKeepsItsActorsAndKeysWhenOpenedAgain(t *testing.T) {
	cfg := host.Config{DataDir: t.TempDir()}
	h := open(t, cfg, "examples/counter")
	wantReply(t, h, add("a", 2, "k"), `{"value":2}`)
	if id, err := h.Tell(t.Context(), add("a", 3, "")); err != nil || id == "" {
		t.Fatalf("got %q, %v", id, err)
	}
	if err := h.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := h.Ask(t.Context(), add("a", 1, "")); statusOf(err) != 503 {
		t.Errorf("a closed host answers %v", err)
	}

	h = open(t, cfg)
	wantReply(t, h, add("a", 2, "k"), `{"value":2}`)
	wantReply(t, h, add("a", 1, ""), `{"value":6}`)
	if state, seq, err := h.State(t.Context(), "counter", "a"); err != nil || seq != 3 || string(state) != `{"value":6}` {
		t.Errorf("got %s at %d, %v", state, seq, err)
	}
}

func TestAKeyIsFreeAgainAfterItsRetention(t *testing.T) {
	const retention = 50 * time.Millisecond
	h := open(t, host.Config{KeyRetention: retention}, "examples/counter")
	wantReply(t, h, add("a", 1, "k"), `{"value":1}`)
	time.Sleep(2 * retention)
	wantReply(t, h, add("a", 5, "k"), `{"value":6}`)
}

// There are more actors here than the instances hold, so most are passivated between their turns.
func TestPassivatedActorsComeBackWithTheirOwnState(t *testing.T) {
	const callers, each = 100, 200
	h := open(t, host.Config{}, "examples/counter")
	for round := 1; round <= 3; round++ {
		var wg sync.WaitGroup
		for caller := range callers {
			wg.Go(func() {
				for n := caller * each; n < (caller+1)*each && !t.Failed(); n++ {
					wantReply(t, h, add(fmt.Sprint(n), n, ""), fmt.Sprintf(`{"value":%d}`, n*round))
				}
			})
		}
		wg.Wait()
	}
}

// Together these states are larger than an instance may be.
func TestNeighboursThatFillAnInstanceFailNobody(t *testing.T) {
	h := open(t, host.Config{}, "guest-sdk/conformance/go")
	body := []byte(`{"value":"` + strings.Repeat("x", 1_000_000) + `"}`)
	for n := range 280 {
		wantReply(t, h, host.Message{Type: "probe", ID: fmt.Sprint(n), Command: "append", Body: body}, `{"count":1}`)
	}
	if result, err := h.Query(t.Context(), "probe", "0", "count", nil); err != nil || string(result) != `{"count":1}` {
		t.Errorf("got %s, %v", result, err)
	}
}

func TestAnAskThatOutlastsItsContextIsUnknownAndNamesItsMessage(t *testing.T) {
	h := open(t, host.Config{}, "guest-sdk/conformance/go")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := h.Ask(ctx, host.Message{Type: "probe", ID: "a", Command: "hold"})
	if e, ok := errors.AsType[*host.Error](err); !ok || e.Status != 504 || e.MessageID == "" {
		t.Errorf("got %#v", err)
	}
}

func TestServingWithNoProtectionIsRefused(t *testing.T) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer ln.Close()
	if err := open(t, host.Config{}).Serve(t.Context(), ln, host.Access{}); err == nil {
		t.Error("it served")
	}
}
