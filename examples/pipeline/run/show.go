//go:build !wasip1

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/examples/pipeline"
)

// After a record, the pipeline counts as at rest once nothing has come out for this many looks.
const quietLooks, lookEvery = 4, 250 * time.Millisecond

// viewer stands for the systems on either side: it writes to Kafka, and reads Kafka and PostgreSQL.
type viewer struct {
	*servers
	kafka *kgo.Client
	shown map[string]bool // The dead letters, by id.
	table string
}

func show(ctx context.Context, s *servers) (err error) {
	v := &viewer{servers: s, shown: map[string]bool{}}
	if v.kafka, err = s.broker.Client(kgo.ConsumeTopics(pipeline.Output)); err != nil {
		return err
	}
	defer v.kafka.Close()
	for line := range strings.Lines(pipeline.Sample) {
		v.write(ctx, line)
	}
	if err := v.awaitRest(ctx); err != nil {
		return err
	}
	fmt.Println("\nType TOPIC KEY JSON to write a record. Ctrl-D or Ctrl-C ends it all.")
	for typed := linesOf(os.Stdin); err == nil; {
		select {
		case line, more := <-typed:
			if !more {
				return v.awaitRest(ctx)
			}
			v.write(ctx, line)
		default:
			_, err = v.look(ctx)
		}
	}
	return err
}

func linesOf(r io.Reader) <-chan string {
	lines := make(chan string, 1000)
	go func() {
		defer close(lines)
		for reader := bufio.NewReader(r); ; {
			line, err := reader.ReadString('\n')
			if lines <- line; err != nil {
				return
			}
		}
	}()
	return lines
}

func (v *viewer) write(ctx context.Context, line string) {
	if line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")); line == "" {
		return
	}
	topic, rest, _ := strings.Cut(line, " ")
	key, value, _ := strings.Cut(strings.TrimSpace(rest), " ")
	if !slices.Contains(pipeline.Inputs, topic) {
		fmt.Printf("there is no topic %q; the inputs are %s\n", topic, strings.Join(pipeline.Inputs, ", "))
	} else if err := v.kafka.ProduceSync(ctx, &kgo.Record{Topic: topic, Key: []byte(key), Value: []byte(value)}).FirstErr(); err != nil {
		fmt.Println("writing to Kafka:", err)
	} else {
		fmt.Println("in   ", line)
	}
}

func (v *viewer) awaitRest(ctx context.Context) error {
	for quiet := 0; quiet < quietLooks; quiet++ {
		news, err := v.look(ctx)
		if err != nil {
			return err
		}
		for _, path := range []string{"/v1/sources", "/v1/subscriptions"} {
			var list struct {
				Items []struct {
					Name, Error string
					Lag         int64
				}
			}
			if err := v.call(ctx, http.MethodGet, path, "", &list); err != nil {
				return err
			}
			for _, item := range list.Items {
				if news = news || item.Lag > 0; item.Error != "" {
					fmt.Printf("%s/%s: %s\n", path, item.Name, item.Error)
				}
			}
		}
		if news {
			quiet = 0
		}
	}
	return nil
}

// look prints what has come out since the last time, and reports whether there was anything.
func (v *viewer) look(ctx context.Context) (news bool, _ error) {
	waiting, cancel := context.WithTimeout(ctx, lookEvery)
	defer cancel()
	events := v.kafka.PollFetches(waiting).Records()
	for _, r := range events {
		fmt.Printf("out   %s %s %s\n", r.Topic, r.Key, r.Value)
	}
	if len(events) > 0 { // The rest can wait for a pause.
		return true, nil
	}
	var dead struct {
		Items []struct {
			MessageID         string `json:"message_id"`
			Type, ID, Command string
			Error             struct{ Detail string }
		}
	}
	if err := v.call(ctx, http.MethodGet, "/v1/dead-letters?limit=1000", "", &dead); err != nil {
		return false, err
	}
	for _, letter := range dead.Items {
		if !v.shown[letter.MessageID] {
			fmt.Printf("dead  %s/%s %s: %s\n", letter.Type, letter.ID, letter.Command, letter.Error.Detail)
			v.shown[letter.MessageID], news = true, true
		}
	}
	rows, _ := v.sql.Query(ctx, "select concat_ws(' ', 'table', id, customer, sku, qty, status) from orders order by id") // The rows have its error.
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if table := strings.Join(lines, "\n"); err == nil && table != v.table {
		fmt.Println(table)
		v.table, news = table, true
	}
	return news, err
}
