package source

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/nats-io/nats.go"

	"github.com/wasmactor/wasmactor/host/internal/connect/kafka"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

const (
	// On troubleSubject every host answers for its reader of a source, with nothing if all is well.
	troubleSubject  = "host.source.trouble"
	troublePatience = 500 * time.Millisecond
)

// View is a source without its secrets, and how it is doing.
type View struct {
	Name string `json:"name"`
	Definition
	catalog.SourcePause
	Status string `json:"status"`
	Error  string `json:"error,omitzero"`
	Lag    *int64 `json:"lag"` // Nil while Kafka cannot say.
	Missed int64  `json:"missed,omitzero"`
}

// Describe asks Kafka and every host, so any host gives the same answer.
func Describe(ctx context.Context, host service.Service, name string, setting []byte) View {
	s, err := load(setting)
	v := View{Name: name, Definition: s.Definition, SourcePause: s.SourcePause, Status: "running"}
	v.Kafka = v.Kafka.Shown()
	if s.Paused { // Not even to ask for the lag, since a restored copy may be meant to call nobody.
		v.Status = "paused"
	} else if err == nil {
		var progress kafka.Progress
		s.Kafka.Reader = kafka.Reader{Name: name, Restored: host.KnownCatalog().Restored()}
		if progress, err = s.Kafka.Progress(ctx, s.Starts); err == nil {
			v.Lag, v.Missed, err = &progress.Lag, progress.Missed, anyTrouble(ctx, host, name, setting)
		}
	}
	if err == nil && s.Kafka.Registry != nil {
		err = s.Kafka.Registry.Probe(ctx)
	}
	if err != nil {
		v.Status, v.Error = "failing", problem.Clip(err.Error())
	}
	return v
}

// identity keeps the trouble with earlier settings from being shown for new ones.
func identity(name string, setting []byte) string {
	return fmt.Sprintf("%s/%x", name, xxhash.Sum64(setting))
}

// anyTrouble passes over hosts that do not answer: their partitions go to the others.
func anyTrouble(ctx context.Context, host service.Service, name string, setting []byte) error {
	conn := host.HostsConn()
	if conn == nil {
		return nil
	}
	answers, err := conn.SubscribeSync(troubleSubject + "." + rand.Text())
	if err != nil {
		return nil
	}
	defer func() { _ = answers.Unsubscribe() }() // It fails only once the connection has closed.
	ctx, cancel := context.WithTimeout(ctx, troublePatience)
	defer cancel()
	err = conn.PublishRequest(troubleSubject, answers.Subject, []byte(identity(name, setting)))
	for left := len(host.Mesh.Hosts()); left > 0 && err == nil; left-- {
		var answer *nats.Msg
		if answer, err = answers.NextMsgWithContext(ctx); err == nil && len(answer.Data) > 0 {
			return errors.New(string(answer.Data))
		}
	}
	return nil
}

// listen answers [anyTrouble] on each connection that the host has in its life.
func (r *runner) listen() {
	if conn := r.host.HostsConn(); conn != nil && conn != r.conn {
		if _, err := conn.Subscribe(troubleSubject, r.answer); err == nil {
			r.conn = conn
		}
	}
}

func (r *runner) answer(question *nats.Msg) {
	name, _, _ := strings.Cut(string(question.Data), "/")
	r.mu.Lock()
	own := r.readers[name]
	r.mu.Unlock()
	var trouble []byte
	if own != nil && identity(name, own.setting) == string(question.Data) {
		if text := own.trouble.Load(); text != nil {
			trouble = []byte(*text)
		}
	}
	_ = question.Respond(trouble) // The asker does not wait for long.
}
