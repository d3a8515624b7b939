// Package kafka runs a real Apache Kafka broker on loopback, for tests, demos and benchmarks.
package kafka

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf16"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/internal/services/loopback"
)

const (
	patience  = 2 * time.Minute
	pollEvery = 50 * time.Millisecond
)

// Config sets up a broker. Only Dir is required.
type Config struct {
	// Dir holds the broker's data, and its log in kafka.log. A broker starts with what an earlier one left there.
	Dir string
	// Port is by default a free one.
	Port int
	// Settings are added to the broker's, and replace those of the same name.
	Settings map[string]string
	// Measured gives the broker the Java options of Kafka's own start script, in place of those for a quick start.
	Measured bool
	// Secure adds the listeners of [Security].
	Secure bool
}

// FlushEachMessage are the settings that make a broker sync its log before it acknowledges.
var FlushEachMessage = map[string]string{"log.flush.interval.messages": "1"}

// Broker is one KRaft node, both broker and controller. It creates no topic by itself.
// Kill and Restart are for one goroutine at a time.
type Broker struct {
	// Addr takes plain connections, and stays the same through a restart.
	Addr string
	// Security is nil unless the broker is Secure.
	Security *Security

	dir    string
	java   []string
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start returns once the broker takes requests.
func Start(ctx context.Context, cfg Config) (*Broker, error) {
	jars, err := Fetch(ctx)
	if err != nil {
		return nil, err
	}
	if cfg.Dir == "" {
		return nil, errors.New("a Kafka broker needs a directory")
	}
	b := &Broker{Addr: fmt.Sprint("127.0.0.1:", cfg.Port)}
	if cfg.Port == 0 {
		b.Addr = loopback.FreeAddr()
	}
	if b.dir, err = filepath.Abs(cfg.Dir); err != nil {
		return nil, err
	}
	b.java = []string{"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"}
	if cfg.Measured {
		b.java = []string{"-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20", "-XX:InitiatingHeapOccupancyPercent=35", "-XX:MaxInlineLevel=15"}
	}
	b.java = append(b.java, "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true", "-Djava.io.tmpdir="+b.dir,
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", filepath.Join(jars, "*"))
	if err := b.format(cfg); err != nil {
		return nil, err
	}
	if err := b.Restart(ctx); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Broker) settings() map[string]string {
	controller := loopback.FreeAddr()
	return map[string]string{
		"process.roles": "broker,controller", "node.id": "1", "log.dirs": filepath.Join(b.dir, "data"),
		"listeners":                      "PLAINTEXT://" + b.Addr + ",CONTROLLER://" + controller,
		"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
		"controller.listener.names":      "CONTROLLER", "controller.quorum.voters": "1@" + controller,
		"auto.create.topics.enable": "false",

		// There is one of everything.
		"offsets.topic.replication.factor": "1", "offsets.topic.num.partitions": "1",
		"transaction.state.log.replication.factor": "1", "transaction.state.log.min.isr": "1", "transaction.state.log.num.partitions": "1",

		// The defaults wait for peers, and reserve memory for a large installation.
		"group.initial.rebalance.delay.ms": "0", "controller.quorum.election.timeout.ms": "100",
		"broker.heartbeat.interval.ms": "200", "log.cleaner.dedupe.buffer.size": "4194304",
	}
}

// format writes the settings and, the first time, the empty storage.
func (b *Broker) format(cfg Config) (err error) {
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return err
	}
	settings := b.settings()
	args := []string{"kafka.tools.StorageTool", "format", "--config", b.properties(), "--cluster-id", rand.Text()[:21] + "A"}
	if cfg.Secure {
		if b.Security, err = secure(settings); err != nil {
			return err
		}
		args = append(args, b.Security.users()...)
	}
	if !cfg.Measured {
		settings["broker.session.timeout.ms"] = "2500" // A restart waits this long for its old self.
	}
	maps.Copy(settings, cfg.Settings)
	var text strings.Builder
	for name, value := range settings {
		fmt.Fprintf(&text, "%s=%s\n", name, escape(value))
	}
	if err := os.WriteFile(b.properties(), []byte(text.String()), 0o600); err != nil || exists(filepath.Join(b.dir, "data", "meta.properties")) {
		return err
	}
	if out, err := b.command(args...).CombinedOutput(); err != nil {
		return fmt.Errorf("formatting Kafka's storage: %w\n%s", err, out)
	}
	return nil
}

// escape writes a value for a properties file, which is not UTF-8.
func escape(value string) string {
	var text strings.Builder
	for _, unit := range utf16.Encode([]rune(value)) {
		if unit < ' ' || unit > '~' || unit == '\\' {
			fmt.Fprintf(&text, `\u%04x`, unit)
		} else {
			text.WriteByte(byte(unit))
		}
	}
	return text.String()
}

func (b *Broker) properties() string { return filepath.Join(b.dir, "server.properties") }
func (b *Broker) logFile() string    { return filepath.Join(b.dir, "kafka.log") }

// diesWithUs keeps a panic or a time-out from leaving a broker behind, where the system can.
var diesWithUs *syscall.SysProcAttr

func (b *Broker) command(args ...string) *exec.Cmd {
	cmd := exec.Command("java", slices.Concat(b.java, args)...)
	cmd.Dir, cmd.SysProcAttr = b.dir, diesWithUs
	return cmd
}

// Restart kills the broker if it runs, and starts it on the same data and addresses.
func (b *Broker) Restart(ctx context.Context) error {
	b.Kill()
	log, err := os.OpenFile(b.logFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, exited := b.command("kafka.Kafka", b.properties()), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd, b.exited = cmd, exited
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		cancel(fmt.Errorf("it exited: %w", cmp.Or(cmd.Wait(), errors.New("status 0"))))
		close(exited)
	}()
	err = b.await(ctx, func(ctx context.Context, admin *kadm.Client) error {
		cluster, err := admin.Metadata(ctx)
		if err == nil && len(cluster.Brokers) == 0 {
			return errors.New("the broker has not registered")
		}
		return cmp.Or(err, led(cluster.Topics))
	})
	if err != nil {
		b.Kill()
		text, _ := os.ReadFile(b.logFile())
		return fmt.Errorf("starting Kafka: %w\n%s", err, text[max(0, len(text)-4000):])
	}
	return nil
}

// led reports a partition that cannot be written to yet.
func led(topics kadm.TopicDetails) (err error) {
	topics.EachPartition(func(p kadm.PartitionDetail) { err = cmp.Or(err, p.Err) })
	return cmp.Or(topics.Error(), err)
}

// await repeats a check until it passes, each time with a client that has nothing cached.
func (b *Broker) await(ctx context.Context, check func(context.Context, *kadm.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		client, err := b.Client(kgo.RequestRetries(0))
		if err != nil {
			return err
		}
		err = check(ctx, kadm.NewClient(client))
		if client.Close(); err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (last: %w)", context.Cause(ctx), err)
		case <-time.After(pollEvery):
		}
	}
}

// Client returns a new client of the plain listener.
func (b *Broker) Client(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append([]kgo.Opt{kgo.SeedBrokers(b.Addr)}, options...)...)
}

// CreateTopic returns once the topic can be written to. One that exists is left as it is. settings may be nil.
func (b *Broker) CreateTopic(ctx context.Context, name string, partitions int, settings map[string]string) error {
	configs := map[string]*string{}
	for name, value := range settings {
		configs[name] = &value
	}
	client, err := b.Client()
	if err != nil {
		return err
	}
	defer client.Close()
	if _, err := kadm.NewClient(client).CreateTopic(ctx, int32(partitions), 1, configs, name); err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
		return fmt.Errorf("creating the topic %s: %w", name, err)
	}
	return b.await(ctx, func(ctx context.Context, admin *kadm.Client) error {
		ends, err := admin.ListEndOffsets(ctx, name)
		if err == nil && len(ends[name]) == 0 {
			return errors.New("the topic has no partitions yet")
		}
		return cmp.Or(err, ends.Error())
	})
}

// Pid is that of the broker's latest process.
func (b *Broker) Pid() int { return b.cmd.Process.Pid }

// Kill ends the broker as a crash would, and returns once it is gone.
func (b *Broker) Kill() {
	if b.cmd != nil {
		_ = b.cmd.Process.Kill() // It may have exited.
		<-b.exited
	}
}
