package codec

import (
	"reflect"
	"strconv"
	"unsafe"
)

// dynamic decodes into an empty interface. Null has been dealt with.
func (d *Decoder) dynamic(i int, v *any) int {
	switch d.peek(i) {
	case '{':
		return decodeAs[map[string]any](d, i, v)
	case '[':
		return decodeAs[[]any](d, i, v)
	case '"':
		return decodeAs[string](d, i, v)
	case 't', 'f':
		return decodeAs[bool](d, i, v)
	}
	end := d.numberEnd(i)
	if end < 0 {
		return failed
	}
	text := view(d.in[i:end])
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		*v = n
	} else if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		*v = n
	} else {
		return decodeAs[float64](d, i, v)
	}
	return end
}

func decodeAs[T any](d *Decoder, i int, v *any) int {
	p, err := PlanOf(reflect.TypeFor[T]())
	if err != nil {
		return d.fail(err.Error())
	}
	var value T
	i = d.value(i, p, unsafe.Pointer(&value))
	*v = value
	return i
}
