package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"golang.org/x/sync/errgroup"

	"github.com/wasmactor/wasmactor/host"
	"github.com/wasmactor/wasmactor/internal/machine"
)

// ports are opened before the host, so that an address that is taken is reported at once.
type ports struct {
	http, nats net.Listener
	secure     bool
}

// certificate returns nil if there is to be no TLS.
func (f *hosting) certificate(log *slog.Logger) (*host.Certificate, error) {
	switch {
	case f.TLSCert == "" && f.TLSKey == "":
		return nil, nil
	case f.TLSKey == "":
		return nil, errors.New("--tls-cert needs --tls-key, the file of its private key; if one file holds both, name it twice")
	case f.TLSCert == "":
		return nil, errors.New("--tls-key needs --tls-cert, the file of its certificate; if one file holds both, name it twice")
	}
	return host.LoadCertificate(f.TLSCert, f.TLSKey, log)
}

func (f *hosting) listen(log *slog.Logger) (ports, error) {
	certificate, err := f.certificate(log)
	if err != nil {
		return ports{}, err
	}
	p, err := f.bind()
	if err != nil {
		return p, err
	}
	if certificate == nil {
		p.warnIfExposed(log)
		return p, nil
	}
	if p.secure, p.http = true, certificate.Secure(p.http); p.nats != nil {
		p.nats = certificate.Secure(p.nats)
	}
	return p, nil
}

func (p ports) warnIfExposed(log *slog.Logger) {
	for _, ln := range []net.Listener{p.http, p.nats} {
		if ln != nil && !isLoopback(ln.Addr().String()) {
			log.Warn("listening beyond loopback without TLS, so tokens and data cross the network in the clear; "+
				"give --tls-cert and --tls-key, unless a proxy in front has TLS", "address", ln.Addr().String())
		}
	}
}

func (f *hosting) bind() (p ports, err error) {
	if f.Listen == "" { // would mean every interface
		return p, errors.New("--listen is empty; give an address such as 127.0.0.1:8080")
	}
	if p.http, err = net.Listen("tcp", f.Listen); err != nil {
		return p, fmt.Errorf("%w; choose a free address with --listen, such as 127.0.0.1:8081", err)
	}
	if f.NATSListen == "" {
		return p, nil
	}
	if p.nats, err = net.Listen("tcp", f.NATSListen); err != nil {
		p.close()
		return p, fmt.Errorf("%w; choose a free address with --nats-listen, such as 127.0.0.1:4223", err)
	}
	return p, nil
}

func (p ports) close() {
	if _ = p.http.Close(); p.nats != nil {
		_ = p.nats.Close()
	}
}

// announce prints the lines that scripts read the addresses from, HTTP's last.
func (p ports) announce() string {
	web, nats := "http://", "nats://"
	if p.secure {
		web, nats = "https://", "tls://"
	}
	if p.nats != nil {
		fmt.Println("NATS clients connect to " + nats + p.nats.Addr().String())
	}
	url := web + p.http.Addr().String()
	fmt.Println("listening on", url)
	return url
}

// serve answers on every port until ctx ends or one fails.
func (p ports) serve(ctx context.Context, h *host.Host, access host.Access) error {
	serving, ctx := errgroup.WithContext(ctx)
	serving.Go(func() error { return h.Serve(ctx, p.http, access) })
	if p.nats != nil {
		serving.Go(func() error { return h.ServeNATS(ctx, p.nats, access) })
	}
	return serving.Wait()
}

func isLoopback(listen string) bool {
	name, _, err := net.SplitHostPort(listen)
	return err == nil && machine.IsLoopback(name)
}
