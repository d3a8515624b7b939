package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// A random value has minRandom bytes, of which minJumbled are in runs that read as no word or number.
	minRandom, minJumbled = 16, 12
	// A secret under minDistinct bytes may be part of a name by chance.
	minDistinct = 8
)

var (
	// wordInName splits X-API-Key, api_key and apiKey alike.
	wordInName     = regexp.MustCompile(`[A-Z]*[a-z]+|[A-Z]+`)
	credentialWord = regexp.MustCompile(`(?i)^(.*(token|secret|password|passwd|signature|sessionid|sessid)|` +
		`(x?api|app|access|auth|client|private|master|admin|license|secret|session|subscription)?key|` +
		`o?auth|authori[sz]ation|authentication|bearer|jwt|pass|passphrase|passcode|pwd?|sig|hmac|cookie|session|sid|cred|credential)s?$`)

	run      = regexp.MustCompile(`[A-Za-z0-9]+`)
	readable = regexp.MustCompile(`^(([A-Za-z][a-z]{0,14}([A-Z][a-z]{2,14})*|[A-Z]{1,11})[0-9]{0,4}|[0-9]{1,11})$`)
	oneKind  = regexp.MustCompile(`^([A-Za-z]+|[0-9]+)$`)
)

// namesCredential goes by whole words, so keyspace and author do not.
func namesCredential(name string) bool {
	return slices.ContainsFunc(wordInName.FindAllString(name, -1), credentialWord.MatchString)
}

// looksRandom is true of keys, hashes and UUIDs, and not of words, dates, versions and URLs.
func looksRandom(value string) bool {
	if len(value) < minRandom {
		return false
	}
	jumbled := 0
	for _, r := range run.FindAllString(value, -1) {
		if !readable.MatchString(r) {
			jumbled += len(r)
		}
	}
	// The signs in base64 cut it into short runs, of which more read as words by chance.
	mixed := strings.ContainsFunc(value, unicode.IsLower) && strings.ContainsFunc(value, unicode.IsUpper)
	return jumbled >= minJumbled || mixed && jumbled >= minJumbled/2
}

// inName reports whether a field's name holds a secret, and not just the same letters, as product holds prod.
func inName(name, secret string) bool {
	if !strings.Contains(name, secret) {
		return false
	}
	if looksRandom(secret) || len(secret) >= minDistinct && !oneKind.MatchString(secret) {
		return true
	}
	apart, _ := regexp.MatchString(`(^|[^\w-])`+regexp.QuoteMeta(secret)+`([^\w-]|$)`, name) // It is quoted.
	return apart
}
