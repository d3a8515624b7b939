package partition

import "github.com/wasmactor/wasmactor/store/entry"

// A signal for another partition stays in the outbox until that one has committed
// it. A delivery starts where the receiver is known to be, so there is never a
// gap, and the receiver drops repeats by their numbers.

const (
	// outboxStep is how many signals one call looks at, and deliveryBytes when a delivery is full.
	outboxStep    = 4096
	deliveryBytes = 2 << 20
)

func (p *Partition) post(s signal) {
	p.emit(&s)
	p.posted = true
}

// Outgoing returns the next delivery for another partition's range, or nil if
// it has all the signals up to [Commit.Sent] of the last durable commit. Once
// the receiver has committed it, or at once if it is empty, it is [Partition.Delivered].
func (p *Partition) Outgoing(to entry.Range, sent uint64) *entry.Delivery {
	after := p.acknowledged.Lowest(to)
	// The control journal has no slots, and a range that overlaps this one is a sealed parent's.
	if after >= sent || to.Width() == 0 || to.Lo < p.Range.Hi && p.Range.Lo < to.Hi {
		return nil
	}
	d := &entry.Delivery{Received: entry.Received{From: p.Range, Through: after}, To: to}
	for size := 0; d.Through < min(sent, after+outboxStep) && size < deliveryBytes; {
		d.Through++
		s := p.state.Signal(d.Through)
		// After a split, each half delivers its own actors' share of the parent's outbox.
		if size += s.Size(); to.Holds(s.To) && p.Range.Holds(s.From) {
			d.Signals = append(d.Signals, entry.Numbered{Number: d.Through, Signal: s})
		}
	}
	return d
}

// Delivered notes that the receiver has a delivery.
func (p *Partition) Delivered(d *entry.Delivery) {
	p.acknowledged = p.acknowledged.Raised(d.To, d.Through)
	p.clearOutbox()
}

// clearOutbox removes some of the signals that every receiver has.
func (p *Partition) clearOutbox() {
	delivered, sent := p.state.Outbox()
	if delivered == sent {
		return
	}
	everywhere := p.acknowledged.Raised(p.Range, sent).Lowest(entry.Whole)
	if through := min(everywhere, delivered+outboxStep); through > delivered {
		if p.emit(&entry.Delivered{Through: through}); through < everywhere {
			p.alarms.add(p.now + 1)
		}
	}
}

// Receive takes a delivery, unless that is for another range than this one. It needs a [Partition.Barrier].
func (p *Partition) Receive(d *entry.Delivery) (taken bool) {
	if d.To != p.Range {
		return false
	}
	received := p.state.Received()
	for _, s := range d.Signals {
		if s.Number > received.At(entry.SlotOf(s.From)) {
			p.receive(*s.Signal)
			p.settle()
		}
	}
	if received.Lowest(d.From) < d.Through {
		p.emit(new(d.Received))
	}
	return true
}
