package bucket

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/internal/services/s3"
	"github.com/wasmactor/wasmactor/store/backup"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// listing reads "a b<a" as a full backup and then its increment.
func listing(text string) (l Listing) {
	for i, word := range strings.Fields(text) {
		id, parent, _ := strings.Cut(word, "<")
		l = append(l, Object{Time: time.Unix(int64(i), 0), ID: id, Parent: parent})
	}
	return l
}

func TestPruningNeverBreaksAChainThatIsKept(t *testing.T) {
	for _, tc := range []struct {
		all, made string
		keep      int
		want      string
	}{
		{"a b<a c<b", "c", 1, ""},
		{"a b<a c<b d e<d", "e", 2, ""},
		{"a b<a c<b d e<d f", "f", 2, "cba"},
		{"a b<a c<a d", "d", 1, "cba"},     // A fork goes with its chain.
		{"a b c<a d", "d", 2, "b"},         // A chain is as recent as its last backup.
		{"a b<a c", "b", 1, "c"},           // The maker's clock is behind.
		{"c<b a", "c", 1, ""},              // Its own chain is broken.
		{"a b", "z", 1, ""},                // The listing is stale.
		{"b<z a c<y d e<x f", "f", 3, "b"}, // Broken chains do not count as kept.
		{"a<b b<a c", "c", 1, "ba"},
	} {
		got := ""
		for _, o := range listing(tc.all).Surplus(Object{ID: tc.made}, tc.keep) {
			got += o.ID
		}
		if got != tc.want {
			t.Errorf("%+v: it deletes %q", tc, got)
		}
	}
}

// Buckets hold these for ever.
func TestNamesArePinned(t *testing.T) {
	at := time.Date(2030, 1, 31, 8, 0, 0, 5e6, time.UTC)
	for name, want := range map[string]Object{
		"20300131T080000.005Z_manual_a1_full.backup":     {Time: at, Series: "manual", ID: "a1"},
		"20300131T080000.005Z_s2_b2_after_a1.backup":     {Time: at, Series: "s2", ID: "b2", Parent: "a1"},
		"deep/20300131T080000.005Z_s2_a1_full.backup":    {},
		"20300131T080000.005Z_s2_a1_full.backup.partial": {},
	} {
		if got, ok := ParseName(name); got != want || ok != (want.ID != "") || ok && got.Name() != name {
			t.Errorf("%s is %+v, %v", name, got, ok)
		}
	}
}

// serve returns a real server's settings, and the folder of its bucket's files.
func serve(t *testing.T) (Config, string) {
	t.Parallel()
	dir := t.TempDir()
	server, err := s3.Start(dir)
	if errors.Is(err, s3.ErrNotInstalled) {
		t.Skip(err)
	}
	check(t, err)
	t.Cleanup(server.Kill)
	return Config{Endpoint: server.URL, Bucket: s3.Bucket, AccessKey: s3.AccessKey, SecretKey: s3.SecretKey}, filepath.Join(dir, "data", s3.Bucket)
}

func open(t *testing.T, c Config) *Folder {
	f, err := Open(c)
	check(t, err)
	return f
}

// backupAt returns bytes of which only the head is a backup's.
func backupAt(t *testing.T, at time.Time, id string, size int) []byte {
	var b bytes.Buffer
	_, err := backup.NewWriter(&b, &backup.Manifest{Format: 1, ID: id, Time: at, Streams: make([]backup.Stream, 1)})
	check(t, err)
	_, err = io.CopyN(&b, rand.Reader, int64(size-b.Len()))
	check(t, err)
	return b.Bytes()
}

func writing(data []byte, end error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return errors.Join(err, end)
	}
}

func TestTheLastBackupIsListedLastOnAnyPageAndByAnyClock(t *testing.T) {
	c, files := serve(t)
	const onePage = 1000
	ahead := time.Now().AddDate(1, 0, 0)
	for i := range onePage + 1 {
		o := Object{Time: ahead.Add(time.Duration(i) * time.Second), Series: "s", ID: fmt.Sprint(i)}
		check(t, os.WriteFile(filepath.Join(files, o.Name()), nil, 0o600))
	}
	f := open(t, c)
	_, err := f.Save(t.Context(), "s", writing(backupAt(t, time.Now(), "last", 1000), nil))
	check(t, err)
	all, err := f.List(t.Context())
	if check(t, err); len(all) != onePage+2 || all[len(all)-1].ID != "last" {
		t.Fatalf("the last of %d is %+v", len(all), all[len(all)-1])
	}
}

// S3 answers 200 before it joins the parts, and may then send an error or hang up.
func TestA200ThatEndsBadlyIsNoBackup(t *testing.T) {
	c, _ := serve(t)
	behind, err := url.Parse(c.Endpoint)
	check(t, err)
	for _, ending := range []string{"<Error><Code>InvalidPart</Code><Message>lost</Message></Error>", ""} {
		var completing atomic.Bool
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") {
				completing.Store(true)
				fmt.Fprint(w, "  ", ending)
			} else {
				httputil.NewSingleHostReverseProxy(behind).ServeHTTP(w, r)
			}
		}))
		t.Cleanup(front.Close)
		c.Endpoint = front.URL
		if _, err := open(t, c).Save(t.Context(), "s", writing(backupAt(t, time.Now(), "a", smallPart+1), nil)); err == nil || !completing.Load() {
			t.Errorf("the ending %q gave %v", ending, err)
		}
	}
}

func TestAnUploadIsWholeOrAbsent(t *testing.T) {
	c, _ := serve(t)
	c.Prefix = "/a b/é/"
	ctx, f := t.Context(), open(t, c)
	contents := func(id string, size int) []byte { return backupAt(t, time.Now(), id, size) }
	save := func(data []byte, end error) (Object, error) { return f.Save(ctx, "s", writing(data, end)) }
	unfinished := func() int {
		found, err := f.core.ListMultipartUploads(ctx, s3.Bucket, f.prefix, "", "", "/", 100)
		check(t, err)
		return len(found.Uploads)
	}

	for _, size := range []int{1000, smallPart + 1} {
		if _, err := save(contents("failed", size), io.ErrUnexpectedEOF); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("got %v from a backup that broke off", err)
		}
	}
	killed := &upload{Folder: f, ctx: ctx, object: Object{Series: "s"}}
	_, err := killed.Write(contents("killed", smallPart+1))
	check(t, err)
	if all, err := f.List(ctx); len(all) > 0 || err != nil || unfinished() != 1 {
		t.Fatalf("there are the backups %v and %d uploads: %v", all, unfinished(), err)
	}

	var last Object
	for id, size := range map[string]int{"small": 1000, "exact": smallPart, "large": smallPart + 1} {
		want := contents(id, size)
		last, err = save(want, nil)
		check(t, err)
		in, err := f.Source(last).Open(ctx)
		check(t, err)
		if got, err := io.ReadAll(in); errors.Join(err, in.Close()) != nil || !bytes.Equal(got, want) || last.Size != int64(size) {
			t.Fatalf("read %d bytes of %+v: %v", len(got), last, err)
		}
	}
	f.Sweep(ctx, last)
	if all, err := f.List(ctx); len(all) != 3 || err != nil || unfinished() != 0 {
		t.Fatalf("there are the backups %v and %d uploads: %v", all, unfinished(), err)
	}
}
