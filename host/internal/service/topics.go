package service

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/node/engine"
	"github.com/wasmactor/wasmactor/host/internal/node/mesh"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/intake"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/store/entry"
)

// publishGroup is how many of a batch's messages are stored in one step.
const publishGroup = 16 << 10

var claim = mesh.Define(mesh.Op[*partition.Claim, nothing]{
	Name: "claim", Repeat: mesh.Freely,
	Run: func(ctx context.Context, s *engine.Session, c *partition.Claim) (nothing, *problem.Problem) {
		if refusal := s.NeedFeeds(ctx); refusal != nil {
			return nothing{}, refusal
		}
		return nothing{}, s.Do(ctx, func(p *partition.Partition) *problem.Problem { return p.Claim(c) })
	},
})

// Publish sends a command that [intake.Command.ToTopic] has addressed.
func (s Service) Publish(ctx context.Context, c *intake.Command) engine.Answer {
	if known := s.KnownCatalog(); c.Key != "" && known != nil && !s.together(entry.SlotOf(c.To), intake.ClaimOf(c.To.Type, c.Key, 0).ID.Slot()) {
		// If it is not valid, its own partition says why.
		if r, invalid := intake.Request(known, c); invalid == nil && r.Refusal == nil {
			if _, p := claim.At(ctx, s.Mesh, r.Claim.ID.Slot(), r.Claim); p != nil {
				return engine.Answer{Problem: p}
			}
		}
	}
	return s.Send(ctx, c, engine.DefaultTimeout)
}

func (s Service) together(a, b entry.Slot) bool {
	route := s.Mesh.Route(a)
	return route != nil && route.Range.Has(b)
}

// Post is one message of a batch, with a checked key and checked JSON.
type Post struct {
	_    struct{} `cbor:",toarray"`
	Key  string
	Data []byte
	Line uint32
}

type batchHead struct {
	Topic string
	ID    entry.ID // Of the whole batch.
	Group uint32
	Trace *entry.Trace `cbor:",omitempty"`
}

var publishBatch = parcelled("publish-batch", func(ctx context.Context, s *engine.Session, h batchHead, posts []Post) (nothing, *problem.Problem) {
	items, weight, to := make([]entry.Item, len(posts)), 0, abi.Address{Type: entry.Topics + h.Topic}
	for i, post := range posts {
		item := &items[i]
		item.Trace = h.Trace
		item.Key, item.Data, to.ID, weight = post.Key, post.Data, post.Key, weight+len(post.Data)
		binary.BigEndian.PutUint64(item.ID[:], entry.Hash(to))
		copy(item.ID[8:], h.ID[8:16])
		binary.BigEndian.PutUint32(item.ID[16:], binary.BigEndian.Uint32(h.ID[16:])+post.Line)
	}
	name := string(binary.BigEndian.AppendUint32(h.ID[:], h.Group))
	return nothing{}, s.Accept(ctx, weight, func(p *partition.Partition) { p.PublishBatch(h.Topic, name, items) })
})

// PublishBatch publishes posts in order, and keeps them. Under an idempotency key, a repeat publishes only what is missing.
func (s Service) PublishBatch(ctx context.Context, topic, key string, posts []Post, in *entry.Trace) (refusal *problem.Problem) {
	if span := s.Engine.Tracer.Request(&in); span != nil {
		describePublish(span, topic).Number(trace.KeyCount, int64(len(posts)))
		defer func() { s.endRequest(span, problem.Accepted, refusal) }()
	}
	to := abi.Address{Type: entry.Topics + topic}
	head := batchHead{Topic: topic, ID: s.Engine.IDs.Mint(to), Trace: in}
	if key != "" {
		c := intake.ClaimOf(to.Type, key, fingerprint(posts))
		if _, p := claim.At(ctx, s.Mesh, c.ID.Slot(), c); p != nil {
			return p
		}
		// With the fingerprint, since another batch may take the key while this one's tallies have yet to expire.
		head.ID = entry.KeyedID(to, string(binary.BigEndian.AppendUint64([]byte(key), c.Fingerprint)))
	}
	for i := range posts {
		posts[i].Line = uint32(i)
	}
	for group := range groups(posts, publishGroup, func(p *Post) int { return len(p.Data) }) {
		_, p := scatter(ctx, s, publishBatch, head, group, func(p *Post) entry.Slot { return entry.SlotOf(abi.Address{Type: to.Type, ID: p.Key}) })
		if p != nil && head.Group > 0 {
			return problem.OutcomeUnknown()
		} else if p != nil {
			return p
		}
		head.Group++
	}
	return nil
}

func fingerprint(posts []Post) uint64 {
	var lengths [8]byte
	sum := xxhash.New()
	for _, p := range posts {
		binary.BigEndian.PutUint64(lengths[:], uint64(len(p.Key))<<32|uint64(len(p.Data)))
		_, _ = sum.Write(lengths[:]) // None of these can fail.
		_, _ = sum.WriteString(p.Key)
		_, _ = sum.Write(p.Data)
	}
	return sum.Sum64()
}

var (
	topicNames = walk("topics", mesh.Freely, func(q Paging, names *[]string) func(*partition.Partition) bool {
		return func(p *partition.Partition) bool {
			*names = p.Topics(q.Cursor, q.Limit+1)
			return false
		}
	})
	countTopics = walk("count-topics", mesh.Freely, func(names []string, counts *[]view.Topic) func(*partition.Partition) bool {
		var census *partition.Census
		return func(p *partition.Partition) bool {
			for len(*counts) < len(names) {
				if census == nil {
					census = &partition.Census{Topic: view.Topic{Topic: names[len(*counts)]}}
				}
				if p.Count(census) {
					return true
				}
				*counts, census = append(*counts, census.Topic), nil
			}
			return false
		}
	})
)

func (s Service) count(ctx context.Context, names []string) ([]view.Topic, *problem.Problem) {
	totals := make([]view.Topic, len(names))
	return totals, everywhere(ctx, s, countTopics, names, func(counts []view.Topic) {
		for i, c := range counts {
			totals[i] = view.Topic{Topic: c.Topic, Messages: totals[i].Messages + c.Messages, Bytes: totals[i].Bytes + c.Bytes}
		}
	})
}

// Topics lists those that have had a message, or have settings, in order of name.
func (s Service) Topics(ctx context.Context, paging Paging) (page view.Page[view.Topic], _ *problem.Problem) {
	now, p := s.CurrentCatalog(ctx)
	if p != nil {
		return page, p
	}
	names := slices.DeleteFunc(slices.Collect(maps.Keys(now.Topics)), func(name string) bool { return name < paging.Cursor })
	if p = everywhere(ctx, s, topicNames, paging, func(some []string) { names = append(names, some...) }); p != nil {
		return page, p
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > paging.Limit {
		names, page.Next = names[:paging.Limit], &names[paging.Limit]
	}
	page.Items, p = s.count(ctx, names)
	return page, p
}

// Topic is one with its settings.
type Topic struct {
	view.Topic
	catalog.Retention
}

// Topic describes any topic, since none needs creating.
func (s Service) Topic(ctx context.Context, name string) (Topic, *problem.Problem) {
	now, p := s.CurrentCatalog(ctx)
	if p = cmp.Or(intake.Topic(name, ""), p); p != nil {
		return Topic{}, p
	}
	counts, p := s.count(ctx, []string{name})
	return Topic{counts[0], now.Retention(name)}, p
}

// PatchTopic changes a topic's settings.
var PatchTopic = setting("patch-topic", mesh.Never, func(now *catalog.Catalog, q named) (*entry.Setting, error) {
	return now.PatchTopic(q.Name, q.JSON)
})
