package snapshot

import (
	"reflect"
	"sync"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"
)

// dynamicNodes are the types that an empty interface may hold: bytes cannot
// name any other. A snapshot stores the index, so only ever append.
var dynamicNodes = sync.OnceValue(func() []*node {
	c := compiler{nodes: map[reflect.Type]*node{}}
	var nodes []*node
	for _, v := range []any{
		false, "", int64(0), uint64(0), float64(0), []any{}, map[string]any{}, codec.Raw(""),
		0, int8(0), int16(0), int32(0), uint(0), uint8(0), uint16(0), uint32(0), float32(0),
		[]byte{}, []string{}, time.Time{}, time.Duration(0),
	} {
		n, err := c.compile(reflect.TypeOf(v))
		if err != nil {
			panic(err)
		}
		nodes = append(nodes, n)
	}
	return nodes
})
