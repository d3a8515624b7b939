package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Version is a module that a type has had.
type Version struct {
	Version  uint32    `json:"version"`
	SHA256   string    `json:"sha256"`
	Time     time.Time `json:"time,omitzero"`
	Previous uint32    `json:"previous,omitempty"`
	Share    float64   `json:"share"` // Of the actors that it runs now, in percent.
	// These count from when each partition last changed its owner.
	Turns       uint64 `json:"turns"`
	Failures    uint64 `json:"failures"`
	LastFailure string `json:"last_failure,omitempty"`
	// Manifest holds the schemas. A list leaves it out.
	Manifest json.RawMessage `json:"manifest,omitempty"`
}

// Difference is one place where two JSON documents differ. A side that lacks it has no value.
type Difference struct {
	Path   string          `json:"path"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
}

// Changes is how one version's schemas differ from another's.
type Changes struct {
	From        uint32       `json:"from"`
	To          uint32       `json:"to"`
	Differences []Difference `json:"differences"`
}

// Rehearsal is what a module would make of a type's actors.
type Rehearsal struct {
	Actors    uint64 `json:"actors"`
	Identical uint64 `json:"identical"`
	Different uint64 `json:"different"`
	Failed    uint64 `json:"failed"`
	Events    uint64 `json:"events"`
	Samples   []struct {
		ID          string       `json:"id"`
		Seq         uint64       `json:"seq"`
		Differences []Difference `json:"differences,omitempty"`
		Error       *Failure     `json:"error,omitempty"`
	} `json:"samples"`
	Refusal string `json:"refusal,omitempty"` // Why a deploy would be refused.
}

// Deploying is how a module is deployed.
type Deploying struct {
	Force bool    // Even if it could not read what is stored.
	Share float64 // Of the actors, in percent. Zero is all.
}

func (how Deploying) query() url.Values {
	query := url.Values{}
	if how.Force {
		query.Set("force", "true")
	}
	if how.Share != 0 {
		query.Set("share", strconv.FormatFloat(how.Share, 'f', -1, 64))
	}
	return query
}

// versionText is empty for zero.
func versionText(n uint32) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatUint(uint64(n), 10)
}

// Versions yields a type's, oldest first.
func (c *Client) Versions(ctx context.Context, typeName string) iter.Seq2[Version, error] {
	return list[Version](ctx, c, apiPath("types", typeName, "versions"), nil)
}

// Version returns one with its manifest.
func (c *Client) Version(ctx context.Context, typeName string, version uint32) (Version, error) {
	return get[Version](ctx, c, apiPath("types", typeName, "versions", fmt.Sprint(version)), nil)
}

// Diff compares a version's schemas with another's: with zero, those of the one that it replaced.
func (c *Client) Diff(ctx context.Context, typeName string, version, from uint32) (Changes, error) {
	return get[Changes](ctx, c, apiPath("types", typeName, "versions", fmt.Sprint(version), "diff"), params("from", versionText(from)))
}

// Rollout changes the share of the version that is being rolled out. With 100 it becomes current.
func (c *Client) Rollout(ctx context.Context, typeName string, how Deploying) (Deployment, error) {
	body := fmt.Appendf(nil, `{"share":%v}`, how.Share)
	return call[Deployment](ctx, c, request{method: http.MethodPost, path: apiPath("types", typeName, "rollout"), query: Deploying{Force: how.Force}.query(), body: body})
}

// Rollback ends a rollout, or else goes back to the previous version; or to the given one, unless that is zero.
func (c *Client) Rollback(ctx context.Context, typeName string, to uint32, force bool) (Deployment, error) {
	query := Deploying{Force: force}.query()
	if to != 0 {
		query.Set("to", versionText(to))
	}
	return call[Deployment](ctx, c, request{method: http.MethodPost, path: apiPath("types", typeName, "rollback"), query: query})
}

// Rehearse folds every actor's history under a module, and changes nothing. An empty typeName means the type that it declares.
// It has no time limit but the context's.
func (c *Client) Rehearse(ctx context.Context, typeName string, wasm []byte, progress func(Rehearsal)) (report Rehearsal, _ error) {
	r := request{method: http.MethodPost, path: apiPath("rehearse"), header: http.Header{"Accept": {"application/x-ndjson"}}, body: wasm}
	if typeName != "" {
		r.path = apiPath("types", typeName, "rehearse")
	}
	whole := false
	err := c.lines(ctx, r, func(line json.RawMessage) error {
		var step struct{ Progress *Rehearsal }
		if err := json.Unmarshal(line, &step); err != nil || step.Progress == nil {
			whole = true
			return json.Unmarshal(line, &report)
		}
		progress(*step.Progress)
		return nil
	})
	if err == nil && !whole {
		err = errors.New("the host ended the rehearsal before its report; try again")
	}
	return report, err
}

// Export writes an actor's history, as the SDKs' test kits replay it, and counts its events.
func (c *Client) Export(ctx context.Context, actor Address, to io.Writer) (events uint64, _ error) {
	var promised, last uint64
	changed := errors.New("the history changed or was cut short while it was exported; try again")
	err := c.lines(ctx, request{method: http.MethodGet, path: actor.path("export")}, func(line json.RawMessage) error {
		var numbered struct {
			Seq      uint64
			Snapshot struct{ Seq uint64 }
		}
		switch err := json.Unmarshal(line, &numbered); {
		case err != nil:
			return err
		case promised == 0:
			promised, last = numbered.Seq, numbered.Snapshot.Seq
		case numbered.Seq != last+1:
			return changed
		default:
			events, last = events+1, numbered.Seq
		}
		_, err := to.Write(append(line, '\n'))
		return err
	})
	if err == nil && (promised == 0 || last != promised) {
		err = changed
	}
	return events, err
}

// lines passes on the values of a long answer, and returns the problem that ends it, if one does.
func (c *Client) lines(ctx context.Context, r request, take func(json.RawMessage) error) error {
	patient := *c.HTTP
	patient.Timeout = 0
	resp, err := c.open(ctx, &patient, r)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	for values := json.NewDecoder(resp.Body); ; {
		var line json.RawMessage
		if err := values.Decode(&line); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var last struct{ Problem *Problem }
		if json.Unmarshal(line, &last) == nil && last.Problem != nil {
			return last.Problem
		} else if err := take(line); err != nil {
			return err
		}
	}
}
