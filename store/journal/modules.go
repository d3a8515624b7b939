package journal

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wasmactor/wasmactor/store/record"
)

// Modules are kept in the layout of a NATS object store, but not through its
// client. That one's Get needs a leader and waits for ever for a damaged chunk,
// and its Put deletes chunks that a stored module may still need.
const (
	moduleBucket  = "modules"
	moduleStream  = "OBJ_" + moduleBucket
	chunkSubjects = "$O." + moduleBucket + ".C."
	infoSubjects  = "$O." + moduleBucket + ".M."
	chunkSize     = 512 << 10
)

var errOtherBytes = errors.New("it has other bytes than were stored")

func (s *Server) modulesConfig() jetstream.StreamConfig {
	cfg := s.config(moduleStream, chunkSubjects+">", infoSubjects+">", noticeSubjects+">")
	cfg.AllowRollup = true
	return cfg
}

func infoSubject(hash string) string {
	return infoSubjects + base64.URLEncoding.EncodeToString([]byte(hash))
}

// ModuleHash is the name under which a module is stored.
func ModuleHash(wasm []byte) string {
	sum := sha256.Sum256(wasm)
	return hex.EncodeToString(sum[:])
}

// PutModule stores a module durably.
func (s *Server) PutModule(ctx context.Context, wasm []byte) error {
	hash := ModuleHash(wasm)
	// One try may need all the time there is, so each of its messages has its own limit.
	ctx, cancel := s.within(ctx, patience)
	defer cancel()
	err := s.insist(ctx, func(context.Context) error {
		if _, err := readModule(ctx, hash, s.Stream(moduleStream).find); err == nil {
			return nil
		}
		return s.writeModule(ctx, hash, wasm)
	})
	return doing("storing module "+hash, err)
}

// writeModule names its chunks afresh, so that no other try's can come between them.
func (s *Server) writeModule(ctx context.Context, hash string, wasm []byte) error {
	sum := sha256.Sum256(wasm)
	info := jetstream.ObjectInfo{
		ObjectMeta: jetstream.ObjectMeta{Name: hash}, Bucket: moduleBucket, NUID: rand.Text(),
		Size: uint64(len(wasm)), Digest: "SHA-256=" + base64.URLEncoding.EncodeToString(sum[:]),
	}
	for chunk := range slices.Chunk(wasm, chunkSize) {
		if err := s.put(ctx, &nats.Msg{Subject: chunkSubjects + info.NUID, Data: chunk}); err != nil {
			return err
		}
		info.Chunks++
	}
	text, err := json.Marshal(info)
	if err != nil {
		return err
	}
	return s.put(ctx, &nats.Msg{Subject: infoSubject(hash), Data: text, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}})
}

func (s *Server) put(ctx context.Context, m *nats.Msg) error {
	if s.cluster != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 3*askTimeout)
		defer cancel()
	}
	_, err := s.js.PublishMsg(ctx, m, jetstream.WithRetryAttempts(0))
	return err
}

// Module returns a module that was stored. In a cluster it waits for a copy that has it.
func (s *Server) Module(ctx context.Context, hash string) (wasm []byte, err error) {
	modules := s.Stream(moduleStream)
	if s.cluster == nil {
		wasm, err = readModule(ctx, hash, modules.find)
		if err != nil && !errors.Is(err, record.ErrDamaged) && s.nats.Running() {
			err = fmt.Errorf("%w: %w", record.ErrDamaged, err)
		}
		return wasm, doing("reading module "+hash, err)
	}
	// Each message is insisted on, so that one frozen host of three does not spoil every try.
	patiently := func(_ context.Context, q query) (m message, err error) {
		err = s.insist(ctx, func(ctx context.Context) (err error) {
			if m, err = modules.find(ctx, q); err != nil {
				m, err = modules.findRemote(ctx, q)
			}
			return err
		})
		return m, err
	}
	if wasm, err = readModule(ctx, hash, patiently); err != nil {
		s.cluster.hastenScrub()
	}
	return wasm, doing("reading module "+hash, err)
}

func readModule(ctx context.Context, hash string, find func(context.Context, query) (message, error)) ([]byte, error) {
	m, err := find(ctx, query{subject: infoSubject(hash)})
	if err != nil {
		return nil, err
	}
	var info jetstream.ObjectInfo
	if err := json.Unmarshal(m.data, &info); err != nil {
		return nil, err
	}
	wasm, next := make([]byte, 0, min(info.Size, maxMessage)), query{chunkSubjects + info.NUID, 1}
	for n := range info.Chunks {
		chunk, err := find(ctx, next)
		if err != nil {
			return nil, fmt.Errorf("chunk %d of %d: %w", n+1, info.Chunks, err)
		}
		wasm, next.from = append(wasm, chunk.data...), chunk.seq+1
	}
	if ModuleHash(wasm) != hash {
		return nil, errOtherBytes
	}
	return wasm, nil
}
