package schema

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// maxNumber bounds a number's digits and its exponent: comparing 1e999999999
// exactly would take gigabytes. A float64 needs 308.
const maxNumber = 1000

// cutNumber leaves the sign on the whole part.
func cutNumber(raw []byte) (whole, fraction []byte, exponent int, scientific bool) {
	if e := bytes.IndexAny(raw, "eE"); e >= 0 {
		exponent, _ = strconv.Atoi(string(raw[e+1:])) // Out of range, it is the largest there is.
		raw, scientific = raw[:e], true
	}
	whole, fraction, _ = bytes.Cut(raw, []byte{'.'})
	return whole, fraction, exponent, scientific
}

func tooLong(whole, fraction []byte, exponent int) bool {
	return len(bytes.TrimPrefix(whole, []byte{'-'}))+len(fraction) > maxNumber || exponent > maxNumber || exponent < -maxNumber
}

// ShortenNumbers replaces each number that is too long to check by one that is whole
// if it is, and lies on the same side of any bound that a float64 could hold.
func ShortenNumbers(text []byte) (short []byte) {
	copied := 0
	for tokens := jsontext.NewDecoder(bytes.NewBuffer(text)); ; {
		if tokens.PeekKind() != '0' {
			if _, err := tokens.ReadToken(); err != nil {
				break
			}
			continue
		}
		raw, err := tokens.ReadValue()
		if err != nil {
			break
		}
		if whole, fraction, exponent, _ := cutNumber(raw); tooLong(whole, fraction, exponent) {
			end := int(tokens.InputOffset())
			short, copied = appendShort(append(short, text[copied:end-len(raw)]...), whole, fraction, exponent), end
		}
	}
	return append(short, text[copied:]...)
}

func appendShort(out, whole, fraction []byte, exponent int) []byte {
	const farthest, longest, beyondAnyText = 400, 800, 1 << 30
	whole, negative := bytes.CutPrefix(whole, []byte{'-'})
	digits := bytes.TrimLeft(slices.Concat(whole, fraction), "0")
	point := len(digits) - len(fraction) + min(max(exponent, -beyondAnyText), beyondAnyText) // The number is 0.digits times ten to this.
	if digits = bytes.TrimRight(digits, "0"); len(digits) == 0 {
		return append(out, '0')
	}
	if point >= len(digits) {
		digits = digits[:min(len(digits), farthest)]
	} else if len(digits) > longest {
		digits = append(digits[:longest], '1')
	}
	if negative {
		out = append(out, '-')
	}
	return fmt.Appendf(out, "0.%se%d", digits, min(max(point, -farthest), farthest))
}
