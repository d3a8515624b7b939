package abi

// Status says how an operation ended.
type Status uint8

// The statuses. Only StatusOK changes anything.
const (
	StatusOK       Status = iota + 1 // Data, and for OpDecide, Effects.
	StatusRejected                   // The behaviour said no: Code, Detail.
	StatusInvalid                    // The name is unknown or the data does not decode: Detail.
	StatusPanicked                   // The handler failed but the instance is sound: Detail.
	StatusStashed                    // Offer the command again after the next event, within Expiry.
)

// Result answers one [Op].
type Result struct {
	Status       Status
	Data         []byte
	Effects      []Effect
	Code, Detail string
	Expiry       int64 // Milliseconds.
}

// AppendResult appends res's frame to b.
func AppendResult(b []byte, res *Result) []byte {
	b, start := beginFrame(b, uint8(res.Status))
	switch res.Status {
	case StatusOK:
		b = appendU32(appendBytes(b, res.Data), uint32(len(res.Effects)))
		for i := range res.Effects {
			b = appendEffect(b, &res.Effects[i])
		}
	case StatusRejected:
		b = appendBytes(appendBytes(b, res.Code), res.Detail)
	case StatusInvalid, StatusPanicked:
		b = appendBytes(b, res.Detail)
	case StatusStashed:
		b = appendI64(b, res.Expiry)
	}
	return endFrame(b, start)
}

// ReadResult decodes one frame. Byte slices in the result share b's memory.
// It returns a [*TooManyEffectsError] before decoding more than [MaxEffects].
func ReadResult(b []byte) (Result, error) {
	r := reader{rest: b}
	kind, f := r.frame()
	res := Result{Status: Status(kind)}
	switch res.Status {
	case StatusOK:
		res.Data = f.bytes()
		count := f.u32()
		if count > MaxEffects {
			return Result{}, &TooManyEffectsError{Count: count}
		}
		if count > 0 {
			res.Effects = make([]Effect, count)
		}
		for i := range res.Effects {
			if err := readEffect(&f, &res.Effects[i]); err != nil {
				return Result{}, err
			}
		}
	case StatusRejected:
		res.Code, res.Detail = f.text(), f.text()
	case StatusInvalid, StatusPanicked:
		res.Detail = f.text()
	case StatusStashed:
		res.Expiry = f.i64()
	default:
		return Result{}, ErrMalformed
	}
	return res, f.err()
}
