// Command stock is one product's stock, which serves paid orders in the order they came.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

// The commands. Receive comes from Kafka, Allocate from an order, and Serve from this actor.
type (
	Receive struct {
		Delivery string
		Qty      uint32
	}
	Allocate struct {
		Order string
		Qty   uint32
	}
	Serve struct{}
)

// The events.
type (
	Received  Receive
	Requested Allocate
	Allocated Allocate
)

// Ship tells an order that its goods are set aside.
type Ship struct{}

// Stock is the state.
type Stock struct {
	Free    int64
	Waiting []Allocate
}

func (Stock) receive(ctx *actor.Context, c Receive) actor.Decision {
	return actor.Emit(Received(c)).Tell(ctx.Self(), Serve{})
}

func (Stock) allocate(ctx *actor.Context, c Allocate) actor.Decision {
	return actor.Emit(Requested(c)).Tell(ctx.Self(), Serve{})
}

// serve takes one order a turn, so that a large delivery makes no large turn.
func (s Stock) serve(ctx *actor.Context, _ Serve) actor.Decision {
	if len(s.Waiting) == 0 || int64(s.Waiting[0].Qty) > s.Free {
		return actor.Accept()
	}
	next := s.Waiting[0]
	return actor.Emit(Allocated(next)).Tell(actor.At("order", next.Order), Ship{}).Tell(ctx.Self(), Serve{})
}

func (s Stock) received(e Received) Stock   { return Stock{s.Free + int64(e.Qty), s.Waiting} }
func (s Stock) requested(e Requested) Stock { return Stock{s.Free, append(s.Waiting, Allocate(e))} }
func (s Stock) allocated(e Allocated) Stock { return Stock{s.Free - int64(e.Qty), s.Waiting[1:]} }

var stock = actor.Define("stock",
	actor.DecideWith(Stock.receive), actor.Apply(Stock.received),
	actor.DecideWith(Stock.allocate).Private(), actor.Apply(Stock.requested),
	actor.DecideWith(Stock.serve).Private(), actor.Apply(Stock.allocated),
)

func init() { actor.Export(stock) }
func main() {}
