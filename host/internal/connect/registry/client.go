// Package registry turns Avro and Protobuf in the Confluent wire format into plain JSON, and back,
// by the schemas in a Schema Registry. Schemas and records are outside input, so both are bounded.
package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/wasmactor/wasmactor/host/internal/connect/certs"
	"github.com/wasmactor/wasmactor/host/internal/connect/outbound"
	"github.com/wasmactor/wasmactor/host/internal/connect/secret"
)

const (
	patience = 5 * time.Second
	// maxSchema bounds the text of a schema with all that it refers to, and maxReferences their number.
	maxSchema, maxReferences = 1 << 20, 100
	// maxAnswer leaves room for JSON's escapes.
	maxAnswer = 4 * maxSchema
)

// Config is where a registry is.
type Config struct {
	URL      string     `json:"url"`
	Username string     `json:"username,omitzero"`
	Password string     `json:"password,omitzero"`
	TLS      *certs.TLS `json:"tls,omitzero"`
}

// Misfit is the error of a record or a schema that no repeat will mend. Any other is the registry's.
type Misfit struct{ error }

func (m Misfit) Unwrap() error { return m.error }

var errNotRegistered = errors.New("does not have")

func misfit(format string, args ...any) error { return Misfit{fmt.Errorf(format, args...)} }

// Check says what is wrong with the settings.
func (c *Config) Check() error {
	_, err := c.client()
	return err
}

// Shown is the settings without their secrets. c may be nil.
func (c *Config) Shown() *Config {
	if c == nil {
		return nil
	}
	return &Config{URL: c.URL, Username: c.Username, TLS: c.TLS.Shown()}
}

// Probe reports a registry that is down, or does not know the user.
func (c *Config) Probe(ctx context.Context) error {
	r, err := c.client()
	if err != nil {
		return err
	}
	_, err = r.api.SupportedTypes(ctx)
	// A user may be allowed schemas and not this, and not every registry has it.
	if answer, ok := errors.AsType[*sr.ResponseError](err); err == nil || ok && (answer.StatusCode == http.StatusForbidden || answer.StatusCode == http.StatusNotFound) {
		return nil
	}
	return r.explain(err, "its list of formats")
}

type client struct {
	api     *sr.Client
	url     string
	secrets secret.Set
}

func (c *Config) client() (*client, error) {
	u, err := url.Parse(c.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || secret.Astray(c.URL) {
		// It is not quoted, since it may hold a password.
		return nil, errors.New(`"url" must be like "https://registry:8081", with any user in "username" and "password"`)
	}
	transport := outbound.NewTransport()
	transport.DisableKeepAlives = true // Requests are rare, and so there is nothing to close.
	if c.TLS != nil {
		if u.Scheme != "https" {
			return nil, errors.New(`"tls" needs an https URL`)
		}
		if transport.TLSClientConfig, err = c.TLS.Config(); err != nil {
			return nil, err
		}
	}
	options := []sr.ClientOpt{sr.URLs(c.URL), sr.UserAgent("wasmactor"), sr.HTTPClient(&http.Client{
		Transport: bounded{transport}, Timeout: patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})}
	if (c.Username == "") != (c.Password == "") {
		return nil, errors.New(`give both "username" and "password", or neither`)
	} else if c.Username != "" {
		options, u.User = append(options, sr.BasicAuth(c.Username, c.Password)), url.UserPassword(c.Username, c.Password)
	}
	api, err := sr.NewClient(options...)
	return &client{api, c.URL, secret.OfRequest(u, nil)}, err
}

type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

// explain takes only the registry's own word that something is missing: a bare 404 may be a wrong URL's.
func (c *client) explain(err error, what string) error {
	cause := c.secrets.Hide(err.Error())
	if answer, ok := errors.AsType[*sr.ResponseError](err); ok {
		switch answer.SchemaError() {
		case sr.ErrSubjectNotFound, sr.ErrVersionNotFound, sr.ErrSchemaNotFound:
			return misfit("the schema registry at %s %w %s", c.url, errNotRegistered, what)
		}
		if cause = fmt.Sprintf("it answered %d: %.500s", answer.StatusCode, cause); answer.StatusCode == http.StatusUnauthorized {
			cause += "; check the username and the password"
		}
	} else if errors.As(err, new(*http.MaxBytesError)) {
		return misfit("%s is larger than %d bytes", what, maxSchema)
	}
	return fmt.Errorf("asking the schema registry at %s for %s: %s", c.url, what, cause)
}

// file is a schema's text, under the name by which others refer to it.
type file struct{ name, text string }

// files returns all that a schema refers to, each before its first user, and then the schema.
func (c *client) files(ctx context.Context, root sr.Schema) (files []file, _ error) {
	seen, size := map[sr.SchemaReference]bool{}, 0
	var add func(name string, s sr.Schema) error
	add = func(name string, s sr.Schema) error {
		if size += len(s.Schema); size > maxSchema || len(seen) > maxReferences {
			return misfit("a schema may have %d references, and %d bytes with them", maxReferences, maxSchema)
		}
		for _, ref := range s.References {
			if seen[ref] {
				continue
			}
			seen[ref] = true
			// Records outlive the deletion of their schemas.
			found, err := c.api.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), ref.Subject, ref.Version)
			if err != nil {
				return c.explain(err, fmt.Sprintf("version %d of the subject %.300q", ref.Version, ref.Subject))
			}
			if err := add(ref.Name, found.Schema); err != nil {
				return err
			}
		}
		files = append(files, file{name, s.Schema})
		return nil
	}
	err := add(rootName, root)
	return files, err
}
