package mesh

import (
	"context"
	"encoding/hex"
	"sync"

	"github.com/nats-io/nats.go"
)

// A survey asks every host about itself, whatever it owns.

func surveySubject(name, host string) string {
	return "host.survey." + name + "." + hex.EncodeToString([]byte(host))
}

// AnswerSurvey answers the other hosts until the server that was joined last is closed.
func AnswerSurvey[A any](m *Mesh, name string, own func() A) error {
	_, err := m.conn.Load().Subscribe(surveySubject(name, m.name), func(question *nats.Msg) {
		_ = m.publish(question.Reply, own()) // The asker does not wait for long.
	})
	return err
}

// Survey returns the answers in order of host. It leaves out those that ctx did not last for, or whose release has none.
func Survey[A any](ctx context.Context, m *Mesh, name string, own func() A) (answers []A) {
	hosts := m.Hosts()
	given := make([]*A, len(hosts))
	var asking sync.WaitGroup
	for i, h := range hosts {
		asking.Go(func() {
			if h.Name == m.name {
				given[i] = new(own())
			} else if reply, err := m.conn.Load().RequestWithContext(ctx, surveySubject(name, h.Name), nil); err == nil {
				if a := new(A); m.decode(reply.Data, a) {
					given[i] = a
				}
			}
		})
	}
	asking.Wait()
	for _, a := range given {
		if a != nil {
			answers = append(answers, *a)
		}
	}
	return answers
}
