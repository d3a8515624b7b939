// Package console holds the files of the web console. They are served as they are written, with no build step.
package console

import (
	"embed"
	"path"
)

//go:embed assets
var assets embed.FS

// Page is the file that loads the others.
const Page = "index.html"

// Policy lets the page load and call nothing but its own host, and turn no text into markup or code.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// mediaTypes are not the system's, which on Windows may call a script plain text.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// File returns one by its slash-separated name.
func File(name string) (content []byte, mediaType string, found bool) {
	content, err := assets.ReadFile("assets/" + name)
	return content, mediaTypes[path.Ext(name)], err == nil
}
