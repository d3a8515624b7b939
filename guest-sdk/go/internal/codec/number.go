package codec

import (
	"math"
	"strconv"
	"strings"
	"unsafe"
)

func appendInt(b []byte, v int64) []byte {
	if uint64(v) >= 10_000 {
		return strconv.AppendInt(b, v, 10)
	}
	// Small numbers are the common ones, and strconv is four calls deep.
	n := uint32(v)
	switch ones := byte('0' + n%10); {
	case n < 10:
		return append(b, ones)
	case n < 100:
		return append(b, byte('0'+n/10), ones)
	case n < 1000:
		return append(b, byte('0'+n/100), byte('0'+n/10%10), ones)
	default:
		return append(b, byte('0'+n/1000), byte('0'+n/100%10), byte('0'+n/10%10), ones)
	}
}

func (e *Encoder) float(b []byte, at unsafe.Pointer, size uintptr) []byte {
	var f float64
	if size == 8 {
		f = *(*float64)(at)
	} else {
		f = float64(*(*float32)(at))
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return e.fail(b, "JSON has no "+strconv.FormatFloat(f, 'g', -1, 64))
	}
	format := byte('f')
	if abs := math.Abs(f); abs != 0 && (abs < 1e-6 || abs >= 1e21) {
		format = 'e'
	}
	return strconv.AppendFloat(b, f, format, -1, int(8*size))
}

func isDigit(c byte) bool { return c-'0' < 10 }

// numberEnd checks the number that starts at i, and returns the position after it.
func (d *Decoder) numberEnd(i int) int {
	if d.peek(i) == '-' {
		i++
	}
	if d.peek(i) == '0' {
		i++
	} else {
		i = d.digitsEnd(i)
	}
	if d.peek(i) == '.' {
		i = d.digitsEnd(i + 1)
	}
	if d.peek(i)|0x20 == 'e' {
		if i++; d.peek(i) == '+' || d.peek(i) == '-' {
			i++
		}
		i = d.digitsEnd(i)
	}
	return i
}

func (d *Decoder) digitsEnd(i int) int {
	if !isDigit(d.peek(i)) {
		return d.malformed(i)
	}
	for isDigit(d.peek(i)) {
		i++
	}
	return i
}

func (d *Decoder) integer(i int, p *Plan, at unsafe.Pointer) int {
	in, end, n := d.in, i, uint64(0)
	for ; end < len(in) && isDigit(in[end]); end++ {
		n = n*10 + uint64(in[end]-'0')
	}
	// Up to 18 plain digits fit any 64-bit integer.
	if digits, next := end-i, d.peek(end); p.size == 8 && digits > 0 && digits <= 18 &&
		(in[i] != '0' || digits == 1) && next != '.' && next|0x20 != 'e' {
		*(*uint64)(at) = n
		return end
	}
	if end == i && d.peek(i) != '-' {
		return d.mismatch(i, "an integer")
	}
	if end = d.numberEnd(i); end < 0 {
		return end
	}
	text := view(in[i:end])
	n, whole, fits := magnitude(strings.TrimPrefix(text, "-"))
	negative, limit := text[0] == '-' && n != 0, ^uint64(0)>>(64-8*p.size)
	if p.dec == kindInt {
		if limit >>= 1; negative {
			limit++
		}
	}
	switch {
	case !whole:
		return d.fail("want an integer, got " + abbreviate(text))
	case !fits || n > limit || negative && p.dec == kindUint:
		return d.fail(abbreviate(text) + " overflows " + p.Type.Kind().String())
	case negative:
		n = -n
	}
	storeInt(at, p.size, n)
	return end
}

// magnitude reads an unsigned JSON number in decimal, not through a float, so
// that 1.0 and 1e2 are integers as JSON Schema has it, and no bit is lost.
func magnitude(text string) (n uint64, whole, fits bool) {
	exponent := int64(0)
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		exponent, _ = strconv.ParseInt(text[i+1:], 10, 32) // Out of range saturates, which is right.
		text = text[:i]
	}
	before, after, _ := strings.Cut(text, ".")
	digits := strings.TrimRight(before+after, "0")
	exponent += int64(len(before) - len(digits))
	switch {
	case digits == "":
		return 0, true, true
	case exponent < 0:
		return 0, false, false
	case exponent > 19:
		return 0, true, false
	}
	n, err := strconv.ParseUint(digits+strings.Repeat("0", int(exponent)), 10, 64)
	return n, true, err == nil
}

func (d *Decoder) float(i int, size uintptr, at unsafe.Pointer) int {
	if c := d.peek(i); c != '-' && !isDigit(c) {
		return d.mismatch(i, "a number")
	}
	end := d.numberEnd(i)
	if end < 0 {
		return end
	}
	text := view(d.in[i:end])
	f, err := strconv.ParseFloat(text, int(8*size))
	switch {
	case err != nil:
		return d.fail(abbreviate(text) + " overflows float" + strconv.Itoa(int(8*size)))
	case size == 8:
		*(*float64)(at) = f
	default:
		*(*float32)(at) = float32(f)
	}
	return end
}

func abbreviate(number string) string {
	if len(number) > 40 {
		return number[:40] + "..."
	}
	return number
}
