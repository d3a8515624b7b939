// Package sinktest has what the tests of sinks share.
package sinktest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/connect/sink"
	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Secret is what tests give as a credential. No error and no shown setting may have it.
const Secret = "hush-hush-4711"

// Settings are a sink's, to be written as JSON.
type Settings = map[string]any

// Event is an order's event "paid", whose seq is its offset.
func Event(key string, offset uint64, data string) feed.Entry {
	return feed.Entry{
		ID: entry.KeyedID(abi.Address{Type: "order", ID: key}, fmt.Sprint(offset)), Key: key, Name: "paid",
		Data: []byte(data), Time: 1_700_000_000_123, Type: "order", Seq: offset, Offset: offset,
	}
}

// Parser is a kind of sink.
type Parser func([]byte) (sink.Config, error)

// Parse expects good settings, which are shown without [Secret].
func (parse Parser) Parse(t testing.TB, settings Settings) sink.Config {
	t.Helper()
	text, err := json.Marshal(settings)
	Check(t, err)
	c, err := parse(text)
	Check(t, err)
	shown, err := json.Marshal(c.Shown())
	if Check(t, err); strings.Contains(string(shown), Secret) {
		t.Fatalf("a secret is shown: %s", shown)
	}
	return c
}

// Open returns a sink that is closed with the test.
func (parse Parser) Open(t testing.TB, settings Settings, target sink.Target) sink.Sink {
	t.Helper()
	s, err := parse.Parse(t, settings).Open(t.Context(), target)
	Check(t, err)
	t.Cleanup(s.Close)
	return s
}

// Rejects expects each of the settings to fail with an error that has its words. SECRET in them stands for [Secret].
func (parse Parser) Rejects(t *testing.T, words map[string]string) {
	t.Helper()
	for settings, want := range words {
		t.Run(want, func(t *testing.T) {
			_, err := parse([]byte(strings.ReplaceAll(settings, "SECRET", Secret)))
			Fails(t, err, want)
		})
	}
}

// Check ends the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Fails expects an error that only grows lag, with each of the words.
func Fails(t testing.TB, err error, words ...string) { t.Helper(); expect(t, err, false, words) }

// Refuses expects a [sink.Refusal] with each of the words.
func Refuses(t testing.TB, err error, words ...string) { t.Helper(); expect(t, err, true, words) }

func expect(t testing.TB, err error, refusal bool, words []string) {
	t.Helper()
	if err == nil || errors.As(err, new(sink.Refusal)) != refusal || strings.Contains(err.Error(), Secret) {
		t.Fatalf("got %T %[1]v; want an error with no secret, and refusal to be %v", err, refusal)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Fatalf("%q is not mentioned in: %v", word, err)
		}
	}
}
