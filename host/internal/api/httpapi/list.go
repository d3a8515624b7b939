package httpapi

import (
	"encoding/base64"
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/rules/view"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

// list answers with the page that starts at the request's cursor.
// Cursors are encoded so that any of them can be pasted into a URL.
func list[T any](c *call, fetch func(service.Paging) (view.Page[T], *problem.Problem)) *problem.Problem {
	limit, p := c.limit("limit")
	if p != nil {
		return p
	}
	cursor, _ := c.parameter("cursor")
	from, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return service.BadCursor()
	}
	page, p := fetch(service.Paging{Cursor: string(from), Limit: limit})
	if page.Next != nil {
		*page.Next = base64.RawURLEncoding.EncodeToString([]byte(*page.Next))
	}
	return c.show(page, p)
}

// listNamed pages through one of the catalog's maps in order of name.
func listNamed[V, T any](c *call, of func(*catalog.Catalog) map[string]V, show func(string, V) T) *problem.Problem {
	return list(c, func(paging service.Paging) (page view.Page[T], _ *problem.Problem) {
		current, p := c.service.CurrentCatalog(c.requests)
		if p != nil {
			return page, p
		}
		named := of(current)
		names := pageOfNames(named, paging)
		for _, name := range names.Items {
			page.Items = append(page.Items, show(name, named[name]))
		}
		page.Next = names.Next
		return page, nil
	})
}

func pageOfNames[V any](named map[string]V, paging service.Paging) (page view.Page[string]) {
	page.Items = slices.DeleteFunc(slices.Sorted(maps.Keys(named)), func(name string) bool { return name < paging.Cursor })
	if len(page.Items) > paging.Limit {
		page.Items, page.Next = page.Items[:paging.Limit], &page.Items[paging.Limit]
	}
	return page
}
