package main

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// scripted returns a shell whose host accepts one change, and shows each view in
// turn, the last for ever. A view that is a problem document is a 503.
func scripted(t *testing.T, change string, views ...string) *shell {
	var shown atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Method + " " + r.RequestURI {
		case change:
			w.WriteHeader(http.StatusAccepted)
		case "GET /v1/cluster":
			view := views[min(int(shown.Add(1)), len(views))-1]
			if strings.HasPrefix(view, `{"code"`) {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			fmt.Fprint(w, view)
		default:
			http.Error(w, `{"code":"not_found","detail":"no such thing"}`, http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return newShell(t).with("WASMACTOR_SERVER=" + server.URL)
}

func TestClusterShowsHostsAndPartitions(t *testing.T) {
	t.Parallel()
	sh := scripted(t, "", `{
		"hosts":[{"name":"a","up":true},{"name":"b","up":true,"draining":true,"note":"its clock is 3s ahead"},{"name":"c","removing":true}],
		"partitions":[
			{"id":1,"owner":"a","actors":12,"lag":7,"share":0.75,"journal_bytes":2097152,"splitting":true,
			 "replicas":[{"host":"a","up":true},{"host":"b","up":true,"lag":7},{"host":"c"}]},
			{"id":2,"owner":"","epoch":9007199254740993,"share":0.25}]}`)
	sh.prints(`HOST  STATE          OWNS  COPIES  NOTE
a     up             1     1       -
b     up,draining    0     1       its clock is 3s ahead
c     down,removing  0     1       -

PARTITION  STATE      OWNER  SHARE  ACTORS  JOURNAL  LAG  STANDBYS
1          splitting  a      75.0%  12      2.0 MiB  7    b (7 behind), c (down)
2          unowned    -      25.0%  0       0 B      0    -`, "cluster")
	sh.prints(`"epoch":9007199254740993`, "cluster", "--json")
}

func TestClusterChangesWaitUntilTheyAreDone(t *testing.T) {
	t.Parallel()
	const (
		before   = `{"hosts":[{"name":"b"}],"partitions":[{"id":1,"owner":"b","replicas":[{"host":"b"}]}]}`
		election = `{"code":"no_quorum","detail":"electing"}`
		unowned  = `{"hosts":[{"name":"b"}],"partitions":[{"id":2,"owner":""}]}`
		after    = `{"partitions":[{"id":2,"owner":"a"}]}`
	)
	for _, tc := range []struct{ line, request, first, last, done string }{
		{"split 1", "POST /v1/cluster/partitions/1/split", "its halves", "to get an owner", "split partition 1"},
		{"drain b", "POST /v1/cluster/hosts/b/drain", "still owns 1", "to get an owner", "drained b"},
		{"remove b", "DELETE /v1/cluster/hosts/b", "copies of 1", "to leave", "removed b"},
	} {
		args := strings.Fields("cluster " + tc.line)
		stdout, stderr, status := scripted(t, tc.request, before, before, election, unowned, after).run(args...)
		progress := step{output: "…" + tc.first + "…electing…" + tc.last}
		if status != 0 || stdout != tc.done+"\n" || !progress.shows(stderr) || strings.Count(stderr, "\n") != 3 {
			t.Errorf("%s exited %d with %q after:\n%s", tc.line, status, stdout, stderr)
		}

		stuck := scripted(t, tc.request, before)
		stuck.prints("follow it with", append(args, "--no-wait")...)
		stuck.fails("--timeout 50ms\nThe cluster goes on", append(args, "--timeout", "50ms")...)
		scripted(t, "").fails("no such thing", args...)
	}
	scripted(t, "DELETE /v1/cluster/hosts/b/drain").prints("b may own", "cluster", "resume", "b")
}

func TestAConvertedHostFormsAClusterThatKeepsItsData(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("WASMACTOR_ADMIN_TOKEN=admin", "WASMACTOR_TOKEN=admin")
	alone := sh.start("serve", "--data", "a")
	sh.ok("endpoints", "set", "shop", "http://127.0.0.1:1/check", "--server", alone.url)
	sh.fails("in use", "cluster", "convert", "--data", "a", "--name", "a")
	alone.stop(syscall.SIGTERM)
	for range 2 {
		sh.prints("wasmactord serve --data a --name a", "cluster", "convert", "--data", "a", "--name", "a")
	}

	addresses := freeAddresses(t, 3)
	sh = sh.with(secretVariable+"=only-for-this-test-on-loopback", "WASMACTOR_PEERS="+strings.Join(addresses, ","))
	for i, name := range []string{"a", "b", "c"} {
		d := sh.start("serve", "--data", name, "--name", name, "--cluster-listen", addresses[i])
		sh = sh.with("WASMACTOR_SERVER=" + d.url)
	}
	var stdout, stderr string
	if !eventually(func() bool { stdout, stderr, _ = sh.run("endpoints"); return stdout != "" }) || !strings.Contains(stdout, "shop") {
		t.Fatalf("host c lists the endpoints as: %s", cmp.Or(stdout, stderr))
	}
	sh.prints("drained a", "cluster", "drain", "a", "--timeout", patience.String())
	sh.soonPrints("up,draining", "cluster")
	sh.ok("cluster", "resume", "a")
}

// freeAddresses stands in for port 0, since hosts must know each other's beforehand.
func freeAddresses(t *testing.T, n int) (addresses []string) {
	for range n {
		ln, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer ln.Close()
		addresses = append(addresses, ln.Addr().String())
	}
	return addresses
}
