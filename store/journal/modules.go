package journal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/store/record"
)

const (
	moduleBucket = "modules"
	moduleStream = "OBJ_" + moduleBucket
)

// ModuleHash is the name under which a module is stored.
func ModuleHash(wasm []byte) string {
	sum := sha256.Sum256(wasm)
	return hex.EncodeToString(sum[:])
}

// PutModule stores a module durably.
func (s *Server) PutModule(ctx context.Context, wasm []byte) error {
	hash := ModuleHash(wasm)
	if _, err := s.Module(ctx, hash); err == nil {
		return nil // A second Put would delete the chunks under any reader.
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(s.writable, cancel)()
	_, err := s.modules.PutBytes(ctx, hash, wasm)
	return cmp.Or(context.Cause(s.writable), err)
}

// Module returns a module that was stored.
func (s *Server) Module(ctx context.Context, hash string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	wasm, err := s.readChunks(ctx, hash)
	if err != nil {
		return nil, unreadable("module "+hash, err)
	}
	if ModuleHash(wasm) != hash {
		return nil, fmt.Errorf("%w: module %s has other bytes than were stored", record.ErrDamaged, hash)
	}
	return wasm, nil
}

// readChunks asks for each chunk in turn. The object store's own Get uses a
// consumer, which skips a damaged chunk and then waits for it until ctx ends.
func (s *Server) readChunks(ctx context.Context, name string) ([]byte, error) {
	info, err := s.modules.GetInfo(ctx, name)
	if err != nil {
		return nil, err
	}
	stream, err := s.js.Stream(ctx, moduleStream)
	if err != nil {
		return nil, err
	}
	ofObject := jetstream.WithGetMsgSubject("$O." + moduleBucket + ".C." + info.NUID)
	whole, seq := make([]byte, 0, info.Size), uint64(1)
	for n := range info.Chunks {
		chunk, err := stream.GetMsg(ctx, seq, ofObject)
		if err != nil {
			return nil, fmt.Errorf("chunk %d of %d: %w", n+1, info.Chunks, err)
		}
		whole, seq = append(whole, chunk.Data...), chunk.Sequence+1
	}
	return whole, nil
}
