package codec

import "reflect"

// Named is a message whose name is chosen at run time.
type Named struct {
	Name string
	Body any // Nil is {}.
}

func wireName(t reflect.Type, pointer any) string {
	if n, ok := pointer.(interface{ WireName() string }); ok {
		return n.WireName()
	}
	if t.PkgPath() == "" || t == reflect.TypeFor[Raw]() {
		return ""
	}
	return snakeCase(t.Name())
}

// snakeCase keeps initialisms whole: PaymentID is payment_id, HTTPServer is
// http_server and OrderIDs is order_ids.
func snakeCase(name string) string {
	upper := func(i int) bool { return 'A' <= name[i] && name[i] <= 'Z' }
	lower := func(i int) bool { return i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	b := make([]byte, 0, len(name)+4)
	for i := range len(name) {
		if !upper(i) {
			b = append(b, name[i])
			continue
		}
		plural := lower(i+1) && name[i+1] == 's' && !lower(i+2)
		if i > 0 && name[i-1] != '_' && (!upper(i-1) || lower(i+1) && !plural) {
			b = append(b, '_')
		}
		b = append(b, name[i]-'A'+'a')
	}
	return string(b)
}
