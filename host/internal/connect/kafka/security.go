package kafka

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/wasmactor/wasmactor/host/internal/connect/certs"
)

// TLS holds PEM text, not paths, so that every host has it. With no CA the system's are trusted.
type TLS struct {
	CA         string `json:"ca,omitzero"`
	Cert       string `json:"cert,omitzero"`
	Key        string `json:"key,omitzero"`
	ServerName string `json:"server_name,omitzero"`
}

func (t *TLS) config() (*tls.Config, error) {
	roots, err := certs.Roots("tls.ca", t.CA)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{ServerName: t.ServerName, RootCAs: roots}
	if t.Cert != "" || t.Key != "" {
		pair, err := tls.X509KeyPair(certs.PEM(t.Cert), certs.PEM(t.Key))
		if err != nil {
			return nil, fmt.Errorf("tls.cert and tls.key must be the PEM text of a certificate and of its unencrypted key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// SASL is a user and how it signs in.
type SASL struct {
	Mechanism string `json:"mechanism"`
	Username  string `json:"username"`
	Password  string `json:"password,omitzero"`
}

func (s *SASL) mechanism() (sasl.Mechanism, error) {
	if s.Username == "" || s.Password == "" {
		return nil, errors.New(`sasl needs a "username" and a "password"`)
	}
	switch strings.ToUpper(s.Mechanism) {
	case "PLAIN":
		return plain.Auth{User: s.Username, Pass: s.Password}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return scram.Auth{User: s.Username, Pass: s.Password}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: s.Username, Pass: s.Password}.AsSha512Mechanism(), nil
	}
	return nil, fmt.Errorf("sasl.mechanism must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512, not %.100q", s.Mechanism)
}
