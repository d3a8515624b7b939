package registry

import (
	"context"

	"github.com/twmb/franz-go/pkg/sr"
)

// rootName stands for a schema that no other refers to.
const rootName = "(schema)"

var header sr.ConfluentHeader

// format is a compiled schema, for one goroutine at a time. Its values are those of plain.go.
type format interface {
	// decode reads what follows a record's schema id.
	decode(payload []byte) (any, error)
	// encoder writes whole records of one message, which only Protobuf names.
	encoder(id int, message string) (func(value any) ([]byte, error), error)
}

// compile also returns the size of the text, as a measure of the memory that the format takes.
func (c *client) compile(ctx context.Context, s sr.Schema) (_ format, size int, _ error) {
	files, err := c.files(ctx, s)
	if err != nil {
		return nil, 0, err
	}
	for _, f := range files {
		size += len(f.text)
	}
	f, err := compile(s.Type, files)
	return f, size, err
}

func compile(kind sr.SchemaType, files []file) (f format, err error) {
	switch kind {
	case sr.TypeAvro:
		f, err = compileAvro(files)
	case sr.TypeProtobuf:
		f, err = compileProtobuf(files)
	default:
		return nil, misfit("the schema is %s, and only AVRO and PROTOBUF are supported", kind)
	}
	if err != nil {
		return nil, misfit("the schema cannot be used: %.1000s", err.Error())
	}
	return f, nil
}
