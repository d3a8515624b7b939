package certs

import (
	"crypto/tls"
	"fmt"

	"github.com/wasmactor/wasmactor/internal/certificate"
)

// TLS holds PEM text, not paths, so that every host has it. With no CA the system's are trusted.
type TLS struct {
	CA         string `json:"ca,omitzero"`
	Cert       string `json:"cert,omitzero"`
	Key        string `json:"key,omitzero"`
	ServerName string `json:"server_name,omitzero"`
}

// Config says what is wrong with the settings, if anything is.
func (t *TLS) Config() (*tls.Config, error) {
	roots, err := Roots("tls.ca", t.CA)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{ServerName: t.ServerName, RootCAs: roots}
	if t.Cert != "" || t.Key != "" {
		pair, err := tls.X509KeyPair(certificate.PEM(t.Cert), certificate.PEM(t.Key))
		if err != nil {
			return nil, fmt.Errorf("tls.cert and tls.key must be the PEM text of a certificate and of its unencrypted key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// Shown leaves out the private key. t may be nil.
func (t *TLS) Shown() *TLS {
	if t == nil {
		return nil
	}
	return &TLS{CA: Shown(t.CA), Cert: Shown(t.Cert), ServerName: t.ServerName}
}
