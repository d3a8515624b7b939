package main

import (
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/internal/certificate/certtest"
)

func TestTheSessionAboutTracingRunsAsShown(t *testing.T) {
	t.Parallel()
	runSessions(t, readPage(t, "docs/tracing.md"))
}

func TestACollectorsCertificatesAreReadAsEditorsSaveThem(t *testing.T) {
	saved := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	first, second := certtest.NewAuthority(t), certtest.NewAuthority(t)
	own, want := first.Issue(t), first.Trusted().RootCAs
	want.AddCert(second.Cert)
	certtest.Write(t, first.CertFile, saved(first.CertPEM)+saved(second.CertPEM))
	certtest.Write(t, own.CertFile, saved(own.CertPEM))
	certtest.Write(t, own.KeyFile, saved(own.KeyPEM))
	for name, file := range map[string]string{"CERTIFICATE": first.CertFile, "CLIENT_CERTIFICATE": own.CertFile, "CLIENT_KEY": own.KeyFile} {
		t.Setenv("OTEL_EXPORTER_OTLP_"+name, file)
	}
	got, err := otlpTLS()
	if err != nil {
		t.Fatal(err)
	}
	if !got.RootCAs.Equal(want) || len(got.Certificates) != 1 || !got.Certificates[0].Leaf.Equal(own.Cert) {
		t.Error("an authority or the client's certificate is missing")
	}
}
