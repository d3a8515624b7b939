package partition

import (
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

type expiry struct {
	bucket uint64 // None is left before it.
	next   int64  // Nothing expires before it.
}

// expired reports whether m is as good as forgotten. Only the journal's clock decides.
func (p *Partition) expired(m *state.Message) bool {
	return m.Place.Over() && m.Moved+p.Retention <= p.now
}

// expire forgets one bucket of finished messages, if its time has come.
func (p *Partition) expire() {
	if p.now < p.expiry.next {
		return
	}
	b := p.state.OldestBucket(p.expiry.bucket)
	if b == nil {
		p.expiry.next = p.now + p.Retention
		return
	}
	if p.expiry = (expiry{bucket: b.Number, next: b.Last + p.Retention}); p.now < p.expiry.next {
		return
	}
	p.expireBucket(b)
	p.alarms.add(p.now + 1)
}

// expireBucket forgets those of a bucket's messages whose time has come, and reports whether that was all.
func (p *Partition) expireBucket(b *state.Bucket) (closed bool) {
	for _, id := range b.IDs {
		if !p.Range.Has(id.Slot()) {
			continue
		}
		if m := p.state.Message(id); m != nil && p.expired(m) { // Its key may have been used again.
			p.emit(&entry.Forget{ID: id})
		}
	}
	if closed = b.Last+p.Retention <= p.now; closed {
		p.emit(&entry.Expire{Bucket: b.Number})
	}
	return closed
}
