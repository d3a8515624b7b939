// Package certs reads the PEM text in sinks' and sources' settings.
package certs

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"github.com/wasmactor/wasmactor/internal/certificate"
)

// Shown is only the certificates, since one file often holds a key too.
func Shown(text string) (only string) {
	for block, rest := pem.Decode(certificate.PEM(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			only += string(pem.EncodeToMemory(block))
		}
	}
	return only
}

// Roots returns the authorities that a setting names, or nil, for the system's, if it is empty.
func Roots(setting, text string) (*x509.CertPool, error) {
	if text == "" {
		return nil, nil
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificate.PEM(text)) {
		return nil, fmt.Errorf("%s holds no certificate: give the text of the PEM file, not its path", setting)
	}
	return roots, nil
}
