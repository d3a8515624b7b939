package intake

import (
	"cmp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
)

// ToTopic makes c a message for a topic.
func (c *Command) ToTopic(topic, key string) *Command {
	c.To, c.Name, c.Tell, c.Topic = abi.Address{Type: entry.Topics + topic, ID: key}, partition.Publish, true, true
	return c
}

// Topic checks a topic's name and a message's key.
func Topic(name, key string) *problem.Problem {
	if err := catalog.CheckName("topic", name); err != nil {
		return invalid("invalid_name", err)
	} else if err := catalog.CheckKey(key); err != nil {
		return invalid("invalid_key", err)
	}
	return nil
}

// ClaimOf is that of a request to a topic's feed under an idempotency key.
func ClaimOf(feed, key string, fingerprint uint64) *partition.Claim {
	return &partition.Claim{ID: entry.KeyedID(abi.Address{Type: feed, ID: key}, key), Key: key, Fingerprint: fingerprint}
}

func checkTopic(types *catalog.Catalog, c *Command) *problem.Problem {
	return cmp.Or(Topic(strings.TrimPrefix(c.To.Type, entry.Topics), c.To.ID), types.NeedFeeds())
}

func claim(m *entry.Message) *partition.Claim {
	return ClaimOf(m.To.Type, m.Key, m.Fingerprint+xxhash.Sum64String(m.To.ID))
}
