package partition

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

// The audit trail is a topic of the control journal, where no caller can publish.
const (
	auditFeed = entry.Topics + catalog.AuditTopic
	// auditPage keeps a page of the largest records within one message between hosts.
	auditPage = 100
)

// Audit appends a record, and drops some that are too old.
func (p *Partition) Audit(record []byte) {
	p.publish(auditFeed, []entry.Item{{Data: record, Time: p.now}})
	if f, _ := p.state.Feed(auditFeed); p.trimmable(catalog.AuditTopic, &f) > f.First {
		p.trim(catalog.AuditTopic, &f, f.End-1)
	}
}

// AuditTrail returns the records before an offset, newest first, with the offset of the last and whether there are older ones.
func (p *Partition) AuditTrail(before uint64, limit int) (records []jsontext.Value, oldest uint64, more bool) {
	f, _ := p.state.Feed(auditFeed)
	before = max(min(before, f.End), f.First)
	oldest = before - min(before-f.First, uint64(min(limit, auditPage)))
	for next, going := oldest, true; going && next < before; {
		next, going = p.scan(auditFeed, next, everything, func(offset uint64, item *state.Item) bool {
			if offset < before {
				records = append(records, item.Data)
			}
			return offset < before
		})
	}
	slices.Reverse(records)
	return records, oldest, oldest > f.First
}
