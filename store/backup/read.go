package backup

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/wasmactor/wasmactor/store/record"
)

// visitor is given what a backup holds, once that is checked. The bytes last only for the call.
type visitor struct {
	record func(s *Stream, data []byte, checkpoint bool) error
	module func(hash string, wasm []byte) error
}

var ignore = visitor{
	record: func(*Stream, []byte, bool) error { return nil },
	module: func(string, []byte) error { return nil },
}

// Check reads one backup to its end, whether full or an increment, and returns its manifest if it is whole.
func Check(ctx context.Context, r io.Reader) (*Manifest, error) {
	f := newFrames(r)
	m, err := f.manifest()
	if err == nil {
		err = f.body(ctx, m, ignore)
	}
	return m, err
}

func (f *frames) body(ctx context.Context, m *Manifest, v visitor) error {
	for i := range m.Streams {
		if err := f.stream(ctx, &m.Streams[i], v); err != nil {
			return err
		}
	}
	for _, hash := range m.Modules {
		wasm, err := f.next(kindModule)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		if sum := sha256.Sum256(wasm); hex.EncodeToString(sum[:]) != hash {
			return fmt.Errorf("%w: the module %s has other bytes", ErrDamaged, hash)
		}
		if err := v.module(hash, wasm); err != nil {
			return err
		}
	}
	return f.end()
}

func (f *frames) stream(ctx context.Context, s *Stream, v visitor) error {
	chain := s.After.Reader()
	for chain.Mark.Seq < s.End.Seq {
		payload, err := f.next(kindRecords)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		for b := Batch(payload); len(b) > 0; {
			data, checkpoint, rest := b.Cut()
			if _, err := chain.Next(chain.Mark.Seq+1, data); errors.Is(err, record.ErrNewer) {
				return ErrNewer
			} else if err != nil {
				return fmt.Errorf("%w: in its %s, %w", ErrDamaged, s.Name, err)
			}
			if err := v.record(s, data, checkpoint); err != nil {
				return err
			}
			b = rest
		}
	}
	if Mark(chain.Mark) != s.End || chain.Midway() {
		return fmt.Errorf("%w: its %s does not end where its manifest says", ErrDamaged, s.Name)
	}
	return nil
}
