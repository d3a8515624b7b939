package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
)

// Source is a backup that can be read more than once.
type Source struct {
	Name string // For messages.
	Open func(context.Context) (io.ReadCloser, error)
}

// File is the backup at a path.
func File(path string) Source {
	return Source{path, func(context.Context) (io.ReadCloser, error) { return os.Open(path) }}
}

// read gives use the manifest, and the frames that follow it.
func (s Source) read(ctx context.Context, use func(*Manifest, *frames) error) error {
	in, err := s.Open(ctx)
	if err != nil {
		return err
	}
	defer in.Close()
	f := newFrames(in)
	m, err := f.manifest()
	if err == nil {
		err = use(m, f)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

// Manifest reads only the head.
func (s Source) Manifest(ctx context.Context) (head *Manifest, _ error) {
	err := s.read(ctx, func(m *Manifest, _ *frames) error {
		head = m
		return nil
	})
	return head, err
}

// Chain is a full backup and its increments, all of which have been read and found whole.
type Chain struct {
	sources   []Source
	manifests []*Manifest
}

// Open reads every byte of a full backup and of its increments.
func Open(ctx context.Context, sources ...Source) (*Chain, error) {
	if len(sources) == 0 {
		return nil, fmt.Errorf("there is no backup; %w", ErrChain)
	}
	c := &Chain{sources: sources}
	var last *Manifest
	for _, s := range sources {
		if err := s.read(ctx, func(m *Manifest, f *frames) error {
			if err := m.follows(last); err != nil {
				return err
			}
			c.manifests, last = append(c.manifests, m), m
			return f.body(ctx, m, ignore)
		}); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Verify is [Open] for a caller that only wants the last manifest.
func Verify(ctx context.Context, sources ...Source) (*Manifest, error) {
	c, err := Open(ctx, sources...)
	if err != nil {
		return nil, err
	}
	return c.Last(), nil
}

// Last describes what the chain restores.
func (c *Chain) Last() *Manifest { return c.manifests[len(c.manifests)-1] }

// Target takes what a chain adds up to. The bytes last only for the call.
type Target interface {
	// Start comes before a stream's records, the first of which follows the one with that sequence.
	Start(ctx context.Context, stream string, after uint64) error
	Record(stream string, data []byte, checkpoint bool) error
	PutModule(ctx context.Context, wasm []byte) error
}

// CopyTo reads the chain again, and passes over what a later increment has replaced.
func (c *Chain) CopyTo(ctx context.Context, to Target) error {
	starts := map[string]int{} // The first backup whose part of a stream is needed.
	for _, s := range c.Last().Streams {
		for i, m := range slices.Backward(c.manifests) {
			if part := m.Stream(s.Name); !part.Continues {
				if err := to.Start(ctx, s.Name, part.After.Seq); err != nil {
					return err
				}
				starts[s.Name] = i
				break
			}
		}
	}
	for i, source := range c.sources {
		if err := source.read(ctx, func(m *Manifest, f *frames) error {
			if !reflect.DeepEqual(m, c.manifests[i]) {
				return errors.New("it was replaced while it was being restored")
			}
			return f.body(ctx, m, visitor{
				record: func(s *Stream, data []byte, checkpoint bool) error {
					if start, needed := starts[s.Name]; !needed || i < start {
						return nil
					}
					return to.Record(s.Name, data, checkpoint)
				},
				module: func(hash string, wasm []byte) error {
					if !c.Last().HasModule(hash) {
						return nil
					}
					return to.PutModule(ctx, wasm)
				},
			})
		}); errors.Is(err, ErrDamaged) {
			return fmt.Errorf("%w; it was whole when first read, so it has changed, or is a pipe and not a file", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
