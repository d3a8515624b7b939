package pipeline

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/services/kafka"
)

var (
	order   = &Module{Name: "order", Dir: "examples/pipeline/order"}
	stock   = &Module{Name: "stock", Dir: "examples/pipeline/stock"}
	counter = &Module{Name: "counter", Dir: "examples/counter"}

	// The tests that kill nothing share a host and a broker.
	shared    *Host
	broker    *kafka.Broker
	brokerDir string

	startShared = sync.OnceValue(func() (err error) {
		if brokerDir, err = os.MkdirTemp("", "wasmactor-kafka-"); err == nil {
			broker, err = kafka.Start(context.Background(), kafka.Config{Dir: brokerDir, Secure: true})
		}
		return errors.Join(err, shared.Install(order), shared.Install(stock), shared.Install(counter))
	})
)

func TestMain(m *testing.M) {
	Main(m, Share(&shared))
	if broker != nil {
		broker.Kill()
	}
	os.RemoveAll(brokerDir)
}

// needKafka starts every test.
func needKafka(t *testing.T) {
	t.Helper()
	if err := kafka.Missing(); err != nil {
		t.Skip(err)
	}
	Parallel(t)
	Check(t, startShared())
}

func newTopic(t *testing.T, partitions int, settings map[string]string) string {
	t.Helper()
	name := Unique("topic")
	Check(t, broker.CreateTopic(t.Context(), name, partitions, settings))
	return name
}

func clientOf(t *testing.T, b *kafka.Broker, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := b.Client(options...)
	Check(t, err)
	t.Cleanup(client.Close)
	return client
}

func groupOf(t *testing.T, h *Host, source string) string {
	t.Helper()
	return Decode[struct{ Kafka struct{ Group string } }](h.Insist(t, "GET", source, "").Is(200)).Kafka.Group
}

func awaitEmptyGroup(t *testing.T, b *kafka.Broker, group string) {
	t.Helper()
	admin := kadm.NewClient(clientOf(t, b))
	Eventually(t, func() error {
		groups, err := admin.DescribeGroups(t.Context(), group)
		return Unless(groups[group].State == "Empty", "the group is %q: %v", groups[group].State, err)
	})
}

// reaches waits until what is at a path has the fields.
func reaches(t *testing.T, h *Host, path, fields string) {
	t.Helper()
	Eventually(t, func() error { return h.Get(t, path).Lacks(fields) })
}

const caughtUp = `{"status":"running","lag":0}`
