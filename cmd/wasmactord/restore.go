package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/host"
	"github.com/wasmactor/wasmactor/store/backup"
)

// chainArgs name a full backup and its increments.
type chainArgs struct {
	File       string    `arg:"" help:"A full backup, or s3://BUCKET/PREFIX for the latest chain there. verify also takes a data directory."`
	Increments []string  `arg:"" optional:"" name:"increment" help:"Its increments, oldest first."`
	Until      time.Time `placeholder:"TIME" help:"In S3, take the latest backup up to this RFC 3339 time."`
	s3Flags
	output
}

func (chainArgs) examples() string { return backupCmd{}.examples() }

func (c *chainArgs) sources(ctx context.Context) (chain []backup.Source, _ error) {
	if isS3(c.File) && len(c.Increments) == 0 {
		return c.chain(ctx, c.File, c.Until)
	} else if isS3(c.File) || !c.Until.IsZero() {
		return nil, errors.New("give files, or else one s3:// address, with --until if wanted")
	}
	for _, path := range append([]string{c.File}, c.Increments...) {
		chain = append(chain, backup.File(path))
	}
	return chain, nil
}

type restoreCmd struct {
	chainArgs
	Data             string `required:"" placeholder:"DIR" help:"The data directory to make: a new or empty one."`
	Name             string `placeholder:"NAME" help:"Keep it for the cluster host of this name. By default it goes to the first host that starts on it."`
	WithoutEndpoints bool   `help:"Leave out the endpoints, so that a trial's behaviours call nobody."`
}

func (restoreCmd) Help() string {
	return "It calls no host, and writes nothing until it has read every file and found it whole. Outbound sinks and Kafka sources start paused."
}

func (c *restoreCmd) Run(ctx context.Context) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	chain, err := c.sources(ctx)
	if err != nil {
		return err
	}
	status := term.StartProgress(os.Stderr, "restoring")
	cfg := host.Config{DataDir: c.Data, Logger: slog.New(slog.NewTextHandler(status, &slog.HandlerOptions{Level: slog.LevelWarn}))}
	done, err := host.Restore(ctx, cfg, host.Restoring{Name: c.Name, WithoutEndpoints: c.WithoutEndpoints}, metered(status, chain)...)
	status.Stop()
	if err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	if c.JSON {
		return term.JSON(os.Stdout, struct {
			backupSummary
			Subscriptions []string `json:"paused_subscriptions"`
			Sources       []string `json:"paused_sources"`
			Endpoints     []string `json:"endpoints"`
			Backups       []string `json:"paused_backups"`
		}{summarise(done.Manifest), append([]string{}, done.Subscriptions...), append([]string{}, done.Sources...), append([]string{}, done.Endpoints...), append([]string{}, done.Backups...)}, false)
	}
	_, err = fmt.Print(term.Text(c.describe(done)))
	return err
}

func (c *restoreCmd) describe(done host.Restored) string {
	dir := term.Line(c.Data)
	text := fmt.Sprintf("restored %s: %s\nOutbound sinks and Kafka sources start paused", dir, summarise(done.Manifest))
	if len(done.Subscriptions)+len(done.Sources) == 0 {
		text += "; none was running.\n"
	} else {
		text += ". Once the original has stopped:\n"
	}
	for _, name := range done.Subscriptions {
		text += "  wasmactord subscriptions resume " + name + "\n"
	}
	for _, name := range done.Sources {
		text += "  wasmactord sources resume " + name + "\n"
	}
	if len(done.Subscriptions)+len(done.Sources) > 0 {
		text += "If it went on after this backup, sources go back for what they lack, but a PostgreSQL sink stops until its model is rebuilt, as docs/backup.md explains.\n"
	}
	for _, name := range done.Backups {
		text += "A backup schedule is paused. To go on with it: wasmactord backups resume " + name + "\n"
	}
	if len(done.Endpoints) > 0 {
		text += "Behaviours will call these endpoints, which --without-endpoints leaves out: " + strings.Join(done.Endpoints, ", ") + "\n"
	}
	text += "The old hosts' admin tokens are not restored: the new host has the one that it is started with.\n"
	if c.Name != "" {
		return text + fmt.Sprintf(afterConverting, dir, c.Name, secretVariable)
	}
	return text + "Next, start a host on it: alone, or with --name and --peers as the founder of a cluster whose other directories are empty.\n  wasmactord serve --data " + dir + "\n"
}

// statusOf says of a subscription or a source that a restore paused it.
func statusOf(status, pausedBy string) string {
	if pausedBy == "" {
		return status
	}
	return status + " by " + pausedBy
}
