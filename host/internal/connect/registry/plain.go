package registry

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
)

// Both formats convert to and from the values that encoding/json has for an any, with whole numbers.

const (
	// maxDepth bounds the nesting of records, and of Protobuf's schemas.
	maxDepth = 100
	// maxDigits bounds a decimal and its scale, which cost more than linear time.
	maxDigits = 1000
)

var (
	errTooLarge = misfit("it is larger than the %d bytes that a command may have", catalog.MaxBody)
	errTooDeep  = fmt.Errorf("it is nested more than %d deep", maxDepth)
	errUnknown  = errors.New("the schema has no such field")
	errMissing  = errors.New("it is missing, and has no default")
)

func parseJSON(text []byte) (value any, _ error) {
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	err := d.Decode(&value)
	return value, err
}

func printJSON(value any) ([]byte, error) {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	if err := e.Encode(value); err != nil {
		return nil, Misfit{err}
	}
	if text.Truncate(text.Len() - 1); text.Len() > catalog.MaxBody { // Less its newline.
		return nil, errTooLarge
	}
	return text.Bytes(), nil
}

// budget stops a few bytes from becoming any amount of JSON. It counts less than is printed.
type budget int

func (b *budget) spend(size int) error {
	if *b += budget(size); *b > catalog.MaxBody {
		return errTooLarge
	}
	return nil
}

// fieldError is an error somewhere inside a value.
type fieldError struct {
	path []string // Innermost first.
	err  error
}

func (e *fieldError) Error() string {
	path := slices.Clone(e.path)
	slices.Reverse(path)
	return fmt.Sprintf("field %.300q: %v", strings.Join(path, "."), e.err)
}

// within adds a field's name or an item's index to an error.
func within(step any, err error) error {
	inner, ok := errors.AsType[*fieldError](err)
	if !ok {
		inner = &fieldError{err: err}
	}
	inner.path = append(inner.path, fmt.Sprint(step))
	return inner
}

func want(what string) error { return errors.New("it must be " + what) }

// as is a value that JSON has as it is.
func as[T any](value any, what string) (T, error) {
	v, ok := value.(T)
	if !ok {
		return v, want(what)
	}
	return v, nil
}

// toScaled is a number times 10^scale, if that is whole.
func toScaled(text string, scale int) (*big.Int, bool) {
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if len(text) > maxDigits || len(exponent) > len("-999") || scale > maxDigits || !json.Valid([]byte(text)) {
		return nil, false
	}
	r, ok := new(big.Rat).SetString(text)
	if !ok || !r.Mul(r, new(big.Rat).SetInt(power(scale))).IsInt() {
		return nil, false
	}
	return r.Num(), true
}

func power(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// digits is a number's text, or else no number. A decimal may be in a string, to keep it from becoming a float.
func digits(value any, quoted bool) string {
	if text, ok := value.(string); ok && quoted {
		return text
	}
	number, _ := value.(json.Number)
	return string(number)
}

// wholeText spells 1e3 and 1000.0 as 1000.
func wholeText(value any) string {
	text := digits(value, false)
	if strings.ContainsAny(text, ".eE") {
		if n, ok := toScaled(text, 0); ok {
			return n.String()
		}
	}
	return text
}

func toInt(value any, bits int) (int64, error) {
	n, err := strconv.ParseInt(wholeText(value), 10, bits)
	if err != nil {
		return 0, want(fmt.Sprintf("an integer of %d bits", bits))
	}
	return n, nil
}

func toUint(value any, bits int) (uint64, error) {
	n, err := strconv.ParseUint(wholeText(value), 10, bits)
	if err != nil {
		return 0, want(fmt.Sprintf("an unsigned integer of %d bits", bits))
	}
	return n, nil
}

func toFloat(value any, bits int) (float64, error) {
	f, err := strconv.ParseFloat(digits(value, value == "NaN" || value == "Infinity" || value == "-Infinity"), bits)
	if err != nil {
		return 0, want(fmt.Sprintf("a number that a float of %d bits can hold", bits))
	}
	return f, nil
}

// fromFloat names the values that JSON has no number for.
func fromFloat[F float32 | float64](f F) any {
	switch {
	case math.IsNaN(float64(f)):
		return "NaN"
	case math.IsInf(float64(f), 1):
		return "Infinity"
	case math.IsInf(float64(f), -1):
		return "-Infinity"
	}
	return f
}

func toBytes(value any) ([]byte, error) {
	text, ok := value.(string)
	b, err := base64.StdEncoding.DecodeString(text)
	if !ok || err != nil {
		return nil, want("a string of base64")
	}
	return b, nil
}

// fromDecimal reads an unscaled value in big-endian two's complement.
func fromDecimal(unscaled []byte, scale int) (any, error) {
	if len(unscaled) > maxDigits/2 || scale > maxDigits || scale < -maxDigits {
		return nil, fmt.Errorf("a decimal has more than %d digits", maxDigits)
	}
	n := new(big.Int).SetBytes(unscaled)
	if len(unscaled) > 0 && unscaled[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
	}
	n.Mul(n, power(max(-scale, 0)))
	return json.Number(new(big.Rat).SetFrac(n, power(max(scale, 0))).FloatString(max(scale, 0))), nil
}

// twosComplement is the shortest, as Java writes it.
func twosComplement(n *big.Int) []byte {
	if n.Sign() >= 0 {
		return n.FillBytes(make([]byte, n.BitLen()/8+1))
	}
	b := twosComplement(new(big.Int).Not(n))
	for i := range b {
		b[i] = ^b[i]
	}
	return b
}
