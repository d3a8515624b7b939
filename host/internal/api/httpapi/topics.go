package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

// maxPosts keeps what a batch of tiny lines takes in memory below what its body may.
const maxPosts = 1_000_000

func (c *call) publish() (p *problem.Problem) {
	key, _ := c.parameter("key")
	command := (&intake.Command{Trace: c.trace()}).ToTopic(c.args[0], key)
	command.Key, p = c.idempotencyKey()
	if p := cmp.Or(p, c.holdBack(command)); p != nil {
		return p
	}
	if p := c.service.Admit(c.caller, command); p != nil {
		return p
	}
	if command.Body, p = c.body("a message", catalog.MaxBody); p != nil {
		return p
	}
	answer := c.service.Publish(c.requests, command)
	if answer.Problem != nil {
		return answer.Problem
	}
	return c.accepted(answer.MessageID)
}

func (c *call) publishBatch() *problem.Problem {
	topic := c.args[0]
	key, unclear := c.idempotencyKey()
	body, p := c.body("a batch", maxBatch)
	if p = cmp.Or(p, unclear, intake.Topic(topic, ""), intake.Key(key), schema.NotUTF8(body)); p != nil {
		return p
	}
	posts, reader := make([]service.Post, 0, min(bytes.Count(body, []byte{'\n'})+1, len(body)/len(`{"data":1}`), maxPosts)), new(postReader)
	for number := 1; len(body) > 0; number++ {
		var line []byte
		if line, body, _ = bytes.Cut(body, []byte{'\n'}); len(intake.TrimJSON(line)) == 0 {
			continue
		}
		if len(posts) == maxPosts {
			return problem.New(problem.TooLarge, "too_large", "the batch has more than %d lines; nothing was published, so send fewer at a time", maxPosts)
		}
		post, p := reader.read(intake.TrimJSON(line))
		if p != nil {
			return problem.New(p.Status, p.Code, "line %d: %s; nothing was published", number, p.Detail)
		}
		posts = append(posts, post)
	}
	if p := c.caller.Spend(len(posts)); p != nil {
		return p
	}
	if p := c.service.PublishBatch(c.requests, topic, key, posts, c.trace()); p != nil {
		return p
	}
	return c.raw(problem.Accepted, []byte(`{"count":`+strconv.Itoa(len(posts))+`}`))
}

// postReader reads a line in one pass, and leaves its data where it is.
type postReader struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

func (r *postReader) read(line []byte) (post service.Post, _ *problem.Problem) {
	if err := r.fields(line, &post); err != nil {
		return post, problem.New(problem.Invalid, "malformed_json", `%s; each line is one object, {"key":"…","data":…}, and the key may be left out`, schema.Cause(err))
	}
	if len(post.Data) > catalog.MaxBody {
		return post, problem.New(problem.TooLarge, "too_large", "the data has %d bytes, and a message may have %d", len(post.Data), catalog.MaxBody)
	}
	if err := catalog.CheckKey(post.Key); err != nil {
		return post, problem.New(problem.Invalid, "invalid_key", "%v", err)
	}
	if schema.Deeper(post.Data, schema.MaxDepth) {
		return post, problem.New(problem.Invalid, "malformed_json", "the data is nested more than %d deep", schema.MaxDepth)
	}
	return post, nil
}

func (r *postReader) fields(line []byte, post *service.Post) error {
	d := &r.decoder
	r.input = *bytes.NewBuffer(line)
	d.Reset(&r.input)
	if start, err := d.ReadToken(); err != nil || start.Kind() != '{' {
		return cmp.Or(err, errors.New("it is not a JSON object"))
	}
	for d.PeekKind() != '}' {
		token, err := d.ReadToken()
		if err != nil {
			return err
		}
		switch name := token.String(); name {
		case "data":
			value, err := d.ReadValue()
			if end := int(d.InputOffset()); err == nil {
				post.Data = line[end-len(value) : end : end]
			} else {
				return err
			}
		case "key":
			if token, err = d.ReadToken(); err != nil || token.Kind() != '"' && token.Kind() != 'n' {
				return cmp.Or(err, errors.New(`"key" must be a string`))
			} else if token.Kind() == '"' {
				post.Key = token.String()
			}
		default:
			return fmt.Errorf("there is no field %.100q", name)
		}
	}
	switch _, err := d.ReadToken(); {
	case err != nil:
		return err
	case int(d.InputOffset()) < len(line):
		return errors.New("there is more after the object")
	case post.Data == nil:
		return errors.New(`"data" is missing`)
	}
	return nil
}

func (c *call) topics() *problem.Problem {
	return list(c, func(paging service.Paging) (view.Page[view.Topic], *problem.Problem) {
		return c.service.Topics(c.requests, paging)
	})
}

func (c *call) topic() *problem.Problem { return c.show(c.service.Topic(c.requests, c.args[0])) }

func (c *call) patchTopic() *problem.Problem {
	patch, p := c.jsonBody()
	if p == nil {
		_, p = service.PatchTopic.Do(c.requests, c.service, c.args[0], patch)
	}
	if p != nil {
		return p
	}
	return c.topic()
}
