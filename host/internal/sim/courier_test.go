package sim

import (
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/store/entry"
)

// parcel is a delivery, or the word that it was taken, on the network.
type parcel struct {
	from *host
	*entry.Delivery
}

// mostParcels keeps repeats from crowding out the rest.
const mostParcels = 12

// outgoing returns a host's next delivery that needs the network, and whether it had any at all.
func (s *sim) outgoing(h *host, to entry.Range) (_ *parcel, busy bool) {
	var d *entry.Delivery
	s.do(h, func() { d = h.Outgoing(to, h.sent) })
	if d == nil {
		return nil, false
	}
	s.oracle.dispatched(h.part.ledger, d)
	if len(d.Signals) == 0 {
		s.do(h, func() { h.Delivered(d) })
		return nil, true
	}
	s.trace("dispatch %d signals from %v to %v, up to %d", len(d.Signals), d.From, d.To, d.Through)
	return &parcel{h, d}, true
}

// dispatch runs a host's couriers, whose map may hold partitions that have since been split.
func (s *sim) dispatch(h *host) {
	for _, to := range s.allParts[1:] {
		if s.rand.IntN(2) == 0 {
			continue
		}
		if p, _ := s.outgoing(h, to.span); p != nil {
			if s.parcels = append(s.parcels, p); len(s.parcels) > mostParcels {
				take(s.rand, &s.parcels)
			}
		}
	}
}

// arrive takes any parcel to a host that has some of the range it is for.
func (s *sim) arrive() {
	if len(s.parcels) == 0 {
		return
	}
	p := take(s.rand, &s.parcels)
	if s.breaks(8, "delivery lost") {
		return
	}
	if s.breaks(4, "delivery repeated") {
		s.parcels = append(s.parcels, p)
	}
	if p.from.part.sealed {
		s.seen["delivery from a partition since split"]++
	}
	h := s.route(p.To.Lo + entry.Slot(s.rand.IntN(p.To.Width())))
	s.receive(h, p, func() { s.receipts = append(s.receipts, p) })
}

func (s *sim) receive(h *host, p *parcel, taken func()) {
	wire, err := p.MarshalBinary()
	must(err)
	var d entry.Delivery
	must(d.UnmarshalBinary(wire))
	s.do(h, func() {
		if h.Receive(&d) {
			h.Barrier(&partition.Ticket{Release: h.release(taken)})
		} else {
			s.seen["delivery for a range since split"]++
		}
	})
}

func (s *sim) acknowledge() {
	if len(s.receipts) > 0 {
		if p := take(s.rand, &s.receipts); !s.breaks(8, "receipt lost") {
			s.delivered(p)
		}
	}
}

func (s *sim) delivered(p *parcel) {
	if h := p.from; slices.Contains(s.hosts, h) && !h.sealing {
		s.do(h, func() { h.Delivered(p.Delivery) })
	}
}
