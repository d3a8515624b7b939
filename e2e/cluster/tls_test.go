package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// credential is a certificate and its key, which are also in files.
type credential struct {
	cert              *x509.Certificate
	key               ed25519.PrivateKey
	certFile, keyFile string
}

// issue makes a host's credential or, with no authority, a new authority's.
func issue(t *testing.T, name string, authority *credential) *credential {
	t.Helper()
	public, key, err := ed25519.GenerateKey(nil)
	Check(t, err)
	dir := t.TempDir()
	c := &credential{key: key, certFile: filepath.Join(dir, "cert.pem"), keyFile: filepath.Join(dir, "key.pem"), cert: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: authority == nil, BasicConstraintsValid: true,
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}}
	if authority == nil {
		authority = c
	}
	cert, err := x509.CreateCertificate(rand.Reader, c.cert, authority.cert, public, authority.key)
	Check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	Check(t, err)
	Check(t, os.WriteFile(c.certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	Check(t, os.WriteFile(c.keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return c
}

func (c *credential) flags(trusted *credential) []string {
	return []string{"--cluster-cert", c.certFile, "--cluster-key", c.keyFile, "--cluster-ca", trusted.certFile}
}

func TestWithTLSOnlyCertifiedHostsJoin(t *testing.T) {
	Parallel(t)
	c, authority := newCluster(t), issue(t, "authority", nil)
	hosts := c.plan(3)
	for _, m := range hosts {
		m.flags = issue(t, m.name, authority).flags(authority)
	}
	c.start(hosts...)
	c.settle()

	c.step("a certificate from another authority", func(t *testing.T) {
		m := c.newcomer()
		m.flags = issue(t, m.name, issue(t, "stranger", nil)).flags(authority)
		c.turnsAway(m, "certificate|TLS")
	})
	c.step("no certificate", func(*testing.T) {
		m := c.newcomer()
		c.turnsAway(m, "certificate|TLS|"+hosts[0].address)
	})
	e := c.ownType(counter)
	for n := range hosts {
		e.actor(0, n).Ask("add", `{"by":1}`).Replies(Value(n + 1))
	}
}
