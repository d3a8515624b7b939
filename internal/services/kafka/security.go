package kafka

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"maps"
	"net"
	"time"

	"github.com/wasmactor/wasmactor/internal/services/loopback"
)

// Security is the ways into a Secure broker besides the plain one.
type Security struct {
	// SASLAddr speaks TLS, and then takes the user by PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
	SASLAddr           string
	Username, Password string
	// MutualAddr speaks TLS, and needs the client's Cert.
	MutualAddr string
	// CA signed the broker's certificate and the client's. All three are PEM text.
	CA, Cert, Key string
}

// secure adds the listeners to a broker's settings.
func secure(settings map[string]string) (*Security, error) {
	ca, err := issue("ca", nil)
	if err != nil {
		return nil, err
	}
	server, err := issue("broker", ca)
	if err != nil {
		return nil, err
	}
	client, err := issue("client", ca)
	if err != nil {
		return nil, err
	}
	s := &Security{
		SASLAddr: loopback.FreeAddr(), Username: "alice", Password: "loopback-only",
		MutualAddr: loopback.FreeAddr(), CA: ca.certPEM, Cert: client.certPEM, Key: client.keyPEM,
	}
	const scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
	settings["listeners"] += ",SASL://" + s.SASLAddr + ",MUTUAL://" + s.MutualAddr
	settings["listener.security.protocol.map"] += ",SASL:SASL_SSL,MUTUAL:SSL"
	maps.Copy(settings, map[string]string{
		"ssl.keystore.type": "PEM", "ssl.keystore.certificate.chain": server.certPEM, "ssl.keystore.key": server.keyPEM,
		"ssl.truststore.type": "PEM", "ssl.truststore.certificates": ca.certPEM,
		"listener.name.mutual.ssl.client.auth": "required",

		"sasl.enabled.mechanisms":                           "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
		"listener.name.sasl.scram-sha-256.sasl.jaas.config": scram,
		"listener.name.sasl.scram-sha-512.sasl.jaas.config": scram,
		"listener.name.sasl.plain.sasl.jaas.config": fmt.Sprintf(
			"org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=%q;", s.Username, s.Password),
	})
	return s, nil
}

// users are the storage tool's arguments that make the user known to SCRAM.
func (s *Security) users() (args []string) {
	for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
		args = append(args, "--add-scram", fmt.Sprintf("%s=[name=%s,password=%s]", mechanism, s.Username, s.Password))
	}
	return args
}

type identity struct {
	cert            *x509.Certificate
	key             *ecdsa.PrivateKey
	certPEM, keyPEM string
}

// issue makes a certificate for 127.0.0.1 or, with no signer, an authority's.
func issue(name string, signer *identity) (_ *identity, err error) {
	id := &identity{cert: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		BasicConstraintsValid: true, IsCA: signer == nil,
	}}
	if id.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	signer = cmp.Or(signer, id)
	cert, err := x509.CreateCertificate(rand.Reader, id.cert, signer.cert, &id.key.PublicKey, signer.key)
	if err != nil {
		return nil, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(id.key)
	id.certPEM = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))
	id.keyPEM = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	return id, err
}
