package snapshot

import (
	"reflect"
	"strings"
)

// name is how a type is spelt in the shape: as Go prints it, with each name such as main.Line as it formerly was.
func (c *compiler) name(t reflect.Type) string {
	rest := t.String()
	if c.formerly == nil {
		return rest
	}
	var spelt string
	for rest != "" {
		end := strings.IndexAny(rest, "[]*{},; ")
		if end < 0 {
			end = len(rest)
		}
		word := rest[:max(end, 1)]
		if rest = rest[len(word):]; strings.Contains(word, ".") {
			word = c.formerly(word)
		}
		spelt += word
	}
	return spelt
}

// fieldName allows for an embedded field being named after its type.
func (c *compiler) fieldName(f reflect.StructField) string {
	t := f.Type
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	if own, _, _ := strings.Cut(t.Name(), "["); c.formerly == nil || !f.Anonymous || f.Name != own {
		return f.Name
	}
	name, _, _ := strings.Cut(c.name(t), "[")
	return name[strings.LastIndexByte(name, '.')+1:]
}
