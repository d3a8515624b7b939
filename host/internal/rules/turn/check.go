package turn

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/schedule"
	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
	"github.com/wasmactor/wasmactor/store/entry"
)

// maxPayload lets an event or a reply carry the largest command and a little more.
const maxPayload = catalog.MaxBody + 64<<10

var emptyObject = []byte("{}")

// admit checks a command that has not been checked against this version's schema.
func admit(job *Job) *problem.Problem {
	m := job.Message
	if m.CheckedBy == job.Type.Version {
		return nil
	}
	return job.Type.Takes(m.Command, m.Body)
}

// checkDecision refuses, as a whole, a decision that could not all be carried out.
func checkDecision(job *Job) error {
	res := &job.Result
	if res.Status == abi.StatusStashed {
		if res.Expiry <= 0 {
			return errors.New("a stash needs an expiry in the future")
		}
		return checkDelay(res.Expiry)
	}
	if len(res.Effects) > abi.MaxEffects {
		return &abi.TooManyEffectsError{Count: uint32(len(res.Effects))}
	}
	for i := range res.Effects {
		if err := checkEffect(job, &res.Effects[i]); err != nil {
			return fmt.Errorf("effect %d: %w", i+1, err)
		}
	}
	return checkPayload("the reply", &res.Data)
}

func checkEffect(job *Job, e *abi.Effect) error {
	if err := errors.Join(checkDelay(e.Delay), checkDelay(e.Every)); err != nil {
		return err
	}
	switch e.Kind {
	case abi.EffectEmit:
		if job.Type.Manifest.Events[e.Name] == nil {
			return fmt.Errorf("the module declares no event %.200q", e.Name)
		}
		return checkPayload("the event", &e.Data)
	case abi.EffectTell:
		return checkSend(e)
	case abi.EffectAsk:
		return errors.Join(checkSend(e), checkOwn(job, e.Then, &e.ThenData))
	case abi.EffectPublish:
		return errors.Join(catalog.CheckName("topic", e.Name), catalog.CheckKey(e.Key), checkPayload("the message", &e.Data))
	case abi.EffectFetch:
		return errors.Join(checkFetch(e), checkOwn(job, e.Then, &e.ThenData))
	case abi.EffectStartTimer:
		return errors.Join(catalog.CheckID("timer's name", e.Key), checkOwn(job, e.Name, &e.Data), checkRepeat(job, e))
	case abi.EffectCancelTimer:
		return catalog.CheckID("timer's name", e.Key)
	case abi.EffectReply:
		if _, ok := entry.ParseID(e.Key); !ok {
			return fmt.Errorf("%.200q is not the id of a message to reply to", e.Key)
		}
		e.Code, e.Detail = problem.Clip(e.Code), problem.Clip(e.Detail)
		return checkPayload("the reply", &e.Data)
	case abi.EffectSpawn:
		if e.To == job.Actor {
			return errors.New("an actor cannot be its own child")
		}
		if e.Then == "" {
			e.ThenData = nil
			return catalog.CheckAddress(e.To)
		}
		fallthrough
	case abi.EffectWatch:
		return errors.Join(catalog.CheckAddress(e.To), checkOwn(job, e.Then, &e.ThenData))
	case abi.EffectDirect:
		if e.Directive < abi.Restart || e.Directive > abi.Escalate {
			return fmt.Errorf("there is no directive %d", e.Directive)
		}
		fallthrough
	case abi.EffectUnwatch:
		return catalog.CheckAddress(e.To)
	}
	return nil
}

// checkSend leaves the receiver's schema to the receiver's turn: its type may not be deployed yet.
func checkSend(e *abi.Effect) error {
	return errors.Join(catalog.CheckAddress(e.To), catalog.CheckName("command", e.Name), checkPayload("the command", &e.Data))
}

func checkFetch(e *abi.Effect) error {
	_, _, err := catalog.CheckRequest(e.Name)
	if len(e.Data) > 0 {
		err = errors.Join(err, checkPayload("the request's body", &e.Data))
	}
	return errors.Join(catalog.CheckName("endpoint", e.Key), err)
}

// checkOwn checks a command that the actor arranges to get later, while its author can still be told.
func checkOwn(job *Job, name string, body *[]byte) error {
	command, p := job.Type.Command(name)
	if p != nil {
		return p
	}
	if err := checkPayload("the command", body); err != nil {
		return err
	}
	if p := command.Takes(*body); p != nil {
		return fmt.Errorf("%s: %w", name, p)
	}
	return nil
}

func checkRepeat(job *Job, e *abi.Effect) error {
	switch {
	case e.Every < 0:
		return errors.New("a timer's interval cannot be negative")
	case e.Cron == "" && e.Zone == "":
		return nil
	case e.Every > 0:
		return errors.New("a timer has an interval or a cron line, not both")
	}
	_, err := schedule.NextCron(e.Cron, e.Zone, job.Time)
	return err
}

func checkDelay(ms int64) error {
	if ms > schedule.MaxDelay.Milliseconds() {
		return fmt.Errorf("%d ms is more than a century ahead", ms)
	}
	return nil
}

func checkPayload(what string, data *[]byte) error {
	if len(*data) > maxPayload {
		return fmt.Errorf("%s has %d bytes, and may have %d", what, len(*data), maxPayload)
	}
	return checkJSON(what, data)
}

// checkJSON also turns nothing into {}.
func checkJSON(what string, data *[]byte) error {
	if len(*data) == 0 {
		*data = emptyObject
	} else if !jsontext.Value(*data).IsValid() {
		return fmt.Errorf("%s is not valid JSON in UTF-8: %.200q", what, *data)
	} else if schema.Deeper(*data, schema.MaxReplyDepth) {
		return fmt.Errorf("%s is nested more than %d deep", what, schema.MaxReplyDepth)
	}
	return nil
}
