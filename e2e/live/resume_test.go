package live

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestViewsResumeThroughCrashesAndASplit(t *testing.T) {
	Parallel(t)
	h := StartHost(t, probe)
	a := newAudience(t, h)
	a.keepsUp()
	h.Crash(t)
	a.keepsUp()
	h.Split(t, 1)
	a.keepsUp()
	h.Crash(t)
	a.keepsUp()
	h.Terminate(t)
	h.Start(t)
	a.keepsUp()
}

func TestViewsResumeThroughFailovers(t *testing.T) {
	Parallel(t)
	hosts := NewCluster(t).Start(t, probe)
	a := newAudience(t, hosts...)
	a.keepsUp()
	killed := hosts.Owner(hosts[0].Partitions(t, 3)[0])
	killed.Kill(t)
	a.keepsUp()
	killed.Start(t)
	hosts[0].Split(t, 3)
	a.keepsUp()
	hosts.Owner(hosts[0].Partitions(t, 4)[0]).Terminate(t)
	a.keepsUp()
}
