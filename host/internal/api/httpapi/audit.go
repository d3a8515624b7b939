package httpapi

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"github.com/wasmactor/wasmactor/host/internal/access"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

const (
	// auditWait is how long an answer waits for its record, which goes on trying behind it.
	auditWait = 2 * time.Second
	// maxAudited bounds a record's path, and its detail.
	maxAudited = 8 << 10
)

// newRefusalLimit keeps a token that may not act from pushing older records out of the trail.
func newRefusalLimit() *rate.Limiter { return rate.NewLimiter(1, 100) }

func (c *call) auditTrail() *problem.Problem {
	return list(c, func(paging service.Paging) (view.Page[jsontext.Value], *problem.Problem) {
		return c.service.AuditTrail(c.requests, paging)
	})
}

// audit records what came of an admin's route. No request's body is kept as it came, since it may hold secrets.
func (c *call) audit(r *route, p *problem.Problem) {
	record := service.Audited{
		Who: c.caller.Name, TokenID: c.caller.ID, Action: r.method + " " + r.pattern, Path: c.auditedPath(r, p),
		Status: c.Response.StatusCode(), From: c.RemoteIP().String(),
	}
	if p != nil {
		record.Status, c.noted = p.Status, map[string]string{"code": p.Code}
	} else if answer := c.shownSettings(r); c.noted == nil && len(answer) > 0 {
		c.noted = answer
	}
	if (c.caller.Role != access.Admin || record.Status == problem.Overloaded) && !c.refusals.Allow() {
		return
	}
	if detail, err := json.Marshal(c.noted, asWritten); c.noted != nil && err == nil && len(detail) <= maxAudited {
		record.Detail = detail
	}
	host, log, stored := c.service, c.log, make(chan struct{})
	log.Info("admin action", "who", record.Who, "method", r.method, "path", record.Path, "status", record.Status, "from", record.From)
	go func(ctx context.Context) {
		defer close(stored)
		if p := host.Audit(ctx, record); p != nil {
			log.Warn("an admin action is not in the audit trail", "method", r.method, "path", record.Path, "cause", p)
		}
	}(c.requests)
	select {
	case <-stored:
	case <-time.After(auditWait):
	}
}

// shownSettings returns an answer that holds only settings, which the API shows without their secrets, or a count.
func (c *call) shownSettings(r *route) jsontext.Value {
	if c.IsPut() || c.IsPatch() || strings.HasPrefix(r.pattern, "/v1/dead-letters/") {
		return c.Response.Body()
	}
	return nil
}

// auditedPath has a digest in place of an actor's id, which must not outlast the actor's erasure, and of what may be a token's secret.
func (c *call) auditedPath(r *route, p *problem.Problem) string {
	segments, args := strings.Split(r.pattern, "/"), c.args[:]
	for i, segment := range segments {
		if !strings.HasPrefix(segment, "{") {
			continue
		}
		if segments[i] = url.PathEscape(args[0]); segment == "{id}" && (segments[2] == "actors" || segments[2] == "tokens" && p != nil) {
			segments[i] = digest(args[0])
		}
		args = args[1:]
	}
	path, separator := strings.Join(segments, "/"), "?"
	for name := range strings.FieldsSeq(r.parameters) {
		value, given := c.parameter(name)
		if given && name == "id" {
			path, separator = path+separator+"id="+digest(value), "&"
		} else if given {
			path, separator = path+separator+name+"="+url.QueryEscape(value), "&"
		}
	}
	return path[:min(len(path), maxAudited)]
}

func digest(id string) string {
	sum := sha256.Sum256([]byte(id))
	return "sha256:" + hex.EncodeToString(sum[:8])
}
