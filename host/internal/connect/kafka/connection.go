// Package kafka writes subscriptions' entries to Kafka, and reads records from it as a consumer group.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/host/internal/connect/registry"
)

// checkTimeout is how long brokers may take to answer a question before they are reported.
const checkTimeout = 5 * time.Second

// Connection is the settings that sinks and sources share.
type Connection struct {
	Brokers []string `json:"brokers"`
	TLS     *TLS     `json:"tls,omitzero"`
	SASL    *SASL    `json:"sasl,omitzero"`
	// With a Registry, values are in the Confluent wire format.
	Registry *registry.Config `json:"schema_registry,omitzero"`
}

var (
	hostName  = regexp.MustCompile(`^[\w.:%-]+$`)
	topicName = regexp.MustCompile(`^[\w.-]{1,249}$`)
)

func (c Connection) check() error {
	if len(c.Brokers) == 0 {
		return errors.New(`name at least one broker, as in "brokers":["kafka-1:9092"]`)
	}
	for i, broker := range c.Brokers {
		host, port, _ := net.SplitHostPort(broker)
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 || !hostName.MatchString(host) {
			// It is not quoted, since a URL may hold a password.
			return fmt.Errorf(`brokers[%d] must be one HOST:PORT with no scheme, as in "kafka-1:9092"`, i)
		}
	}
	if c.Registry != nil {
		if err := c.Registry.Check(); err != nil {
			return fmt.Errorf("schema_registry: %w", err)
		}
	}
	_, err := c.options()
	return err
}

func checkTopic(name string) error {
	if !topicName.MatchString(name) || name == "." || name == ".." {
		return fmt.Errorf("%.300q is not a Kafka topic's name: use 1 to 249 ASCII letters, digits, '.', '_' and '-'", name)
	}
	return nil
}

// shown leaves out passwords and private keys.
func (c Connection) shown() Connection {
	c.TLS, c.Registry = c.TLS.Shown(), c.Registry.Shown()
	if c.SASL != nil {
		c.SASL = &SASL{Mechanism: c.SASL.Mechanism, Username: c.SASL.Username}
	}
	return c
}

func (c Connection) options() ([]kgo.Opt, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(c.Brokers...), kgo.ClientID("wasmactor"), kgo.DisableClientMetrics(), kgo.DialTimeout(checkTimeout - time.Second),
		// The defaults would leave a broker that is back unused for several seconds, and a new partition for minutes.
		kgo.MetadataMinAge(250 * time.Millisecond), kgo.MetadataMaxAge(30 * time.Second),
		kgo.RetryBackoffFn(func(failures int) time.Duration {
			return min(time.Duration(failures+1)*50*time.Millisecond, time.Second)
		}),
	}
	if c.TLS != nil {
		config, err := c.TLS.Config()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if c.SASL != nil {
		mechanism, err := c.SASL.mechanism()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	return options, nil
}

func (c Connection) client(more ...kgo.Opt) (*kgo.Client, error) {
	options, err := c.options()
	if err != nil {
		return nil, err
	}
	return kgo.NewClient(append(options, more...)...)
}

// inquiry is a short visit to the brokers, which have just said that its topics exist.
type inquiry struct {
	*kadm.Client
	topics kadm.TopicDetails
}

// inquire fails quickly and with the cause, where a producer or a consumer would keep trying. ask may be nil.
func (c Connection) inquire(ctx context.Context, topics []string, ask func(context.Context, inquiry) error) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	client, err := c.client(kgo.WithContext(ctx), kgo.RequestRetries(len(c.Brokers)+1))
	if err != nil {
		return err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	cluster, err := admin.Metadata(ctx, topics...)
	if denied, ok := errors.AsType[*kadm.AuthError](err); ok {
		return fmt.Errorf("this user may not use the Kafka topic %s: %w", strings.Join(topics, " or "), denied.Err)
	} else if err != nil {
		return c.unreachable(ctx, err)
	}
	for _, name := range topics {
		if err := cluster.Topics[name].Err; errors.Is(err, kerr.UnknownTopicOrPartition) {
			return fmt.Errorf("there is no Kafka topic %q at %s; create it, or correct the name", name, c.address())
		} else if err != nil {
			return fmt.Errorf("the Kafka topic %q cannot be used: %w", name, err)
		}
	}
	if ask == nil {
		return nil
	}
	if err = ask(ctx, inquiry{admin, cluster.Topics}); err != nil {
		return fmt.Errorf("the Kafka at %s: %w", c.address(), err)
	}
	return nil
}

func among(err error, some ...error) bool {
	return slices.ContainsFunc(some, func(one error) bool { return errors.Is(err, one) })
}

func (c Connection) address() string { return strings.Join(c.Brokers, ", ") }

func (c Connection) unreachable(ctx context.Context, err error) error {
	next := `check "brokers", and that "tls" and "sasl" are what that listener expects`
	switch {
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		next = "check the username and the password"
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("no answer in %s", checkTimeout)
	}
	return fmt.Errorf("cannot reach Kafka at %s: %w; %s", c.address(), err, next)
}
