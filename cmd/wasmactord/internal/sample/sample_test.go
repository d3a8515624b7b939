package sample

import (
	"testing"

	"github.com/wasmactor/wasmactor/host/client"
)

func TestJSONHasTheSchemasShape(t *testing.T) {
	for schema, want := range map[string]string{
		``:                            `{}`,
		`true`:                        `{}`,
		`{"enum":["red","green"]}`:    `"red"`,
		`{"type":["integer","null"]}`: `1`,
		`{"type":"object","required":["z","a"],"properties":{"a":{"type":"array","items":{"type":"string"}},
			"optional":{"type":"string"},"z":{"type":"boolean"}}}`: `{"z":true,"a":["text"]}`,
	} {
		if got := JSON([]byte(schema)); got != want {
			t.Errorf("%s: got %s, want %s", schema, got, want)
		}
	}
}

func TestCurlPrefersAPublicCommandThatStartsAnActor(t *testing.T) {
	order := client.Type{
		Deployment: client.Deployment{Type: "order"},
		Commands:   map[string]client.Declaration{"cancel": {}, "create": {Private: true}, "open": {}},
	}
	got, _ := Curl("http://127.0.0.1:8080", order)
	if want := "curl http://127.0.0.1:8080/v1/actors/order/demo/open -d '{}'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
