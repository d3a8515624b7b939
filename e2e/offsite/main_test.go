package offsite

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/services/s3"
	"github.com/wasmactor/wasmactor/store/bucket"
)

var (
	counter = &Module{Name: "counter", Dir: "examples/counter"}

	shared  *Host
	server  *s3.Server
	missing error
)

func TestMain(m *testing.M) {
	var dir string
	Main(m, func(h *Host) (err error) {
		if dir, err = os.MkdirTemp("", "wasmactor-s3-"); err != nil {
			return err
		}
		if server, missing = s3.Start(dir); missing != nil && !errors.Is(missing, s3.ErrNotInstalled) {
			return missing
		}
		shared = h
		return h.Install(counter)
	})
	if server != nil {
		server.Kill()
	}
	os.RemoveAll(dir)
}

// folder is a prefix of one test's own, behind a proxy that can hold up uploads.
type folder struct {
	t *testing.T
	bucket.Config
	address string
	stall   atomic.Bool
	stalled atomic.Int32
}

func newFolder(t *testing.T) *folder {
	if missing != nil {
		t.Skip(missing)
	}
	Parallel(t)
	target, err := url.Parse(server.URL)
	Check(t, err)
	f, forward := &folder{t: t}, httputil.NewSingleHostReverseProxy(target)
	forward.Transport = new(http.Transport)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPut || !f.stall.Load() {
			forward.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body) // Only then is a client's leaving noticed.
		f.stalled.Add(1)
		<-r.Context().Done()
	}))
	t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	f.Config = bucket.Config{Endpoint: proxy.URL, Bucket: s3.Bucket, Prefix: Unique("shop"), AccessKey: s3.AccessKey, SecretKey: s3.SecretKey}
	f.address = "s3://" + f.Bucket + "/" + f.Prefix
	return f
}

func (f *folder) list() (*bucket.Folder, bucket.Listing) {
	f.t.Helper()
	open, err := bucket.Open(f.Config)
	Check(f.t, err)
	f.t.Cleanup(open.Close)
	all, err := open.List(context.Background())
	Check(f.t, err)
	return open, all
}

// shape has an F for each full backup and an i for each increment, in order of time.
func (f *folder) shape() (shape string) {
	f.t.Helper()
	_, all := f.list()
	for _, o := range all {
		shape += map[bool]string{true: "F", false: "i"}[o.Parent == ""]
	}
	return shape
}

func (f *folder) try(h *Host, args ...string) (string, error) {
	cmd := Command(Binary, args...)
	cmd.Env = append(cmd.Env, "WASMACTOR_SERVER="+*h.URL.Load(), "WASMACTOR_TOKEN="+h.Token, "WASMACTOR_S3_ENDPOINT="+f.Endpoint,
		"AWS_ACCESS_KEY_ID="+f.AccessKey, "AWS_SECRET_ACCESS_KEY="+f.SecretKey, "AWS_SESSION_TOKEN=", "AWS_REGION=")
	out, err := cmd.CombinedOutput()
	f.hides(string(out))
	return string(out), err
}

func (f *folder) hides(text string) {
	f.t.Helper()
	Check(f.t, Unless(!strings.Contains(text, s3.SecretKey) && !strings.Contains(text, s3.AccessKey), "a key is in %s", text))
}

func (f *folder) run(h *Host, args ...string) string {
	f.t.Helper()
	out, err := f.try(h, args...)
	Check(f.t, Unless(err == nil, "%q: %v\n%s", args, err, out))
	return out
}

func (f *folder) fails(h *Host, words string, args ...string) {
	f.t.Helper()
	out, err := f.try(h, args...)
	Check(f.t, Unless(err != nil && strings.Contains(out, words), "%q: %v\n%s\nwant a failure with %q", args, err, out, words))
}

// restore starts a host on what the folder holds.
func (f *folder) restore(flags ...string) (_ *Host, printed string) {
	f.t.Helper()
	h := NewHost(f.t)
	printed = f.run(shared, append([]string{"restore", f.address, "--data", h.Dir}, flags...)...)
	h.Start(f.t)
	return h, printed
}

type schedule struct {
	Status, Error string
	Last          struct{ Time, Address string } `json:"last_success"`
}

// settled waits until no backup is being made.
func settled(t *testing.T, h *Host, path string) (s schedule) {
	t.Helper()
	Eventually(t, func() error {
		s = Decode[schedule](h.Insist(t, "GET", path, "").Is(200))
		return Unless(s.Status != "running", "it is %+v", s)
	})
	return s
}
