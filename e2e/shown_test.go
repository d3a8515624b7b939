package e2e

import (
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestSettingsAsTheyAreShownCannotReplaceTheirSecrets(t *testing.T) {
	Parallel(t)
	const key = "Zq3xT8kLp0Wm5VbN7yRc2HdJ"
	own := *shared.URL.Load()
	for _, url := range []string{own + "/hooks/" + key, own + "/hooks?token=" + key} {
		path := "/v1/endpoints/" + Unique("shown")
		shown := Decode[struct{ URL string }](shared.Do(t, "PUT", path, ToJSON(Object{"url": url})).Is(200))
		shared.Do(t, "PUT", path, ToJSON(Object{"url": shown.URL})).Fails(400, "give each secret again")
		escaped := strings.NewReplacer("[", "%5B", "]", "%5D").Replace(shown.URL) // As a library that tidies URLs leaves it.
		shared.Do(t, "PUT", path, ToJSON(Object{"url": escaped})).Fails(400, "give each secret again")
		shared.Do(t, "DELETE", path, "").Is(204)
	}
	for _, sink := range []Object{
		{"webhook": Object{"url": own + "/hooks/" + key}},
		{"webhook": Object{"url": own + "/hooks?token=" + key}},
		{"webhook": Object{"url": own, "headers": Object{"Authorization": "Bearer " + key}}},
		{"webhook": Object{"url": own, "secret": "whsec_" + key}},
		{"postgres": Object{"url": strings.Replace(own, "http", "postgres", 1) + "/db?password=" + key, "table": "events"}},
		{"nats": Object{"url": strings.Replace(own, "http", "nats", 1), "subject": "a", "token": key}},
		{"nats": Object{"url": strings.Replace(own, "http", "nats", 1), "subject": "a", "user": "u", "password": key}},
		{"nats": Object{"url": strings.Replace(own, "http", "nats", 1), "subject": "a", "creds": "NKEY SEED " + key}},
	} {
		name := Unique("shown")
		put := func(sink any) Response {
			return shared.Do(t, "PUT", "/v1/subscriptions/"+name, ToJSON(Object{"source": Object{"topic": name}, "sink": sink}))
		}
		put(Decode[struct{ Sink Object }](put(sink).Is(201)).Sink).Fails(400, "give each secret again")
		shared.Do(t, "DELETE", "/v1/subscriptions/"+name, "").Is(204)
	}
}
