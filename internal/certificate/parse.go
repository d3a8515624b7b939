package certificate

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// maxFile has room for every public authority.
const maxFile = 4 << 20

// loaded is one good state of the files.
type loaded struct {
	texts   []string
	config  *tls.Config
	leaf    *x509.Certificate
	vouched bool // The authorities' file covers the certificate itself.
}

// read returns the texts of the certificate, the key and, if there are any, the authorities.
func (p Paths) read() (texts []string, err error) {
	for _, file := range []struct{ what, path string }{{"certificate", p.Cert}, {"key", p.Key}, {"authority", p.CA}} {
		if file.what == "authority" && file.path == "" {
			break
		}
		text, err := readFile(file.what, file.path)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func readFile(what, path string) (string, error) {
	// Opening a pipe could wait for ever, and it could not be read again.
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFile) {
		return "", fmt.Errorf("the TLS %s %s is not a regular file of at most %d MiB; name the PEM file itself", what, path, maxFile>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the TLS %s: %w", what, err)
	}
	return string(PEM(text)), nil
}

// PEM is a file's text without byte-order marks. Each hides the block after it, and joining files leaves some in the middle.
func PEM[Text string | []byte](text Text) []byte {
	return []byte(strings.ReplaceAll(string(text), "\uFEFF", ""))
}

func (p Paths) parse(texts []string, now time.Time) (*loaded, error) {
	chain, err := certificates(p.Cert, texts[0])
	if err != nil {
		return nil, err
	}
	if strings.Contains(texts[1], "ENCRYPTED PRIVATE KEY-----") || strings.Contains(texts[1], "Proc-Type: 4,ENCRYPTED") {
		return nil, fmt.Errorf("the key %s is encrypted; give it without a passphrase, as `openssl pkey -in FILE` prints it", p.Key)
	}
	if !strings.Contains(texts[1], "PRIVATE KEY-----") {
		return nil, notPEM(p.Key, texts[1], "PRIVATE KEY")
	}
	pair, err := tls.X509KeyPair([]byte(texts[0]), []byte(texts[1]))
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s with the key %s: %w; give a matching pair, with the host's own certificate first in its file", p.Cert, p.Key, err)
	}
	if err := inDate(p.Cert, chain[0], now); err != nil {
		return nil, err
	}
	// A resumed session would go on under a certificate that has been replaced.
	l := &loaded{texts: texts, leaf: chain[0], config: &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true}}
	if p.CA == "" {
		return l, nil
	}
	trusted, err := authorities(p.CA, texts[2], now)
	if err != nil {
		return nil, err
	}
	l.config.RootCAs, l.config.ClientCAs, l.config.ClientAuth, l.config.MinVersion = trusted, trusted, tls.RequireAndVerifyClientCert, tls.VersionTLS13
	_, err = l.leaf.Verify(x509.VerifyOptions{Roots: trusted, Intermediates: poolOf(chain[1:]), CurrentTime: now})
	l.vouched = err == nil
	return l, nil
}

// Authorities reads a file of the certificates that a client trusts.
func Authorities(path string) (*x509.CertPool, error) {
	text, err := readFile("authority", path)
	if err != nil {
		return nil, err
	}
	return authorities(path, text, time.Now())
}

func authorities(path, text string, now time.Time) (*x509.CertPool, error) {
	all, err := certificates(path, text)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(all, func(c *x509.Certificate) bool { return inDate(path, c, now) == nil }) {
		return nil, inDate(path, all[0], now)
	}
	return poolOf(all), nil
}

func poolOf(all []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, c := range all {
		pool.AddCert(c)
	}
	return pool
}

// certificates returns one at least.
func certificates(path, text string) (all []*x509.Certificate, _ error) {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		c, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("certificate %d in %s is damaged: %w", len(all)+1, path, err)
		}
		all = append(all, c)
	}
	switch begun := strings.Count(text, "-----BEGIN CERTIFICATE-----"); {
	case begun == 0:
		return nil, notPEM(path, text, "CERTIFICATE")
	case begun != len(all): // Half a chain would pass here, and fail at the clients.
		return nil, fmt.Errorf("a certificate in %s is cut short or damaged; copy the file again", path)
	}
	return all, nil
}

func notPEM(path, text, kind string) error {
	var hint string
	switch {
	case strings.TrimSpace(text) == "":
		hint = "it is empty"
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"):
		hint = "it is UTF-16, so save it as UTF-8"
	case strings.Contains(text, "-----BEGIN "):
		hint = "it holds something else, so check that the files are not swapped"
	default:
		hint = "convert DER or PKCS#12 to PEM with openssl"
	}
	return fmt.Errorf("%s holds no %s in PEM form; %s", path, strings.ToLower(kind), hint)
}

func inDate(path string, c *x509.Certificate, now time.Time) error {
	switch {
	case now.After(c.NotAfter):
		return fmt.Errorf("the certificate %s expired at %s; renew it, or check this machine's clock", path, stamp(c.NotAfter))
	case now.Before(c.NotBefore):
		return fmt.Errorf("the certificate %s is not yet valid: it starts at %s; wait until then, or check this machine's clock", path, stamp(c.NotBefore))
	}
	return nil
}
