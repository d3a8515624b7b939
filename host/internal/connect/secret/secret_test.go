package secret

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// hidden is a body after the secrets of a query, or of a header with a colon, are taken out.
func hidden(setting, body string) string {
	u, headers := &url.URL{RawQuery: setting}, map[string]string{}
	if name, value, isHeader := strings.Cut(setting, ": "); isHeader {
		u.RawQuery, headers[name] = "", value
	}
	return string(OfRequest(u, headers).HideInBody([]byte(body)))
}

func TestOrdinaryValuesStay(t *testing.T) {
	for setting, body := range map[string]string{
		"api-version=2024-06-01":                  `{"at":"2024-06-01T10:00:00Z"}`,
		"api-version=2024-06-01-preview":          `"2024-06-01-preview"`,
		"since=2024-06-01T10%3A00%3A00.000Z":      `"2024-06-01T10:00:00.000Z"`,
		"X-Account: 12345678":                     `{"account":12345678,"text":"12345678"}`,
		"keyspace=prod":                           `{"product":"prod"}`,
		"author=margaret&design=flat&monkey=bobo": `margaret flat bobo`,
		"Action=DescribeAutoScalingGroups":        `<DescribeAutoScalingGroupsResponse>`,
		"Referer: https://shop.example/v2/orders": `"https://shop.example/v2/orders/7"`,
		"X-Region: eu-central-1.production":       `"eu-central-1.production"`,
		"Cookie: lang=en-US; sid=abcdef":          `"en-US"`,
		"key=prod":                                `{"product":1,"prod_id":2}`,
		"X-Auth-Scope: customer":                  `{"customer_id":1}`,
		"token=12345678":                          `[9123456789,12345678.5,{"n123456789":1}]`,
	} {
		if got := hidden(setting, body); got != body {
			t.Errorf("%s made %s of %s", setting, got, body)
		}
	}
}

func TestAnEchoedSecretIsHiddenWhereverItStands(t *testing.T) {
	for setting, secret := range map[string]string{
		"key=prod": "prod", "apiKey=hush": "hush", "APIKEY=hush": "hush", "auth%5Buser%5D=hush": "hush", "accesstoken=hush": "hush", "sig=a%2Fb+c": "a/b c",
		"X-Api-Key: hush": "hush", "Private-Token: hush": "hush", "X-Upstream: Bearer hush": "hush", "Cookie: a=b; s=hunter22": "hunter22",
		"X-Login: user=me, password=hush": "hush", "code=x9Tq2LmZ8vRb4NcY": "x9Tq2LmZ8vRb4NcY", "x9Tq2LmZ8vRb4NcY": "x9Tq2LmZ8vRb4NcY",
		"X-Id: 4711081547110815": "4711081547110815", "X-Id: qzjxkvwpfhgbdmtrlsnc": "qzjxkvwpfhgbdmtrlsnc",
		"Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("hush:X")): "hush",
	} {
		for _, form := range []string{`x%sx`, `["x%sx"]`, `{"%s":1}`, `[{"a":{},"bad key: %s":1}]`, `{"a":"b","c":"x%sx"}`} {
			if got := hidden(setting, fmt.Sprintf(form, secret)); got != fmt.Sprintf(form, Mark) {
				t.Errorf("%s in %s gave %s", setting, form, got)
			}
		}
	}
	for setting, c := range map[string][2]string{
		"token=12345678":     {`{"n":12345678}`, `{"n":"[redacted]"}`},
		"pass=hunter22":      {`{"me_hunter22x":1}`, `{"me_[redacted]x":1}`},
		"c=x9Tq2LmZ8vRb4NcY": {`{"ax9Tq2LmZ8vRb4NcYb":1}`, `{"a[redacted]b":1}`},
	} {
		if got := hidden(setting, c[0]); got != c[1] {
			t.Errorf("%s made %s of %s", setting, got, c[0])
		}
	}
}

func TestGeneratedKeysLookRandom(t *testing.T) {
	for n := range 2000 {
		b := sha256.Sum256(fmt.Append(nil, n))
		for _, key := range []string{
			fmt.Sprintf("%x", b[:16]), fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16]), base32.StdEncoding.EncodeToString(b[:15]),
			base64.StdEncoding.EncodeToString(b[:18]), "sk_live_" + base64.RawURLEncoding.EncodeToString(b[:]),
		} {
			if !looksRandom(key) {
				t.Errorf("%s does not", key)
			}
		}
	}
}
