package journal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/wasmactor/wasmactor/store/record"
)

const moduleBucket = "modules"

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
	_, err := s.modules.PutBytes(ctx, hash, wasm)
	return err
}

// Module returns a module that was stored.
func (s *Server) Module(ctx context.Context, hash string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	wasm, err := s.modules.GetBytes(ctx, hash)
	if err != nil {
		return nil, fmt.Errorf("%w: module %s: %w", record.ErrDamaged, hash, err)
	}
	if ModuleHash(wasm) != hash {
		return nil, fmt.Errorf("%w: module %s has other bytes than were stored", record.ErrDamaged, hash)
	}
	return wasm, nil
}
