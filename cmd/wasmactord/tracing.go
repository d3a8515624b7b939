package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/input"
	"github.com/wasmactor/wasmactor/host"
	"github.com/wasmactor/wasmactor/internal/certificate"
)

// tracing holds the flags that export traces. The rest is in the variables that OpenTelemetry defines.
type tracing struct {
	OTLPEndpoint string   `name:"otlp-endpoint" placeholder:"URL" help:"Export spans to this collector by OTLP over HTTP, such as http://127.0.0.1:4318; by default to OTEL_EXPORTER_OTLP_ENDPOINT, or nowhere."`
	TraceSample  *float64 `placeholder:"SHARE" help:"The share, from 0 to 1, of requests with no traceparent that begin a trace; by default 1."`
}

const otlpPrefix, tracesPath = "OTEL_EXPORTER_OTLP_", "/v1/traces"

func otelEnv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// otlpEnv prefers the variable that is for traces alone.
func otlpEnv(suffix string) (name, value string) {
	if name = otlpPrefix + "TRACES_" + suffix; otelEnv(name) == "" {
		name = otlpPrefix + suffix
	}
	return name, otelEnv(name)
}

func (f *tracing) trace(cfg *host.Config) error {
	address, err := f.address()
	if address == "" || err != nil {
		if err == nil && f.TraceSample != nil && *f.TraceSample != 0 {
			cfg.Logger.Warn("--trace-sample does nothing, since no spans are exported; add --otlp-endpoint")
		}
		return err
	}
	t := &host.Tracing{URL: address}
	var errs [6]error
	t.Sample, errs[0] = f.sample()
	t.Headers, errs[1] = otelPairs(otlpEnv("HEADERS"))
	t.Resource, errs[2] = otelResource()
	t.Gzip, errs[3] = otlpGzip()
	t.Timeout, errs[4] = otlpTimeout()
	t.TLS, errs[5] = otlpTLS()
	cfg.Tracing = t
	return cmp.Or(errs[:]...)
}

// address is empty if no spans are to be exported.
func (f *tracing) address() (string, error) {
	if f.OTLPEndpoint != "" {
		return withTracesPath(f.OTLPEndpoint), nil
	}
	name, address := otlpEnv("ENDPOINT")
	if address == "" || strings.EqualFold(otelEnv("OTEL_SDK_DISABLED"), "true") || !strings.Contains(strings.ToLower(cmp.Or(otelEnv("OTEL_TRACES_EXPORTER"), "otlp")), "otlp") {
		return "", nil
	}
	if name, protocol := otlpEnv("PROTOCOL"); protocol != "" && protocol != "http/protobuf" {
		return "", fmt.Errorf("%s is %q, and spans are sent only as http/protobuf; use that and the collector's HTTP port, usually 4318, or set OTEL_TRACES_EXPORTER=none", name, protocol)
	}
	if name == otlpPrefix+"ENDPOINT" {
		return withTracesPath(address), nil
	}
	return address, nil
}

func withTracesPath(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || strings.HasSuffix(u.Path, tracesPath) {
		return address // The host says what is wrong with it, if anything is.
	}
	return u.JoinPath(tracesPath).String()
}

func (f *tracing) sample() (float64, error) {
	if f.TraceSample != nil {
		return *f.TraceSample, nil
	}
	switch sampler := otelEnv("OTEL_TRACES_SAMPLER"); strings.TrimPrefix(strings.ToLower(sampler), "parentbased_") {
	case "", "always_on":
		return 1, nil
	case "always_off":
		return 0, nil
	case "traceidratio":
		share, err := strconv.ParseFloat(cmp.Or(otelEnv("OTEL_TRACES_SAMPLER_ARG"), "1"), 64)
		if err != nil {
			return 0, errors.New("OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1, such as 0.01")
		}
		return share, nil
	default:
		return 0, fmt.Errorf("OTEL_TRACES_SAMPLER is %q; use parentbased_traceidratio, parentbased_always_on or parentbased_always_off, or give --trace-sample", sampler)
	}
}

// otelPairs quotes nothing in its error, since headers hold secrets.
func otelPairs(name, text string) (map[string]string, error) {
	pairs := map[string]string{}
	for i, pair := range strings.Split(text, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, escaped, found := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if key = strings.TrimSpace(key); !found || key == "" || err != nil {
			return pairs, fmt.Errorf("%s must be like name=value,other=value, with each value percent-encoded; pair %d is not", name, i+1)
		}
		pairs[key] = value
	}
	return pairs, nil
}

func otelResource() (map[string]string, error) {
	resource, err := otelPairs("OTEL_RESOURCE_ATTRIBUTES", otelEnv("OTEL_RESOURCE_ATTRIBUTES"))
	if name := otelEnv("OTEL_SERVICE_NAME"); name != "" {
		resource["service.name"] = name
	}
	return resource, err
}

func otlpGzip() (bool, error) {
	name, compression := otlpEnv("COMPRESSION")
	if compression != "" && compression != "none" && compression != "gzip" {
		return false, fmt.Errorf("%s is %q, and must be gzip or none", name, compression)
	}
	return compression == "gzip", nil
}

func otlpTimeout() (time.Duration, error) {
	name, text := otlpEnv("TIMEOUT")
	millis, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%s is %q, and must be a number of milliseconds, such as 10000", name, text)
	}
	return time.Duration(millis) * time.Millisecond, nil
}

func readPEM(path string) ([]byte, error) {
	text, err := input.File(path)
	return certificate.PEM(text), err
}

func readPair(certFile, keyFile string) (tls.Certificate, error) {
	cert, err := readPEM(certFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := readPEM(keyFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

func otlpTLS() (*tls.Config, error) {
	config := new(tls.Config)
	if name, file := otlpEnv("CERTIFICATE"); file != "" {
		text, err := readPEM(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s: %s holds no certificate in PEM", name, file)
		}
	}
	certName, cert := otlpEnv("CLIENT_CERTIFICATE")
	if keyName, key := otlpEnv("CLIENT_KEY"); cert != "" || key != "" {
		pair, err := readPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("%s and %s must name a certificate and its key: %w", certName, keyName, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
