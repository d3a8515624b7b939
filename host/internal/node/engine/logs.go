package engine

import "github.com/wasmactor/wasmactor/host/internal/observe/actorlog"

// Logs has what this host's log has lately said about actors.
func (s *Session) Logs() *actorlog.Book { return actorlog.Of(s.engine.Logger) }
