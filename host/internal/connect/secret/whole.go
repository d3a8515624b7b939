package secret

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
)

// CheckWhole refuses an endpoint's or a sink's new settings if they are as the API shows them, since the marks would replace the secrets.
func CheckWhole(settings []byte) error {
	var given struct {
		URL     string            `json:"url"`
		Secret  string            `json:"secret"`
		Headers map[string]string `json:"headers"`
	}
	_ = json.Unmarshal(settings, &given) // Their own reader says what else is wrong with them.
	marked := strings.Contains(given.URL, Mark) || given.Secret == Mark
	for _, value := range given.Headers {
		marked = marked || value == Mark
	}
	if marked {
		return errors.New("the settings are as the API shows them, with " + Mark + " for a secret; give each secret again")
	}
	return nil
}
