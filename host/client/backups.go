package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// BackupSchedule makes backups to S3-compatible storage.
type BackupSchedule struct {
	Name        string           `json:"name"`
	Every       string           `json:"every,omitempty"`
	Cron        string           `json:"cron,omitempty"`
	Zone        string           `json:"zone,omitempty"`
	S3          json.RawMessage  `json:"s3"` // Its settings, but no credentials.
	FullEvery   int              `json:"full_every"`
	Keep        int              `json:"keep"`
	Status      string           `json:"status"` // idle, running, failing or paused.
	Paused      bool             `json:"paused"`
	Error       string           `json:"error,omitempty"`
	LastSuccess *ScheduledBackup `json:"last_success"`
	NextRun     time.Time        `json:"next_run,omitzero"`
}

// ScheduledBackup is one that a schedule has made.
type ScheduledBackup struct {
	Time    time.Time `json:"time"`
	Address string    `json:"address"`
	Full    bool      `json:"full"`
	Bytes   int64     `json:"bytes"`
}

// SetBackupSchedule adds a schedule or replaces it. The definition is marshalled to an object with "s3", "every" and so on.
func (c *Client) SetBackupSchedule(ctx context.Context, name string, definition any) (BackupSchedule, error) {
	return put[BackupSchedule](ctx, c, apiPath("backups", name), definition)
}

// BackupSchedules yields the schedules.
func (c *Client) BackupSchedules(ctx context.Context) iter.Seq2[BackupSchedule, error] {
	return list[BackupSchedule](ctx, c, apiPath("backups"), nil)
}

// BackupSchedule describes one schedule.
func (c *Client) BackupSchedule(ctx context.Context, name string) (BackupSchedule, error) {
	return get[BackupSchedule](ctx, c, apiPath("backups", name), nil)
}

// RunBackupSchedule starts a backup at once. The schedule's status is "running" until that has ended.
func (c *Client) RunBackupSchedule(ctx context.Context, name string, full bool) (BackupSchedule, error) {
	query := url.Values{"full": {strconv.FormatBool(full)}}
	return call[BackupSchedule](ctx, c, request{method: http.MethodPost, path: apiPath("backups", name, "run"), query: query})
}

// PauseBackupSchedule abandons a backup that is being made, and makes no more unless asked to.
func (c *Client) PauseBackupSchedule(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, apiPath("backups", name, "pause"))
}

// ResumeBackupSchedule ends a pause.
func (c *Client) ResumeBackupSchedule(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodPost, apiPath("backups", name, "resume"))
}

// DeleteBackupSchedule forgets a schedule. Its backups stay in their bucket.
func (c *Client) DeleteBackupSchedule(ctx context.Context, name string) error {
	return c.do(ctx, http.MethodDelete, apiPath("backups", name))
}
