package kafka

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	service "github.com/wasmactor/wasmactor/internal/services/kafka"
)

const patience = 90 * time.Second

// The tests share one broker. Those that harm it do not run in parallel.
var (
	broker    *service.Broker
	brokerDir string
	started   = sync.OnceValue(func() (err error) {
		if brokerDir, err = os.MkdirTemp("", "wasmactor-kafka-"); err == nil {
			broker, err = service.Start(context.Background(), service.Config{Dir: brokerDir, Secure: true, Settings: map[string]string{
				"authorizer.class.name":          "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
				"allow.everyone.if.no.acl.found": "true", "super.users": "User:ANONYMOUS",
			}})
		}
		return err
	})
)

func TestMain(m *testing.M) {
	if m.Run(); broker != nil {
		broker.Kill()
	}
	os.RemoveAll(brokerDir)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %.1000s, want %.1000s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func fails(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error that mentions %q", err, word)
		}
	}
}

func eventually(t *testing.T, condition func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		if err := condition(); err == nil || time.Now().After(deadline) {
			check(t, err)
			return
		}
	}
}

// newTopic returns the name of a topic of the test's own.
func newTopic(t *testing.T, partitions int, settings map[string]string) string {
	t.Helper()
	if err := service.Missing(); err != nil {
		t.Skip(err)
	}
	check(t, started())
	name := rand.Text()
	check(t, broker.CreateTopic(t.Context(), name, partitions, settings))
	return name
}

func plainly() Connection { return Connection{Brokers: []string{broker.Addr}} }

func newClient(t *testing.T, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := broker.Client(options...)
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

// contents is all that a topic holds, each partition's in order.
func contents(t *testing.T, topic string) (records []*kgo.Record) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	client := newClient(t, kgo.ConsumeTopics(topic))
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topic)
	check(t, errors.Join(err, ends.Error()))
	var count int64
	ends.Each(func(end kadm.ListedOffset) { count += end.Offset })
	for int64(len(records)) < count {
		fetches := client.PollFetches(ctx)
		check(t, fetches.Err())
		records = append(records, fetches.Records()...)
	}
	return records
}
