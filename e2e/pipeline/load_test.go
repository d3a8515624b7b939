package pipeline

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/services/kafka"
)

const (
	products   = 8
	someOrders = 100
	// window bounds the orders that are under way, so that a slow machine gets less load.
	window = 600
)

// load writes orders to Kafka, each with its payment and a delivery of its goods.
type load struct {
	written atomic.Int64
	// finish stops it, and returns once Kafka has all.
	finish func()
}

func (l *load) orders() int { return int(l.written.Load()) }

func orderID(n int) string { return fmt.Sprintf("order 'é' %d", n) }
func skuOf(n int) string   { return fmt.Sprint("sku-", n%products) }

func createOf(n int) string {
	return ToJSON(Object{"customer": fmt.Sprint("c", n%100), "sku": skuOf(n), "qty": 1, "total_cents": n + 1})
}
func payOf(n int) string {
	return ToJSON(Object{"payment_id": fmt.Sprint("p", n), "amount_cents": n + 1})
}
func receiveOf(n int) string { return ToJSON(Object{"delivery": fmt.Sprint("d", n), "qty": 1}) }

func startLoad(t *testing.T, b *kafka.Broker, shipped func() int) *load {
	client := clientOf(t, b, eager...) // It is idempotent, so Kafka has each record once.
	produce := func(topic, key, value string) {
		client.Produce(context.Background(), &kgo.Record{Topic: topic, Key: []byte(key), Value: []byte(value)}, func(_ *kgo.Record, err error) {
			if err != nil && t.Context().Err() == nil {
				t.Errorf("writing to %s: %v", topic, err)
			}
		})
	}
	ctx, stop := context.WithCancel(t.Context())
	l, stopped := new(load), make(chan struct{})
	go func() {
		defer close(stopped)
		for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
			if n := l.orders(); n < shipped()+window {
				produce("payments", orderID(n), payOf(n))
				produce("orders", orderID(n), createOf(n))
				produce("stock", skuOf(n), receiveOf(n))
				l.written.Add(1)
			}
		}
	}()
	l.finish = func() {
		stop()
		<-stopped
		flushing, cancel := context.WithTimeout(t.Context(), Patience)
		defer cancel()
		Check(t, client.Flush(flushing))
	}
	return l
}
