package codec

import (
	"reflect"
	"unsafe"
)

// iface is the layout of an empty interface.
type iface struct{ typ, data unsafe.Pointer }

// slice is the layout of any slice.
type slice struct {
	data     unsafe.Pointer
	len, cap int
}

func unpack(v *any) *iface { return (*iface)(unsafe.Pointer(v)) }

// pointerTo is reflect.NewAt(p.Type, at).Interface() without the look-ups.
func (p *Plan) pointerTo(at unsafe.Pointer) (v any) {
	*unpack(&v) = iface{p.pointerWord, at}
	return v
}

func (p *Plan) valueAt(at unsafe.Pointer) reflect.Value {
	return reflect.ValueOf(p.pointerTo(at)).Elem()
}

func loadInt(at unsafe.Pointer, size uintptr) int64 {
	switch size {
	case 8:
		return *(*int64)(at)
	case 4:
		return int64(*(*int32)(at))
	case 2:
		return int64(*(*int16)(at))
	}
	return int64(*(*int8)(at))
}

func loadUint(at unsafe.Pointer, size uintptr) uint64 {
	return uint64(loadInt(at, size)) & (^uint64(0) >> (64 - 8*size))
}

func storeInt(at unsafe.Pointer, size uintptr, v uint64) {
	switch size {
	case 8:
		*(*uint64)(at) = v
	case 4:
		*(*uint32)(at) = uint32(v)
	case 2:
		*(*uint16)(at) = uint16(v)
	default:
		*(*uint8)(at) = uint8(v)
	}
}

// view lends b's bytes as a string, which must not be kept.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// bytesOf lends s as bytes, which must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
