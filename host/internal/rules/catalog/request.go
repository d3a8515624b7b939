package catalog

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxRequest bounds a request line, and maxHeaders all of an endpoint's headers. Servers take little more.
	maxRequest = 8 << 10
	maxHeaders = 16 << 10
	// maxDecodings is more layers of percent-encoding than any chain of proxies takes off.
	maxDecodings = 4
)

var (
	// TRACE would echo the endpoint's secrets, and CONNECT would leave it.
	methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
	// ownHeaders frame the request, or are what the host promises.
	ownHeaders = []string{"accept-encoding", "connection", "content-length", "expect", "host", "idempotency-key",
		"keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}

	headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]*")
	// lookalikes become dots and slashes in a server that normalises Unicode.
	lookalikes = strings.NewReplacer("．", ".", "﹒", ".", "․", ".", "‥", "..", "︰", "..", "／", "/", "＼", `\`, "﹨", `\`)
)

// CheckRequest splits a guest's request line, such as "POST /charges?x=1". It
// refuses a path that any server might read as leaving the endpoint's URL.
func CheckRequest(line string) (method, path string, err error) {
	if len(line) > maxRequest {
		return "", "", fmt.Errorf("the request has %d bytes, and may have %d", len(line), maxRequest)
	}
	method, path, _ = strings.Cut(line, " ")
	if !slices.Contains(methods, method) {
		return "", "", fmt.Errorf("the request %.200q must start with one of %s and a space", line, strings.Join(methods, ", "))
	}
	if err := checkPath(path); err != nil {
		return "", "", fmt.Errorf("the path %.200q %w", path, err)
	}
	return method, path, nil
}

func checkPath(path string) error {
	if path != "" && path[0] != '/' && path[0] != '?' {
		return errors.New("must be empty or start with / or ?, since it is added to the endpoint's URL")
	}
	if strings.ContainsAny(path, " #") || !isText(path) {
		return errors.New("has a space, a # or a control character, or is not UTF-8; percent-encode it")
	}
	path, _, _ = strings.Cut(path, "?")
	if _, err := url.PathUnescape(path); err != nil {
		return errors.New("has a % that two hex digits do not follow; write it as %25")
	}
	for range maxDecodings + 1 {
		decoded := decodeOnce(path)
		if decoded == path {
			return checkSegments(lookalikes.Replace(path))
		}
		path = decoded
	}
	return errors.New("is percent-encoded too many times over")
}

// decodeOnce leaves alone a % that starts no escape, as lenient servers do.
func decodeOnce(path string) string {
	decoded := make([]byte, 0, len(path))
	for i := 0; i < len(path); i++ {
		c := path[i]
		if c == '%' && i+2 < len(path) {
			if n, err := strconv.ParseUint(path[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		decoded = append(decoded, c)
	}
	return string(decoded)
}

func checkSegments(decoded string) error {
	if !isText(decoded) {
		return errors.New("encodes a control character, or bytes that are not UTF-8")
	}
	leaves := strings.Contains(decoded, "//") || strings.Contains(decoded, `\`)
	for segment := range strings.SplitSeq(decoded, "/") {
		if end := strings.IndexAny(segment, ";?#"); end >= 0 { // Servlet containers read "..;x" as "..".
			segment = segment[:end]
		}
		leaves = leaves || strings.Contains(segment, ".") && strings.Trim(segment, ". ") == ""
	}
	if leaves {
		return errors.New(`could leave the endpoint: it may have no //, no \ and no segment of dots, however they are encoded`)
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl) }

// CheckHeaders checks the headers that an operator gives for requests. Its errors quote no value.
func CheckHeaders(headers map[string]string) error {
	size, seen := 0, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value, lower := headers[name], strings.ToLower(name)
		switch valid := headerName.FindString(name); {
		case name == "" || valid != name: // The rest may be a value that was pasted with it.
			return fmt.Errorf("the header name that starts with %.200q is not valid: use ASCII letters, digits and '-'", valid)
		case slices.Contains(ownHeaders, lower):
			return fmt.Errorf("the header %s is the host's to set; leave it out", name)
		case seen[lower]:
			return fmt.Errorf("the header %.200s is given twice, since case does not count", name)
		case !isText(value):
			return fmt.Errorf("the value of the header %.200s has a line break or another control character", name)
		}
		size, seen[lower] = size+len(name)+len(value), true
	}
	if size > maxHeaders {
		return fmt.Errorf("the headers have %d bytes, and may have %d", size, maxHeaders)
	}
	return nil
}

// CheckURL parses a URL that an operator gives for requests. Its errors do not quote it, since it may hold a secret.
func CheckURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || strings.Contains(text, " "):
		return nil, errors.New("the url is malformed: check its host and port, and percent-encode spaces and the signs in a password")
	case u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("the url must start with http:// or https:// and name a host")
	}
	if port := u.Port(); port != "" {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return nil, errors.New("the url's port must be from 1 to 65535")
		}
	}
	return u, nil
}
