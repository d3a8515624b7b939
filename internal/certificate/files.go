// Package certificate keeps a port's TLS in step with its PEM files.
//
// Files that cannot be used are an error at first. Later they are only logged,
// and the last good ones stay in use, so a renewal never takes a port down.
package certificate

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmactor/wasmactor/internal/nudge"
)

const (
	// lookEvery is how soon a bad replacement is logged on a port that nobody connects to.
	lookEvery = 2 * time.Second
	// A certificate is warned of from nearExpiry before its end, once in remindEvery.
	nearExpiry  = 14 * 24 * time.Hour
	remindEvery = 24 * time.Hour
)

// Paths name the PEM files.
type Paths struct {
	Cert, Key string
	// CA, if set, holds the authorities by which both ends check each other.
	CA string
}

// Files is a certificate as its files last had it. It is safe for concurrent use.
type Files struct {
	paths   Paths
	log     *slog.Logger
	now     func() time.Time
	current atomic.Pointer[loaded]

	looking  sync.Mutex
	refused  string    // Why the files as they are now are not in use.
	reminder time.Time // When to speak of the expiry next.
}

// Load reads the files, and says why they cannot be used if that is so.
func Load(paths Paths, log *slog.Logger) (*Files, error) { return load(paths, log, time.Now) }

func load(paths Paths, log *slog.Logger, now func() time.Time) (*Files, error) {
	f := &Files{paths: paths, log: log, now: now}
	if _, err := f.reload(); err != nil {
		return nil, err
	}
	f.remind()
	return f, nil
}

// Config is for a connection that is being made now. It is the same one until the files change, and must not be modified.
func (f *Files) Config() *tls.Config {
	f.look()
	return f.current.Load().config
}

// Expires is when the certificate in use ends, or the zero time if f is nil.
func (f *Files) Expires() time.Time {
	if f == nil {
		return time.Time{}
	}
	return f.current.Load().leaf.NotAfter
}

// Watch logs what needs an operator, also while no connection is made, until ctx ends. f may be nil.
func (f *Files) Watch(ctx context.Context) {
	for f != nil && nudge.Sleep(ctx, lookEvery, nil) {
		f.look()
	}
}

// look reads the files themselves, which costs far less than a handshake, and misses no way of replacing them.
func (f *Files) look() {
	if !f.looking.TryLock() { // A disk that hangs must not hold up every connection.
		return
	}
	defer f.looking.Unlock()
	switch changed, err := f.reload(); {
	case err == nil:
		if f.refused = ""; changed {
			f.log.Info("using a new TLS certificate", "file", f.paths.Cert, "expires", stamp(f.Expires()))
		}
	case err.Error() != f.refused:
		f.refused = err.Error()
		f.log.Warn("keeping the old TLS certificate, since its files cannot be used as they are now", "cause", err, "expires", stamp(f.Expires()))
	}
	f.remind()
}

func (f *Files) reload() (changed bool, err error) {
	texts, err := f.paths.read()
	old := f.current.Load()
	if err != nil || old != nil && slices.Equal(texts, old.texts) {
		return false, err
	}
	next, err := f.paths.parse(texts, f.now())
	if err != nil {
		return false, err
	}
	if old != nil && old.vouched && !next.vouched {
		return false, fmt.Errorf("the certificate %s is not from an authority in %s; add its authority to that file, on every host, first", f.paths.Cert, f.paths.CA)
	}
	f.current.Store(next)
	f.reminder = time.Time{}
	return true, nil
}

func (f *Files) remind() {
	now, end := f.now(), f.Expires()
	if now.Before(f.reminder) || end.Sub(now) > nearExpiry {
		return
	}
	if f.reminder = now.Add(remindEvery); !now.Before(end) {
		f.log.Error("the TLS certificate has expired, so new connections fail; replace its files, which needs no restart", "file", f.paths.Cert, "expired", stamp(end))
		return
	}
	if end.Before(f.reminder) {
		f.reminder = end
	}
	f.log.Warn("the TLS certificate expires soon; replace its files, which needs no restart", "file", f.paths.Cert, "expires", stamp(end))
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
