package actorlog

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/wasmactor/wasmactor/abi"
)

// least is the lowest level that is kept. Below it is what a guest prints while its history is replayed.
const least = slog.LevelInfo

type handler struct {
	next slog.Handler
	book *Book
}

// Keeping returns a logger that also keeps each record with the attribute actor=TYPE/ID, whatever the level of the given one.
func Keeping(logger *slog.Logger) *slog.Logger {
	return slog.New(handler{logger.Handler(), new(Book)})
}

// Of returns what a logger has kept, which is nothing unless it came from [Keeping].
func Of(logger *slog.Logger) *Book {
	if h, ok := logger.Handler().(handler); ok {
		return h.book
	}
	return new(Book)
}

func (h handler) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= least || h.next.Enabled(ctx, level)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.next.WithAttrs(attrs), h.book}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.next.WithGroup(name), h.book} }

func (h handler) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= least {
		h.keep(r)
	}
	if !h.next.Enabled(ctx, r.Level) {
		return nil
	}
	return h.next.Handle(ctx, r)
}

func (h handler) keep(r slog.Record) {
	var actor abi.Address
	text := r.Message
	for a := range r.Attrs {
		if a.Key == "actor" {
			actor.Type, actor.ID, _ = strings.Cut(a.Value.String(), "/")
		} else {
			text += fmt.Sprintf(" %s=%s", a.Key, a.Value)
		}
	}
	if !actor.IsZero() {
		h.book.add(actor, Line{Time: r.Time, Level: r.Level, Text: strings.ToValidUTF8(text, "\uFFFD")})
	}
}
