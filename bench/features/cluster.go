package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/wasmactor/wasmactor/host/client"
)

// cluster is three hosts on loopback.
type cluster []*server

// onCluster starts a new cluster for use, and then removes it and its data.
func onCluster(use func(cluster), flags ...string) func(built string) {
	return func(built string) {
		var c cluster
		peers := []string{"127.0.0.1:6222", "127.0.0.1:6223", "127.0.0.1:6224"}
		for i, name := range []string{"a", "b", "c"} {
			s := &server{
				built: built, data: filepath.Join(built, name), name: name, listen: fmt.Sprint("127.0.0.1:", 8081+i),
				flags: append([]string{"--name", name, "--cluster-listen", peers[i], "--peers", strings.Join(peers, ",")}, flags...),
			}
			defer os.RemoveAll(s.data)
			defer s.stop(syscall.SIGKILL)
			s.start()
			c = append(c, s)
		}
		c.settle()
		c[0].deploy("order", "counter", "probe")
		use(c)
	}
}

// other returns a host that is not s.
func (c cluster) other(s *server) *server { return c[(slices.Index(c, s)+1)%len(c)] }

// awaitView polls a host until its view of the cluster is as wanted, and returns that view.
func (s *server) awaitView(what string, wanted func(client.Cluster) bool) (view client.Cluster) {
	await(what, func() bool {
		time.Sleep(20 * time.Millisecond) // Looking is work for the hosts too.
		status, body, err := s.send(request{method: "GET", path: "/v1/cluster"}, time.Second)
		if err != nil || status != 200 {
			return false
		}
		view = client.Cluster{}
		check(json.Unmarshal(body, &view))
		return wanted(view)
	})
	return view
}

// view returns the cluster at a moment when every partition has an owner.
func (s *server) view() client.Cluster {
	return s.awaitView("every partition to have an owner", serving)
}

func serving(view client.Cluster) bool { return len(view.Partitions) > 0 && view.Owned("") == 0 }

// awaitReplacing returns once other hosts own all that gone did.
func (c cluster) awaitReplacing(gone *server) {
	c.other(gone).awaitView("the partitions of "+gone.name+" to move", func(view client.Cluster) bool {
		return serving(view) && view.Owned(gone.name) == 0
	})
}

func (s *server) awaitReady() {
	await(s.name+" to be ready", func() bool {
		_, err := s.do("GET", "/readyz", "")
		return err == nil
	})
}

// settledLag is how many records a healthy standby may be behind under load.
const settledLag = 100

// settle returns once every host is ready, owns something and keeps up with everything.
func (c cluster) settle() {
	for _, s := range c {
		s.awaitReady()
		s.awaitView("the cluster to settle", func(view client.Cluster) bool {
			return serving(view) &&
				!slices.ContainsFunc(c, func(s *server) bool { return view.Owned(s.name) == 0 || !s.within(settledLag, view) })
		})
	}
}

// within reports whether the host is up, with a copy of every partition that is at most lag behind.
func (s *server) within(lag uint64, view client.Cluster) bool {
	for _, p := range view.Partitions {
		if !slices.ContainsFunc(p.Replicas, func(r client.Replica) bool { return r.Host == s.name && r.Lag <= lag }) {
			return false
		}
	}
	return s.up(view)
}

func (s *server) up(view client.Cluster) bool {
	return slices.ContainsFunc(view.Hosts, func(h client.Host) bool { return h.Name == s.name && h.Up })
}

func (s *server) drain()  { s.must("POST", "/v1/cluster/hosts/"+s.name+"/drain", "") }
func (s *server) resume() { s.must("DELETE", "/v1/cluster/hosts/"+s.name+"/drain", "") }

// sum adds a figure over the partitions.
func sum[N int64 | uint64](view client.Cluster, figure func(client.Partition) N) (total float64) {
	for _, p := range view.Partitions {
		total += float64(figure(p))
	}
	return total
}

func actorsIn(p client.Partition) int64   { return p.Actors }
func journalOf(p client.Partition) uint64 { return p.JournalBytes }
