// Package bucket keeps backups in S3-compatible storage.
//
// Each is one object, which appears only when it is whole. Its name holds its time, its
// id and its parent's, so a listing shows every chain, and there is no index to fall out of step.
package bucket

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/wasmactor/wasmactor/internal/certificate"
	"github.com/wasmactor/wasmactor/store/backup"
)

// A server may take dialPatience to accept a connection, and patience over one request.
const dialPatience, patience = 10 * time.Second, 10 * time.Minute

// Config is a folder in a bucket. These are the only credentials: none are looked for elsewhere.
type Config struct {
	Endpoint     string `json:"endpoint"`
	Region       string `json:"region,omitzero"` // By default the server is asked.
	Bucket       string `json:"bucket"`
	Prefix       string `json:"prefix,omitzero"`
	AccessKey    string `json:"access_key,omitzero"`
	SecretKey    string `json:"secret_key,omitzero"`
	SessionToken string `json:"session_token,omitzero"`
	CA           string `json:"ca,omitzero"` // PEM text of the authorities to trust in place of the system's.
}

// Folder is where one cluster's backups are.
type Folder struct {
	config    Config
	prefix    string // Empty, or ending in a slash.
	core      *minio.Core
	transport *http.Transport
}

// Open checks the settings, and asks the server nothing.
func Open(c Config) (_ *Folder, err error) {
	u, err := url.Parse(c.Endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.TrimSuffix(c.Endpoint, "/") != u.Scheme+"://"+u.Host {
		// It is not quoted, since it may hold a password.
		return nil, errors.New(`the S3 endpoint must be like "https://HOST" or "http://HOST:PORT", with no user, bucket or path`)
	}
	if err := s3utils.CheckValidBucketName(c.Bucket); err != nil {
		return nil, fmt.Errorf("%.100q is not a bucket's name: %w", c.Bucket, err)
	}
	if c.AccessKey == "" || c.SecretKey == "" {
		return nil, errors.New("S3 needs an access key and a secret key")
	}
	f := &Folder{config: c, transport: &http.Transport{
		DialContext: (&net.Dialer{Timeout: dialPatience}).DialContext, TLSHandshakeTimeout: dialPatience,
		ResponseHeaderTimeout: time.Minute, IdleConnTimeout: time.Minute, DisableCompression: true,
	}}
	if f.prefix = strings.Trim(c.Prefix, "/"); f.prefix != "" {
		f.prefix += "/"
	}
	if path := "/" + f.prefix; len(path) > maxPrefix || strings.Contains(path, "//") || strings.Contains(path, "/./") || strings.Contains(path, "/../") {
		return nil, fmt.Errorf(`the prefix must be at most %d bytes, with no empty part, "." or ".."`, maxPrefix)
	}
	if c.CA != "" {
		f.transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !f.transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificate.PEM(c.CA)) {
			return nil, errors.New(`"ca" holds no certificate: give the text of the PEM file, not its path`)
		}
	}
	f.core, err = minio.NewCore(u.Host, &minio.Options{
		Creds: credentials.NewStaticV4(c.AccessKey, c.SecretKey, c.SessionToken), Region: c.Region,
		Secure: u.Scheme == "https", Transport: f.transport, MaxRetries: 4,
	})
	return f, err
}

// Close frees the connections.
func (f *Folder) Close() { f.transport.CloseIdleConnections() }

// Address is that of the folder, or of a name in it.
func (f *Folder) Address(name string) string {
	return "s3://" + f.config.Bucket + "/" + f.prefix + name
}

func (f *Folder) explain(doing, name string, err error) error {
	if err == nil {
		return nil
	}
	cause := err.Error()
	for _, secret := range []string{f.config.SecretKey, f.config.SessionToken, f.config.AccessKey} {
		if secret != "" {
			cause = strings.ReplaceAll(cause, secret, "[redacted]")
		}
	}
	switch answer := minio.ToErrorResponse(err); {
	case answer.Code == minio.NoSuchBucket:
		cause = "there is no such bucket; create it, or correct the name"
	case answer.StatusCode == http.StatusForbidden:
		cause += "; check the keys, and what they may do"
	}
	return fmt.Errorf("%s %s at %s: %.1000s", doing, f.Address(name), f.config.Endpoint, cause)
}

// List returns the backups in the folder itself, and passes over all else.
func (f *Folder) List(ctx context.Context) (all Listing, _ error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for object := range f.core.ListObjectsIter(ctx, f.config.Bucket, minio.ListObjectsOptions{Prefix: f.prefix}) {
		if object.Err != nil {
			return nil, f.explain("listing", "", object.Err)
		}
		if o, ok := ParseName(strings.TrimPrefix(object.Key, f.prefix)); ok {
			o.Size = object.Size
			all = append(all, o)
		}
	}
	all.sort()
	return all, f.explain("listing", "", ctx.Err()) // The library then just stops.
}

// Source reads a backup.
func (f *Folder) Source(o Object) backup.Source {
	return backup.Source{Name: f.Address(o.Name()), Open: func(ctx context.Context) (io.ReadCloser, error) {
		body, _, _, err := f.core.GetObject(ctx, f.config.Bucket, f.prefix+o.Name(), minio.GetObjectOptions{})
		return body, f.explain("reading", o.Name(), err)
	}}
}

// Parent returns what the next backup of a series follows: nil, for a full one, unless
// the latest has a whole chain of fewer than longest.
func (f *Folder) Parent(ctx context.Context, series string, longest int) (*backup.Manifest, error) {
	all, err := f.List(ctx)
	chain := all.Of(series).Latest(func(Object) bool { return true })
	if err != nil || len(chain) == 0 || len(chain) >= longest {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	last := chain[len(chain)-1]
	source := f.Source(last)
	body, err := source.Open(ctx)
	if err != nil { // A new chain for each such failure would push the old ones out.
		return nil, err
	}
	source.Open = func(context.Context) (io.ReadCloser, error) { return body, nil }
	parent, err := source.Manifest(ctx)
	if _, broken := errors.AsType[net.Error](err); broken {
		return nil, err
	} else if err == nil && parent.ID == last.ID {
		return parent, nil
	}
	return nil, nil // Whatever is wrong with its bytes, a full backup does not need them.
}

// Remove deletes backups in order, and stops at the first failure.
func (f *Folder) Remove(ctx context.Context, objects []Object) error {
	for _, o := range objects {
		if err := f.core.RemoveObject(ctx, f.config.Bucket, f.prefix+o.Name(), minio.RemoveObjectOptions{}); err != nil {
			return f.explain("deleting", o.Name(), err)
		}
	}
	return nil
}

// Sweep drops the parts of uploads that were cut off before a later one of their series.
// They only take space, and not every server or user can list them, so it does what it can.
func (f *Folder) Sweep(ctx context.Context, later Object) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	found, _ := f.core.ListMultipartUploads(ctx, f.config.Bucket, f.prefix, "", "", "/", 1000)
	for _, upload := range found.Uploads {
		if o, ok := ParseName(strings.TrimPrefix(upload.Key, f.prefix)); ok && o.Series == later.Series && o.Time.Before(later.Time) {
			_ = f.core.AbortMultipartUpload(ctx, f.config.Bucket, upload.Key, upload.UploadID)
		}
	}
}
