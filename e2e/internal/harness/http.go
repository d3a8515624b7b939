package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

var client = &http.Client{
	Timeout:   Patience,
	Transport: &http.Transport{MaxIdleConnsPerHost: 64, ExpectContinueTimeout: Patience},
}

// An Option changes a request.
type Option func(*http.Request)

func Header(name, value string) Option { return func(r *http.Request) { r.Header.Set(name, value) } }
func Key(k string) Option              { return Header("Idempotency-Key", k) }

// Until gives up on the request when the context ends.
func Until(ctx context.Context) Option { return func(r *http.Request) { *r = *r.WithContext(ctx) } }

func Param(name, value string) Option {
	return func(r *http.Request) {
		query := r.URL.Query()
		query.Set(name, value)
		r.URL.RawQuery = query.Encode()
	}
}

var (
	Async     = Header("Prefer", "respond-async")
	Prepare   = Param("prepare", "true")
	Anonymous = Option(func(r *http.Request) { r.Header.Del("Authorization") })
	Chunked   = Option(func(r *http.Request) { r.ContentLength = -1 })
)

// Response is an answer or, with status 0, why there was none.
type Response struct {
	t       *testing.T
	request string
	Status  int
	Header  http.Header
	Body    string
	Err     error
}

func (r Response) String() string {
	if r.Err != nil {
		return fmt.Sprintf("%.200s: %v", r.request, r.Err)
	}
	return fmt.Sprintf("%.200s: %d %.1500s", r.request, r.Status, r.Body)
}

// Try sends one request, and may be called from any goroutine.
func (h *Host) Try(method, path, body string, options ...Option) Response {
	r := Response{request: method + " " + path}
	base := h.URL.Load()
	if base == nil {
		r.Err = errors.New("the host is down")
		return r
	}
	req, err := http.NewRequest(method, *base+path, strings.NewReader(body))
	if r.Err = err; err != nil {
		return r
	}
	req.Header.Set("Authorization", "Bearer "+h.Token)
	for _, o := range options {
		o(req)
	}
	res, err := cmp.Or(h.Client, client).Do(req)
	if r.Err = err; err != nil {
		return r
	}
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	if r.Err = err; err == nil {
		r.Status, r.Header, r.Body = res.StatusCode, res.Header, string(text)
	}
	return r
}

// Unsettled reports whether a client should send the request again.
func Unsettled(status int) bool { return slices.Contains([]int{0, 429, 503, 504}, status) }

// Insist repeats a request until it is settled, as a careful client does.
func (h *Host) Insist(t *testing.T, method, path, body string, options ...Option) Response {
	for deadline := time.Now().Add(Patience); ; time.Sleep(10 * time.Millisecond) {
		if r := h.Do(t, method, path, body, options...); !Unsettled(r.Status) || time.Now().After(deadline) || t.Context().Err() != nil {
			return r
		}
	}
}

func (h *Host) Do(t *testing.T, method, path, body string, options ...Option) Response {
	r := h.Try(method, path, body, options...)
	r.t = t
	return r
}

func (h *Host) Get(t *testing.T, path string, options ...Option) Response {
	return h.Do(t, "GET", path, "", options...)
}

func (h *Host) Deploy(t *testing.T, name string, wasm []byte) {
	t.Helper()
	if r := h.Try("PUT", "/v1/types/"+name+"/module", string(wasm)); r.Status != 200 && r.Status != 201 {
		t.Fatal(r)
	}
}

func (r Response) Is(status int) Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s\nwant status %d", r, status)
	}
	return r
}

// Replies expects 200 and exactly this JSON.
func (r Response) Replies(want string) {
	r.t.Helper()
	if r.Is(200); !SameJSON(r.Body, want) {
		r.t.Fatalf("%s\nwant %.1500s", r, want)
	}
}

// Has expects JSON with these fields, and maybe more.
func (r Response) Has(fields string) Response {
	r.t.Helper()
	Check(r.t, r.Lacks(fields))
	return r
}

func (r Response) Lacks(fields string) error {
	return Unless(r.Status/100 == 2 && includes(Parse(r.Body), Parse(fields)), "%s\nwant it to have %.1500s", r, fields)
}

type Problem struct {
	Status       int
	Code, Detail string
	MessageID    string `json:"message_id"`
}

// Fails expects a problem document whose detail has each of the words.
func (r Response) Fails(status int, words ...string) Problem {
	r.t.Helper()
	p := Decode[Problem](r.Is(status))
	if r.Header.Get("Content-Type") != "application/problem+json" || p.Status != status || p.Code == "" || p.Detail == "" {
		r.t.Fatalf("%s\nwant a problem document with a code and a detail", r)
	}
	Mentions(r.t, p.Detail, words...)
	return p
}

// FailsAs is fails, with the code.
func (r Response) FailsAs(status int, code string) {
	r.t.Helper()
	if r.Fails(status).Code != code {
		r.t.Fatalf("%s\nwant code %q", r, code)
	}
}

func Decode[T any](r Response) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Body), &value); err != nil {
		r.t.Fatalf("%s\n%v", r, err)
	}
	return value
}

// List follows a list's cursors to its end.
func List[T any](t *testing.T, h *Host, path string, limit int, options ...Option) (items []T) {
	t.Helper()
	options = append(options, Param("limit", fmt.Sprint(limit)))
	for {
		r := h.Get(t, path, options...).Is(200)
		page := Decode[struct {
			Items []T
			Next  *string
		}](r)
		if page.Items == nil || len(page.Items) > limit || page.Next == nil && r.Lacks(`{"next":null}`) != nil {
			t.Fatalf("%s\nwant up to %d items, and next", r, limit)
		}
		if items = append(items, page.Items...); page.Next == nil {
			return items
		}
		options = append(options, Param("cursor", *page.Next))
	}
}

// Parse keeps numbers as they are written. Text that is not JSON equals nothing else.
func Parse(text string) (value any) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	if err := d.Decode(&value); err != nil {
		return new(func() {})
	}
	return value
}

func SameJSON(a, b string) bool { return reflect.DeepEqual(Parse(a), Parse(b)) }

// includes is equality, except that got's objects may have more fields.
func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for name, value := range want {
			field, found := object[name]
			ok = ok && found && includes(field, value)
		}
		return ok
	case []any:
		array, ok := got.([]any)
		return ok && slices.EqualFunc(array, want, includes)
	}
	return reflect.DeepEqual(got, want)
}

type Object = map[string]any

func ToJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func Mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q is not mentioned in: %.2000s", word, text)
		}
	}
}

func Equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %.1500s, want %.1500s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

var Escape = url.PathEscape
