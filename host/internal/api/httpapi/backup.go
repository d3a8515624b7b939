package httpapi

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/backup"
)

const (
	// maxManifest has room for the most partitions.
	maxManifest = 16 << 20
	// backupStall outlasts a reader's slow fsync, and is how long one that is stuck keeps the journals from being trimmed.
	backupStall = time.Minute
)

var backupRoutes = []route{{"POST", "/v1/backup", (*call).backup, "", admins}}

var errShuttingDown = errors.New("the host is shutting down")

func (c *call) backup() *problem.Problem {
	after, p := c.earlierBackup()
	if p != nil {
		return p
	}
	all, requests := c.streams, c.requests
	if !all.slots.TryAcquire(1) {
		return problem.New(problem.Overloaded, "too_many_watches", "this host has %d watches open, and no room for a backup; use another host", all.most)
	}
	b, p := c.service.StartBackup(requests, after)
	if p != nil {
		all.slots.Release(1)
		return p
	}
	c.SetContentType("application/octet-stream")
	c.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
	c.Response.Header.Set("X-Accel-Buffering", "no") // Or nginx would keep a copy on its disk.
	out := c.longAnswer(c.Conn())
	out.stall = backupStall
	c.takeOver(func() {
		defer all.slots.Release(1)
		defer out.conn.Close()
		defer b.Close()
		ctx, cancel := context.WithCancelCause(context.WithoutCancel(requests))
		defer cancel(nil)
		defer context.AfterFunc(requests, func() {
			cancel(errShuttingDown)
			time.AfterFunc(farewell, func() { out.conn.Close() }) // This ends a write that is under way.
		})()
		// With no last chunk, any HTTP client knows that a failed one is not whole.
		if out.begin() == nil && b.Write(ctx, chunks{out}) == nil {
			out.end(nil)
		}
	})
	return nil
}

// earlierBackup is nil for a full one.
func (c *call) earlierBackup() (*backup.Manifest, *problem.Problem) {
	body, p := c.body("a manifest", maxManifest)
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))); p != nil || len(body) == 0 || string(body) == "{}" {
		return nil, p
	}
	m, err := backup.ParseManifest(body)
	if err != nil {
		return nil, problem.New(problem.Invalid, "invalid_body", "the body must be empty for a full backup, or else the manifest of the backup to go on from, and %v", err)
	}
	return m, nil
}

// chunks makes each write one chunk.
type chunks struct{ *eventStream }

func (c chunks) Write(b []byte) (int, error) {
	if err := c.chunk(b); err != nil {
		return 0, err
	}
	return len(b), nil
}
