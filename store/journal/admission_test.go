package journal_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/store/journal"
	"github.com/wasmactor/wasmactor/store/record"
)

func wantRefusal(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if !errors.Is(err, journal.ErrRefused) || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want a refusal with %q", err, word)
		}
	}
}

func contents(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		files[path] = string(text)
		return err
	}))
	return files
}

func TestMistakesInFlags(t *testing.T) {
	for want, change := range map[string]func(*journal.Cluster){
		"WASMACTOR_CLUSTER_SECRET": func(c *journal.Cluster) { c.Secret = " " },
		"--cluster-listen":         func(c *journal.Cluster) { c.Listen = "6222" },
		`"b:port" is not`:          func(c *journal.Cluster) { c.Peers = []string{"b:port"} },
		"names no machine":         func(c *journal.Cluster) { c.Advertise = "0.0.0.0:6222" },
		"no other host":            func(c *journal.Cluster) { c.Peers = []string{"", " a:6222"} },
		"all three files":          func(c *journal.Cluster) { c.CertFile = "cert.pem" },
		"missing.pem":              func(c *journal.Cluster) { c.CertFile, c.KeyFile, c.CAFile = "missing.pem", "key.pem", "ca.pem" },
	} {
		c := journal.Cluster{Listen: "a:6222", Peers: []string{"a:6222", " b:6222 ", "", "b:6222"}, Secret: secret}
		check(t, c.Check())
		if change(&c); c.Check() == nil || !strings.Contains(c.Check().Error(), want) {
			t.Errorf("got %v, want %q", c.Check(), want)
		}
	}
}

func TestAWrongHostIsTurnedAwayAndDisturbsNobody(t *testing.T) {
	t.Parallel()
	hosts, theirs := newCluster(t), newCluster(t)
	l, _ := hosts[0].own()
	terms := hosts[0].Terms()

	stranger := newHost(t, "d", hosts[0])
	stranger.cluster.Secret = "another"
	wantRefusal(t, <-stranger.begin(), "WASMACTOR_CLUSTER_SECRET", hosts[0].cluster.Listen)
	hosts[0].says("another secret")

	wantRefusal(t, <-newHost(t, "a", hosts[0]).begin(), "duplicate name", `"a"`)
	wantRefusal(t, <-newHost(t, "c", hosts[0]).begin(), "duplicate name", `"c"`)

	squatter := newHost(t, "d", hosts[0])
	squatter.cluster.Listen = hosts[1].cluster.Listen
	wantRefusal(t, <-squatter.begin(), "--cluster-listen", squatter.cluster.Listen)

	secure := newHost(t, "d", hosts[:2]...)
	newAuthority(t).equip(secure)
	wantRefusal(t, <-secure.begin(), "does not use TLS")

	for _, h := range theirs {
		h.stop()
	}
	stray := newHost(t, "c", hosts[:2]...)
	stray.path = theirs[2].path
	before := contents(t, stray.path)
	wantRefusal(t, <-stray.begin(), "another cluster", stray.path)
	if !maps.Equal(before, contents(t, stray.path)) {
		t.Error("the other cluster's directory was changed")
	}

	appendAll(t, l, "still here")
	if members, _ := hosts[0].Members(t.Context()); len(members) != 3 || hosts[0].Terms() != terms || hosts[0].Broken().Err() != nil {
		t.Errorf("the cluster was disturbed; its members are %q", members)
	}

	// Under its own name and directory, a new address is no duplicate.
	hosts[2].crash()
	hosts[2].cluster.Listen, hosts[2].cluster.Peers = freeAddress(), hosts[2].cluster.Peers[:2]
	startAll(hosts[2])
	hosts[2].holds(record.Mark{}, "still here")
}

func TestFoundingWaitsForEveryPeerAndOutlastsAWrongOne(t *testing.T) {
	t.Parallel()
	hosts := newHosts(t, "a", "b.example", "B")
	a, b, c := hosts[0], hosts[1], hosts[2]
	_, port, _ := net.SplitHostPort(a.cluster.Listen)
	for _, h := range hosts {
		h.cluster.Peers = append(h.cluster.Peers, "", " localhost:"+port, b.cluster.Listen)
	}
	first, second := a.begin(), b.begin()
	a.says(c.cluster.Listen + " is unreachable")
	c.cluster.Secret = "another"
	wantRefusal(t, <-c.begin(), "WASMACTOR_CLUSTER_SECRET")
	c.cluster.Secret, c.name, c.path = secret, "a", t.TempDir()
	wantRefusal(t, <-c.begin(), "duplicate name")
	c.name, c.path = "B", t.TempDir()
	check(t, errors.Join(<-c.begin(), <-first, <-second))
	if placements := settled(c); len(placements) != 2 || placements[0].Stream != journal.Control || a.Founders() != 3 {
		t.Errorf("%d hosts founded %v", a.Founders(), placements)
	}
}

func TestRoutesCanNeedCertificates(t *testing.T) {
	t.Parallel()
	hosts, ours := newHosts(t, "a", "b", "c"), newAuthority(t)
	for _, h := range hosts {
		ours.equip(h)
	}
	startAll(hosts...)
	settled(hosts[0])

	d := newHost(t, "d", hosts...)
	wantRefusal(t, <-d.begin(), "uses TLS and this host does not")
	newAuthority(t).equip(d)
	wantRefusal(t, <-d.begin(), "does not trust the TLS certificate")
	d.cluster.CAFile = hosts[0].cluster.CAFile
	wantRefusal(t, <-d.begin(), "does not accept this host's TLS certificate")
	ours.equip(d)
	startAll(d)
}

type authority struct {
	cert *x509.Certificate
	key  ed25519.PrivateKey
}

func newAuthority(t *testing.T) authority {
	return authority{}.sign(t, &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign})
}

func (a authority) sign(t *testing.T, template *x509.Certificate) authority {
	public, key, err := ed25519.GenerateKey(nil)
	check(t, err)
	template.Subject.CommonName, template.NotAfter = rand.Text(), time.Now().Add(time.Hour)
	if a.cert == nil {
		a = authority{template, key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.cert, public, a.key)
	check(t, err)
	cert, err := x509.ParseCertificate(der)
	check(t, err)
	return authority{cert, key}
}

func (a authority) equip(h *host) {
	own := a.sign(h.t, &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}})
	key, err := x509.MarshalPKCS8PrivateKey(own.key)
	check(h.t, err)
	file := func(kind string, der []byte) string {
		path := filepath.Join(h.t.TempDir(), "file.pem")
		check(h.t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	h.cluster.CertFile, h.cluster.KeyFile, h.cluster.CAFile = file("CERTIFICATE", own.cert.Raw), file("PRIVATE KEY", key), file("CERTIFICATE", a.cert.Raw)
}
