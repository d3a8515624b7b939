package httpapi

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

const jsonLines = "application/x-ndjson"

var versionRoutes = []route{
	{"GET", "/v1/types/{type}/versions", (*call).versions, paging, typeReaders},
	{"GET", "/v1/types/{type}/versions/{version}", (*call).version, "", typeReaders},
	{"GET", "/v1/types/{type}/versions/{version}/diff", (*call).diff, "from", typeReaders},
	{"POST", "/v1/types/{type}/rollout", (*call).rollout, "force", admins},
	{"POST", "/v1/types/{type}/rollback", (*call).rollback, "force to", admins},
	{"POST", "/v1/types/{type}/rehearse", named((*call).rehearse), "", admins},
	{"POST", "/v1/rehearse", (*call).rehearse, "", admins},
	{"GET", "/v1/actors/{type}/{id}/export", (*call).export, "", actorReaders},
}

func (c *call) versions() *problem.Problem {
	return list(c, func(paging service.Paging) (view.Page[service.Version], *problem.Problem) {
		return c.service.Versions(c.requests, c.args[0], paging)
	})
}

func (c *call) version() *problem.Problem {
	return c.show(c.service.Version(c.requests, c.args[0], c.args[1]))
}

func (c *call) diff() *problem.Problem {
	from, _ := c.parameter("from")
	return c.show(c.service.Diff(c.requests, c.args[0], c.args[1], from))
}

// deploying reads the parameters force and share.
func (c *call) deploying() (how service.Deploying, p *problem.Problem) {
	if how.Force, p = c.flag("force"); p != nil {
		return how, p
	}
	if text, given := c.parameter("share"); given {
		var err error
		if how.Share, err = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err != nil || catalog.CheckShare(how.Share) != nil {
			return how, badParameter("share is %.100q, and must be a percentage from 0.01 to 100", text)
		}
	}
	return how, nil
}

func (c *call) deployed(status int, d service.Deployment, p *problem.Problem) *problem.Problem {
	if p != nil {
		return p
	}
	c.noted = version{d.Type, d.Version, d.SHA256, d.Share}
	return c.json(status, c.noted)
}

func (c *call) rollout() *problem.Problem {
	body, unread := c.jsonBody()
	force, p := c.flag("force")
	if p = cmp.Or(unread, p); p != nil {
		return p
	}
	var q struct {
		Share float64 `json:"share"`
	}
	if json.Unmarshal(body, &q, json.RejectUnknownMembers(true)) != nil || catalog.CheckShare(q.Share) != nil {
		return problem.New(problem.Invalid, "invalid_body", `the body must be like {"share":50}, a percentage from 0.01 to 100; to end the rollout, roll back`)
	}
	d, p := c.service.Share(c.requests, c.args[0], q.Share, force)
	return c.deployed(problem.OK, d, p)
}

func (c *call) rollback() *problem.Problem {
	const how = "to go back to a certain version, give its number in the query string, as in ?to=3"
	to, given := c.parameter("to")
	unread := c.noBody(how)
	force, p := c.flag("force")
	if p = cmp.Or(unread, p); p != nil {
		return p
	} else if given && to == "" {
		return badParameter(how)
	}
	d, p := c.service.Rollback(c.requests, c.args[0], to, force)
	return c.deployed(problem.OK, d, p)
}

// rehearse answers with the report or, for a client that accepts JSON Lines, with its progress first.
func (c *call) rehearse() *problem.Problem {
	wasm, p := c.body("a module", engine.MaxModule)
	if p != nil {
		return p
	}
	run, p := c.service.Rehearsal(c.requests, c.args[0], wasm)
	if p != nil {
		return p
	}
	if !bytes.Contains(c.Request.Header.Peek(fasthttp.HeaderAccept), []byte(jsonLines)) {
		ctx, cancel := c.whileConnected()
		defer cancel()
		return c.show(run(ctx, func(view.Rehearsal) {}))
	}
	c.streamLines(func(ctx context.Context, line func(any)) *problem.Problem {
		report, p := run(ctx, func(soFar view.Rehearsal) {
			soFar.Samples = nil
			line(map[string]any{"progress": soFar})
		})
		if p == nil {
			line(report)
		}
		return p
	})
	return nil
}

// streamLines answers 200 with JSON Lines as they come. A problem is then a last line, {"problem":…}. The context ends when the client has gone.
func (c *call) streamLines(produce func(ctx context.Context, line func(any)) *problem.Problem) {
	requests := c.requests
	c.SetContentType(jsonLines)
	c.SetBodyStreamWriter(func(w *bufio.Writer) {
		ctx, cancel := context.WithCancel(requests)
		defer cancel()
		var flushed time.Time
		line := func(value any) {
			err := cmp.Or(json.MarshalWrite(w, value, asWritten), w.WriteByte('\n'))
			if time.Since(flushed) > engine.Spell/10 {
				flushed = time.Now()
				err = cmp.Or(err, w.Flush())
			}
			if err != nil {
				cancel()
			}
		}
		if p := produce(ctx, line); p != nil {
			line(map[string]jsontext.Value{"problem": documentOf(p)})
		}
	})
}

func (c *call) export() *problem.Problem {
	host, actor := c.service, c.actor()
	head, p := service.Exporting.Do(c.requests, host, actor, struct{}{})
	if p != nil {
		return p
	}
	c.streamLines(func(ctx context.Context, line func(any)) *problem.Problem {
		line(head)
		changed := problem.New(problem.Conflict, "history_changed", "%s was trimmed or erased while it was exported; try again", actor)
		for last := head.Snapshot.Seq; last < head.Seq && ctx.Err() == nil; {
			page, p := service.Events.Do(ctx, host, actor, service.Paging{Cursor: strconv.FormatUint(last+1, 10), Limit: int(min(head.Seq-last, maxLimit))})
			now, unknown := service.Exporting.Do(ctx, host, actor, struct{}{})
			if p = cmp.Or(p, unknown); p != nil {
				return p
			} else if now.Incarnation != head.Incarnation || len(page.Items) == 0 || page.Items[0].Seq != last+1 {
				return changed
			}
			for _, e := range page.Items {
				line(e)
				last = e.Seq
			}
		}
		return nil
	})
	return nil
}
