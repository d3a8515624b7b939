package offsite

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/internal/services/s3"
)

const hourly = "/v1/backups/hourly"

func add(t *testing.T, h *Host, id string) {
	t.Helper()
	h.TypeOf(t, counter).Actor(id).Insist("add", `{"by":1}`, Key(Unique("add"))).Is(200)
}

func counts(t *testing.T, h *Host, id string, value int) {
	t.Helper()
	h.TypeOf(t, counter).Actor(id).Reaches("", ToJSON(Object{"state": Object{"value": value}}))
}

func TestAScheduleKeepsItsChainsAndARestoredCopyLeavesThemAlone(t *testing.T) {
	f := newFolder(t)
	h := StartHost(t, counter)
	f.run(h, "backup", f.address) // No schedule may prune this.
	f.run(h, "backups", "set", "hourly", ToJSON(Object{"every": "1h", "full_every": 2, "keep": 2, "s3": f.Config}))
	settled(t, h, hourly)
	var times []string
	for _, shape := range []string{"FFi", "FFiF", "FFiFi", "FFiF"} {
		add(t, h, "a")
		Mentions(t, f.run(h, "backups", "run", "hourly"), "made "+f.address)
		Equal(t, "backups", f.shape(), shape)
		times = append(times, settled(t, h, hourly).Last.Time)
	}
	Mentions(t, f.run(h, "backups"), "hourly", "idle")
	Mentions(t, f.run(h, "backups", "show", "hourly"), "next run", f.address)
	f.fails(h, "no such backup", "verify", f.address, "--until", "2020-01-01T00:00:00Z")

	copied, printed := f.restore("--until", times[2])
	Mentions(t, printed, "wasmactord backups resume hourly")
	counts(t, copied, "a", 3)
	copied.Get(t, hourly).Has(`{"status":"paused","last_success":null}`)
	f.run(copied, "backups", "resume", "hourly")
	Eventually(t, func() error { return Unless(settled(t, copied, hourly).Last.Time != "", "it has made no backup") })
	f.run(copied, "backups", "run", "hourly", "--full")
	Equal(t, "backups", f.shape(), "FFiFFF")

	f.run(h, "backups", "delete", "hourly")
	h.Get(t, hourly).FailsAs(404, "unknown_backup_schedule")
	Equal(t, "backups", f.shape(), "FFiFFF")
	f.hides(h.Output.String())
}

// controlOwner goes by the hosts' logs.
func controlOwner(hosts Cluster) (owner int) {
	latest := 0
	for i, h := range hosts {
		for _, match := range regexp.MustCompile(`partition=CONTROL epoch=(\d+)`).FindAllStringSubmatch(h.Output.String(), -1) {
			if epoch, _ := strconv.Atoi(match[1]); epoch > latest {
				owner, latest = i, epoch
			}
		}
	}
	return owner
}

func TestANewOwnerFinishesTheBackupThatAKillCutOff(t *testing.T) {
	f := newFolder(t)
	hosts := NewCluster(t).Start(t, counter)
	hosts[0].Insist(t, "PUT", hourly, ToJSON(Object{"cron": "0 0 29 2 *", "zone": "Europe/Paris", "s3": f.Config}))
	Eventually(t, func() error { return Unless(settled(t, hosts[1], hourly).Last.Time != "", "it has made no backup") })
	add(t, hosts[2], "a")
	hosts[2].Split(t, 3)

	f.stall.Store(true)
	hosts[1].Insist(t, "POST", hourly+"/run", "").Is(202).Has(`{"status":"running"}`)
	Eventually(t, func() error { return Unless(f.stalled.Load() > 0, "no upload has begun") })
	before := f.shape()
	owner := controlOwner(hosts)
	hosts[owner].Kill(t)
	f.stall.Store(false)
	left := hosts[(owner+1)%3]
	Eventually(t, func() error {
		s := settled(t, left, hourly)
		return Unless(s.Status == "idle" && strings.Contains(s.Last.Address, "_after_"), "it is %+v", s)
	})
	add(t, left, "a")
	Eventually(t, func() error {
		out, err := f.try(left, "backups", "run", "hourly")
		return Unless(err == nil, "%s", out)
	})
	// A busy machine may cause more failovers, and so more increments.
	Mentions(t, f.shape(), before+"ii")
	Equal(t, "full backups", strings.Count(f.shape(), "F"), 1)
	copied, _ := f.restore()
	counts(t, copied, "a", 2)
}

func TestAScheduleShowsWhyItFailsAndRunsByItself(t *testing.T) {
	f := newFolder(t)
	const path = "/v1/backups/often"
	put := func(change func(settings, place Object)) Response {
		place := Object{"endpoint": f.Endpoint, "bucket": f.Bucket, "prefix": f.Prefix, "access_key": f.AccessKey, "secret_key": f.SecretKey}
		settings := Object{"every": "1s", "s3": place}
		change(settings, place)
		r := shared.Do(t, "PUT", path, ToJSON(settings))
		f.hides(r.Body)
		return r
	}
	for words, change := range map[string]func(settings, place Object){
		"either":      func(s, _ Object) { s["cron"] = "* * * * *" },
		"at least 1s": func(s, _ Object) { s["every"] = "1ms" },
		"from 1 to":   func(s, _ Object) { s["keep"] = 0 },
		"secret key":  func(_, p Object) { delete(p, "secret_key") },
		"endpoint":    func(_, p Object) { p["endpoint"] = strings.Replace(f.Endpoint, "//", "//me:"+s3.SecretKey+"@", 1) },
		"prefix":      func(_, p Object) { p["prefix"] = "a/../b" },
	} {
		put(change).Fails(400, words)
	}
	shared.Do(t, "POST", path+"/run", "").FailsAs(404, "unknown_backup_schedule")

	put(func(_, p Object) { p["secret_key"] = s3.SecretKey + "!" }).Is(201)
	Mentions(t, settled(t, shared, path).Error, "check the keys")
	put(func(_, p Object) { p["bucket"] = "absent" }).Is(200)
	f.fails(shared, "no such bucket", "backups", "run", "often")

	f.stall.Store(true)
	put(func(_, _ Object) {}).Is(200)
	Eventually(t, func() error { return Unless(f.stalled.Load() > 0, "no upload has begun") })
	f.run(shared, "backups", "pause", "often")
	shared.Get(t, path).Has(`{"status":"paused"}`)
	f.stall.Store(false)
	Equal(t, "backups", f.shape(), "")
	f.run(shared, "backups", "resume", "often")
	Eventually(t, func() error { return Unless(strings.HasPrefix(f.shape(), "Fi"), "the backups are %q", f.shape()) })
	shared.Do(t, "DELETE", path, "").Is(204)
}

func TestTheCommandsTakeAnS3Address(t *testing.T) {
	f := newFolder(t)
	f.fails(shared, "there is no backup", "verify", f.address)
	f.fails(shared, "--after is for files", "backup", filepath.Join(t.TempDir(), "file"), "--incremental")
	for range 3 {
		add(t, shared, f.Prefix)
		Mentions(t, f.run(shared, "backup", f.address, "--incremental"), "wrote "+f.address)
	}
	Equal(t, "backups", f.shape(), "Fii")
	open, all := f.list()
	Mentions(t, f.run(shared, "verify", f.address), "whole: increment "+all[2].ID)
	Mentions(t, f.run(shared, "verify", open.Address(all[1].Name())), "whole: increment "+all[1].ID)

	Check(t, open.Remove(t.Context(), all[1:2]))
	f.fails(shared, "follows a backup that is missing", "restore", f.address, "--data", filepath.Join(t.TempDir(), "data"))
	f.run(shared, "backup", f.address, "--incremental")
	Mentions(t, f.run(shared, "verify", f.address), "after "+all[0].ID)
}
