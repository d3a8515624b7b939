package journal

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Cluster says how a host reaches the others.
type Cluster struct {
	Listen    string   // HOST:PORT for the other hosts to connect to.
	Advertise string   // HOST:PORT by which they reach it, if that is not Listen.
	Peers     []string // Their addresses. This host's own, blanks and repeats are ignored.
	Secret    string
	// With all three files, hosts speak TLS and verify each other.
	CertFile, KeyFile, CAFile string
}

// Check finds the mistakes that need no network to find.
func (c *Cluster) Check() error {
	if strings.TrimSpace(c.Secret) == "" {
		return errors.New("a cluster needs a secret; set WASMACTOR_CLUSTER_SECRET to the same long random text on every host")
	}
	if _, _, err := splitAddress("--cluster-listen", c.Listen); err != nil {
		return err
	}
	if c.Advertise != "" {
		if err := checkReachable("the advertised address", c.Advertise); err != nil {
			return err
		}
	}
	peers := c.peers()
	for _, peer := range peers {
		if err := checkReachable("--peers", peer); err != nil {
			return err
		}
	}
	if len(peers) == 0 {
		return errors.New("--peers names no other host; list the cluster addresses of the others, such as 10.0.0.2:6222,10.0.0.3:6222")
	}
	_, err := c.tls()
	return err
}

func splitAddress(flag, address string) (host string, port int, err error) {
	host, number, err := net.SplitHostPort(address)
	if err == nil {
		port, err = strconv.Atoi(number)
	}
	if err != nil || port < 1 || port > 65535 || strings.ContainsAny(host, " /@?#") {
		return "", 0, fmt.Errorf("%s: %q is not an address; give HOST:PORT, such as 10.0.0.1:6222", flag, address)
	}
	return host, port, nil
}

func checkReachable(flag, address string) error {
	host, _, err := splitAddress(flag, address)
	if err == nil && wildcard(host) {
		return fmt.Errorf("%s: %q names no machine; give an address by which other hosts reach it, such as 10.0.0.1:6222", flag, address)
	}
	return err
}

func wildcard(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }

// peers leaves out this host where its address is spelt the same. Admission finds the other spellings.
func (c *Cluster) peers() (peers []string) {
	for _, peer := range c.Peers {
		peer = strings.TrimSpace(peer)
		if peer != "" && peer != c.Listen && peer != c.Advertise && !slices.Contains(peers, peer) {
			peers = append(peers, peer)
		}
	}
	return peers
}

// tls returns nil if there is to be none.
func (c *Cluster) tls() (*tls.Config, error) {
	if c.CertFile == "" && c.KeyFile == "" && c.CAFile == "" {
		return nil, nil
	}
	if c.CertFile == "" || c.KeyFile == "" || c.CAFile == "" {
		return nil, errors.New("TLS between hosts needs a certificate, its key and the authority's certificate; give all three files or none")
	}
	own, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s with the key %s: %w; give a matching pair of PEM files", c.CertFile, c.KeyFile, err)
	}
	text, err := os.ReadFile(c.CAFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cluster's certificate authority: %w", err)
	}
	trusted := x509.NewCertPool()
	if !trusted.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate; give the PEM file of the authority that signed the hosts' certificates", c.CAFile)
	}
	return &tls.Config{
		Certificates: []tls.Certificate{own}, RootCAs: trusted, ClientCAs: trusted,
		ClientAuth: tls.RequireAndVerifyClientCert, MinVersion: tls.VersionTLS13,
	}, nil
}
