package registry

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/protoutil"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// builtin is what registries let a schema import with no reference, besides google/protobuf.
//
//go:embed builtin
var builtin embed.FS

const decimalName = "confluent.type.Decimal"

type protobufFormat struct{ file protoreflect.FileDescriptor }

func compileProtobuf(files []file) (format, error) {
	standards := protocompile.WithStandardImports(protocompile.CompositeResolver{})
	find := func(name string) (protocompile.SearchResult, error) {
		if known, err := standards.FindFileByPath(name); err == nil { // Some producers register copies of these.
			return known, nil
		}
		if i := slices.IndexFunc(files, func(f file) bool { return f.name == name }); i >= 0 {
			return parseProtobuf(files[i])
		}
		if text, err := builtin.ReadFile("builtin/" + name); err == nil {
			return parseProtobuf(file{name, string(text)})
		}
		return protocompile.SearchResult{}, fmt.Errorf("it imports %q, which is not among its references", name)
	}
	compiler := protocompile.Compiler{Resolver: protocompile.ResolverFunc(find), MaxParallelism: 1}
	compiled, err := compiler.Compile(context.Background(), rootName)
	if err != nil {
		return nil, err
	}
	indexed := new(protoregistry.Files)
	if err := reindex(compiled[0], indexed); err != nil {
		return nil, err
	}
	root, err := indexed.FindFileByPath(rootName)
	return protobufFormat{root}, err
}

// reindex builds a file and its imports again. The compiler's own descriptors search all the fields for each one in a record.
func reindex(file protoreflect.FileDescriptor, into *protoregistry.Files) error {
	if _, err := into.FindFileByPath(file.Path()); err == nil {
		return nil
	}
	for i := range file.Imports().Len() {
		if err := reindex(file.Imports().Get(i).FileDescriptor, into); err != nil {
			return err
		}
	}
	again, err := protodesc.NewFile(protoutil.ProtoFromFileDescriptor(file), into)
	if err != nil {
		return err
	}
	return into.RegisterFile(again)
}

// parseProtobuf checks the depth before the compiler recurses.
func parseProtobuf(f file) (protocompile.SearchResult, error) {
	tree, err := parser.Parse(f.name, strings.NewReader(f.text), reporter.NewHandler(nil))
	if err != nil {
		return protocompile.SearchResult{}, err
	}
	depth := 0
	err = ast.Walk(tree, &ast.SimpleVisitor{}, ast.WithBefore(func(ast.Node) error {
		if depth++; depth > maxDepth {
			return errTooDeep
		}
		return nil
	}), ast.WithAfter(func(ast.Node) error {
		depth--
		return nil
	}))
	return protocompile.SearchResult{AST: tree}, err
}

// declared leaves out the entries of maps, which Confluent's indexes do not count.
func declared(all protoreflect.MessageDescriptors) (messages []protoreflect.MessageDescriptor) {
	for i := range all.Len() {
		if !all.Get(i).IsMapEntry() {
			messages = append(messages, all.Get(i))
		}
	}
	return messages
}

// messageAt follows a record's message indexes.
func (f protobufFormat) messageAt(indexes []int) (message protoreflect.MessageDescriptor, _ error) {
	among := f.file.Messages()
	for _, i := range indexes {
		messages := declared(among)
		if i < 0 || i >= len(messages) {
			return nil, fmt.Errorf("the schema has no message at the indexes %v", indexes)
		}
		message, among = messages[i], messages[i].Messages()
	}
	return message, nil
}

// indexesOf takes a name with or without its package. No name is the first message.
func (f protobufFormat) indexesOf(name string) (indexes []int, _ error) {
	among := f.file.Messages()
	if among.Len() == 0 {
		return nil, errors.New("the schema has no message")
	} else if name == "" {
		return []int{0}, nil
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(name, string(f.file.Package())+"."), ".") {
		messages := declared(among)
		i := slices.IndexFunc(messages, func(m protoreflect.MessageDescriptor) bool { return string(m.Name()) == part })
		if i < 0 {
			return nil, fmt.Errorf("the schema has no message %.300q", name)
		}
		indexes, among = append(indexes, i), messages[i].Messages()
	}
	return indexes, nil
}

// A special message has a JSON form of its own.
type special int

const (
	ordinary special = iota
	wrapper          // Its one field.
	standard         // What Protobuf's own JSON has.
	decimal
)

// specialOf trusts no name alone, since any schema can declare one. The paths are always the compiler's own files.
func specialOf(m protoreflect.MessageDescriptor) special {
	has := func(number protoreflect.FieldNumber, kind protoreflect.Kind) bool {
		field := m.Fields().ByNumber(number)
		return field != nil && field.Kind() == kind && !field.IsList()
	}
	if m.FullName() == decimalName && has(1, protoreflect.BytesKind) && has(2, protoreflect.Uint32Kind) && has(3, protoreflect.Int32Kind) {
		return decimal
	}
	switch m.ParentFile().Path() {
	case "google/protobuf/wrappers.proto":
		return wrapper
	case "google/protobuf/timestamp.proto", "google/protobuf/duration.proto", "google/protobuf/struct.proto", "google/protobuf/field_mask.proto":
		return standard
	}
	return ordinary
}
