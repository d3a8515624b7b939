package httpapi

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"

	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/problem"
)

// list answers with the page that fill gathers, starting from the request's cursor.
// Cursors are encoded so that any of them can be pasted into a URL.
func list[T any](c *call, fill func(from string, page *partition.Pager[T]) *problem.Problem) *problem.Problem {
	limit, p := c.limit()
	if p != nil {
		return p
	}
	cursor, _ := c.parameter("cursor")
	from, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return badCursor()
	}
	page := &partition.Pager[T]{Limit: limit}
	if p := fill(string(from), page); p != nil {
		return p
	}
	if page.Next != nil {
		*page.Next = base64.RawURLEncoding.EncodeToString([]byte(*page.Next))
	}
	return c.json(problem.OK, page.Page)
}

func badCursor() *problem.Problem {
	return badParameter(`the cursor is not from this list; pass the "next" of its previous page, or none`)
}

func numericCursor(from string) (int64, *problem.Problem) {
	n, err := strconv.ParseInt(from, 10, 64)
	if from != "" && (err != nil || n < 0) {
		return 0, badCursor()
	}
	return n, nil
}

// listNamed pages through a map in order of name.
func listNamed[V, T any](c *call, of func(*partition.Partition) map[string]V, show func(string, V) T) *problem.Problem {
	return list(c, func(from string, page *partition.Pager[T]) *problem.Problem {
		return c.engine.Do(c.requests, func(p *partition.Partition) *problem.Problem {
			named := of(p)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				if name < from {
					continue
				}
				if len(page.Items) == page.Limit {
					page.Next = &name
					break
				}
				page.Items = append(page.Items, show(name, named[name]))
			}
			return nil
		})
	})
}
