// Command chat serves the chat's page, and nothing else: the browser talks to the host itself.
package main

import (
	"embed"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
)

//go:embed page
var files embed.FS

func main() {
	listen := flag.String("listen", "127.0.0.1:8081", "where to serve the page")
	host := flag.String("host", "127.0.0.1:8080", "where wasmactord dev listens")
	flag.Parse()
	log.SetFlags(0)
	log.Fatal(serve(*listen, *host))
}

func serve(listen, host string) error {
	if _, port, err := net.SplitHostPort(host); err != nil || port == "" || port[0] == '/' {
		return fmt.Errorf("-host %q is not an address and port, such as 127.0.0.1:8080", host)
	}
	page, err := fs.Sub(files, "page")
	if err != nil {
		return err
	}
	ln, err := net.Listen("tcp", listen)
	if err != nil {
		return fmt.Errorf("%w; choose a free address with -listen", err)
	}
	http.HandleFunc("GET /host.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, "export const host = %q;\n", host)
	})
	http.Handle("GET /", http.FileServerFS(page))
	fmt.Printf("open http://%s\n", ln.Addr())
	return http.Serve(ln, nil)
}
