package e2e

import (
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
	Timeout:   patience,
	Transport: &http.Transport{MaxIdleConnsPerHost: 64, ExpectContinueTimeout: patience},
}

// An option changes a request.
type option func(*http.Request)

func header(name, value string) option { return func(r *http.Request) { r.Header.Set(name, value) } }
func key(k string) option              { return header("Idempotency-Key", k) }

func param(name, value string) option {
	return func(r *http.Request) {
		query := r.URL.Query()
		query.Set(name, value)
		r.URL.RawQuery = query.Encode()
	}
}

var (
	async     = header("Prefer", "respond-async")
	prepare   = param("prepare", "true")
	anonymous = option(func(r *http.Request) { r.Header.Del("Authorization") })
	chunked   = option(func(r *http.Request) { r.ContentLength = -1 })
)

// response is an answer or, with status 0, why there was none.
type response struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
	err     error
}

func (r response) String() string {
	if r.err != nil {
		return fmt.Sprintf("%.200s: %v", r.request, r.err)
	}
	return fmt.Sprintf("%.200s: %d %.1500s", r.request, r.status, r.body)
}

// try sends one request, and may be called from any goroutine.
func (h *host) try(method, path, body string, options ...option) response {
	r := response{request: method + " " + path}
	base := h.url.Load()
	if base == nil {
		r.err = errors.New("the host is down")
		return r
	}
	req, err := http.NewRequest(method, *base+path, strings.NewReader(body))
	if r.err = err; err != nil {
		return r
	}
	req.Header.Set("Authorization", "Bearer "+h.token)
	for _, o := range options {
		o(req)
	}
	res, err := client.Do(req)
	if r.err = err; err != nil {
		return r
	}
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	if r.err = err; err == nil {
		r.status, r.header, r.body = res.StatusCode, res.Header, string(text)
	}
	return r
}

// unsettled reports whether a client should send the request again.
func unsettled(status int) bool { return slices.Contains([]int{0, 429, 503, 504}, status) }

// insist repeats a request until it is settled, as a careful client does.
func (h *host) insist(t *testing.T, method, path, body string, options ...option) response {
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if r := h.do(t, method, path, body, options...); !unsettled(r.status) || time.Now().After(deadline) || t.Context().Err() != nil {
			return r
		}
	}
}

func (h *host) do(t *testing.T, method, path, body string, options ...option) response {
	r := h.try(method, path, body, options...)
	r.t = t
	return r
}

func (h *host) get(t *testing.T, path string, options ...option) response {
	return h.do(t, "GET", path, "", options...)
}

func (h *host) deploy(t *testing.T, name string, wasm []byte) {
	t.Helper()
	if r := h.try("PUT", "/v1/types/"+name+"/module", string(wasm)); r.status != 200 && r.status != 201 {
		t.Fatal(r)
	}
}

func (r response) is(status int) response {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s\nwant status %d", r, status)
	}
	return r
}

// replies expects 200 and exactly this JSON.
func (r response) replies(want string) {
	r.t.Helper()
	if r.is(200); !sameJSON(r.body, want) {
		r.t.Fatalf("%s\nwant %.1500s", r, want)
	}
}

// has expects JSON with these fields, and maybe more.
func (r response) has(fields string) response {
	r.t.Helper()
	check(r.t, r.lacks(fields))
	return r
}

func (r response) lacks(fields string) error {
	return unless(r.status/100 == 2 && includes(parse(r.body), parse(fields)), "%s\nwant it to have %.1500s", r, fields)
}

type problem struct {
	Status       int
	Code, Detail string
	MessageID    string `json:"message_id"`
}

// fails expects a problem document whose detail has each of the words.
func (r response) fails(status int, words ...string) problem {
	r.t.Helper()
	p := decode[problem](r.is(status))
	if r.header.Get("Content-Type") != "application/problem+json" || p.Status != status || p.Code == "" || p.Detail == "" {
		r.t.Fatalf("%s\nwant a problem document with a code and a detail", r)
	}
	mentions(r.t, p.Detail, words...)
	return p
}

// failsAs is fails, with the code.
func (r response) failsAs(status int, code string) {
	r.t.Helper()
	if r.fails(status).Code != code {
		r.t.Fatalf("%s\nwant code %q", r, code)
	}
}

func decode[T any](r response) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		r.t.Fatalf("%s\n%v", r, err)
	}
	return value
}

// list follows a list's cursors to its end.
func list[T any](t *testing.T, h *host, path string, limit int, options ...option) (items []T) {
	t.Helper()
	options = append(options, param("limit", fmt.Sprint(limit)))
	for {
		r := h.get(t, path, options...).is(200)
		page := decode[struct {
			Items []T
			Next  *string
		}](r)
		if page.Items == nil || len(page.Items) > limit || page.Next == nil && r.lacks(`{"next":null}`) != nil {
			t.Fatalf("%s\nwant up to %d items, and next", r, limit)
		}
		if items = append(items, page.Items...); page.Next == nil {
			return items
		}
		options = append(options, param("cursor", *page.Next))
	}
}

// parse keeps numbers as they are written. Text that is not JSON equals nothing else.
func parse(text string) (value any) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	if err := d.Decode(&value); err != nil {
		return new(func() {})
	}
	return value
}

func sameJSON(a, b string) bool { return reflect.DeepEqual(parse(a), parse(b)) }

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

type object = map[string]any

func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q is not mentioned in: %.2000s", word, text)
		}
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %.1500s, want %.1500s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

var escape = url.PathEscape
