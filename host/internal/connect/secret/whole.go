package secret

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// CheckWhole refuses an endpoint's or a sink's new settings if they are as the API shows them, since the marks would replace the secrets.
func CheckWhole(settings []byte) error {
	var given struct {
		URL      string            `json:"url"`
		Secret   string            `json:"secret"`
		Token    string            `json:"token"`
		Password string            `json:"password"`
		Creds    string            `json:"creds"`
		Headers  map[string]string `json:"headers"`
	}
	_ = json.Unmarshal(settings, &given) // Their own reader says what else is wrong with them.
	values := slices.AppendSeq([]string{given.Secret, given.Token, given.Password, given.Creds}, maps.Values(given.Headers))
	if slices.Contains(values, Mark) || strings.Contains(given.URL, Mark) || strings.Contains(given.URL, url.PathEscape(Mark)) {
		return errors.New("the settings are as the API shows them, with " + Mark + " for a secret; give each secret again")
	}
	return nil
}
