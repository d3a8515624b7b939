package kafka

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
)

// framing bounds what Kafka adds to a lone record: a batch's header, the lengths, and the names of our headers.
const framing = 160

// encode copies the entries into records, and returns the size of the largest. With bare data, headers tell the rest.
func encode(entries []feed.Entry, bare bool) (records []kgo.Record, largest int) {
	const usualExtra = 200 // An entry's other fields, and its id again.
	size, headersEach := 0, 1
	if bare {
		headersEach = 4
	}
	for i := range entries {
		size += 2*len(entries[i].Key) + len(entries[i].Data) + usualExtra + 2*trace.HeaderBytes(entries[i].Trace)
	}
	records = make([]kgo.Record, len(entries))
	buffer, headers := make([]byte, 0, size), make([]kgo.RecordHeader, 0, headersEach*len(entries))
	// keep takes the buffer with one more field, and returns that field.
	keep := func(longer []byte) []byte {
		field := longer[len(buffer):len(longer):len(longer)]
		buffer = longer
		return field
	}
	header := func(name string, longer []byte) {
		headers = append(headers, kgo.RecordHeader{Key: name, Value: keep(longer)})
	}
	var printer feed.Printer
	for i := range entries {
		e, r, start, firstHeader := &entries[i], &records[i], len(buffer), len(headers)
		if e.Key != "" {
			r.Key = keep(append(buffer, e.Key...))
		}
		header("wasmactor-id", e.ID.Append(buffer))
		if bare {
			r.Value = keep(append(buffer, e.Data...))
			header("wasmactor-name", append(buffer, e.Name...))
			if e.Type != "" {
				header("wasmactor-type", append(buffer, e.Type...))
				header("wasmactor-seq", strconv.AppendUint(buffer, e.Seq, 10))
			}
		} else {
			r.Value = keep(printer.Append(buffer, e, nil))
		}
		largest = max(largest, len(buffer)-start+framing+trace.HeaderBytes(e.Trace))
		trace.Inject(e.Trace, func(name, value string) { header(name, append(buffer, value...)) })
		r.Headers = headers[firstHeader:len(headers):len(headers)]
	}
	return records, largest
}
