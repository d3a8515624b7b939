//go:build !linux

package journal

// uncache does nothing here: no portable call drops a file's cached pages.
func uncache(string) {}
