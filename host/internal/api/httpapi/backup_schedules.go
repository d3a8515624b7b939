package httpapi

import (
	"cmp"

	"github.com/valyala/fasthttp"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/host/internal/service/backups"
)

var backupScheduleRoutes = []route{
	{"GET", "/v1/backups", func(c *call) *problem.Problem { return listNamed(c, backups.All, backups.Describe) }, paging, readers},
	{"GET", "/v1/backups/{name}", (*call).showBackupSchedule, "", readers},
	{"PUT", "/v1/backups/{name}", (*call).putBackupSchedule, "", admins},
	{"DELETE", "/v1/backups/{name}", onBackupSchedule(backups.Delete), "", admins},
	{"POST", "/v1/backups/{name}/pause", onBackupSchedule(backups.Pause), "", admins},
	{"POST", "/v1/backups/{name}/resume", onBackupSchedule(backups.Resume), "", admins},
	{"POST", "/v1/backups/{name}/run", (*call).runBackupSchedule, "full", admins},
}

func (c *call) showBackupSchedule() *problem.Problem {
	now, p := c.service.CurrentCatalog(c.requests)
	if p != nil {
		return p
	}
	setting := backups.All(now)[c.args[0]]
	if setting == nil {
		return backups.Missing(c.args[0])
	}
	return c.json(problem.OK, backups.Describe(c.args[0], setting))
}

func (c *call) putBackupSchedule() *problem.Problem {
	definition, p := c.jsonBody()
	if p != nil {
		return p
	}
	return c.showPut(backups.Put(c.requests, c.service, c.args[0], definition))
}

func onBackupSchedule(action backups.Action) func(*call) *problem.Problem {
	return func(c *call) *problem.Problem {
		_, p := action.Do(c.requests, c.service, c.args[0])
		return c.done(p)
	}
}

func (c *call) runBackupSchedule() *problem.Problem {
	full, p := c.flag("full")
	if p = cmp.Or(p, c.noBody("to ask for a full backup, put ?full=true in the query string")); p != nil {
		return p
	}
	action := backups.Run
	if full {
		action = backups.RunFull
	}
	view, p := action.Do(c.requests, c.service, c.args[0])
	if p != nil {
		return p
	}
	return c.json(fasthttp.StatusAccepted, view)
}
