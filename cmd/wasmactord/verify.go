package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/token"
	"github.com/wasmactor/wasmactor/host"
	"github.com/wasmactor/wasmactor/store/backup"
)

type verifyCmd struct{ chainArgs }

func (verifyCmd) Help() string {
	return "It reads every byte, changes none, and calls no host. Of a data directory it says what a host would mend by itself, and what is lost."
}

func (c verifyCmd) examples() string {
	return "wasmactord verify data\nwasmactord verify sunday.backup monday.backup\nwasmactord verify s3://backups/shop"
}

func (c *verifyCmd) Run(ctx context.Context) error {
	if info, err := os.Stat(c.File); err == nil && info.IsDir() {
		return c.directory(ctx)
	}
	chain, err := c.sources(ctx)
	if err != nil {
		return err
	}
	status := term.StartProgress(os.Stderr, "verifying")
	m, err := backup.Verify(ctx, metered(status, chain)...)
	status.Stop()
	if err != nil {
		return err
	}
	return c.report(summarise(m), nil, func() error { return say("whole: %s", summarise(m)) })
}

func (c *verifyCmd) directory(ctx context.Context) error {
	if len(c.Increments) > 0 || !c.Until.IsZero() {
		return fmt.Errorf("%s is a directory, which has no increments or --until; give it alone", c.File)
	}
	status := term.StartProgress(os.Stderr, "verifying")
	var read, shown int64
	found, err := host.Verify(ctx, c.File, func(bytes int64) {
		if read += bytes; read-shown > 1<<20 {
			shown = read
			status.Set(humanize.Bytes(uint64(read)) + " read")
		}
	})
	status.Stop()
	if err != nil {
		return err
	}
	if stored := token.Path(c.File); exists(stored) {
		if _, err := token.LoadOrCreate(stored); err != nil && !errors.Is(err, os.ErrPermission) {
			found.Findings = append(found.Findings, host.Finding{What: stored + " holds no usable token", Lost: true, Next: "delete it, and a host makes another"})
		}
	}
	return errors.Join(c.report(found, nil, func() error { return c.describe(found) }), c.verdict(found))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (c *verifyCmd) describe(found *host.Verified) (err error) {
	for _, note := range found.Notes {
		err = errors.Join(err, say("note: %s", note))
	}
	for _, f := range found.Findings {
		kind := "mendable"
		if f.Lost {
			kind = "lost"
		}
		err = errors.Join(err, say("%s: %s", kind, f.What), say("  %s", f.Next))
	}
	if len(found.Findings) > 0 {
		return err
	}
	whose := "a standalone host"
	if found.Clustered {
		whose = "the cluster host " + found.Host
	}
	return errors.Join(err, say("whole: the directory of %s, in format %d, with %s in %s, and %s", whose, found.Format,
		english.Plural(int(found.Records), "record", ""), english.Plural(found.Journals, "journal", ""), english.Plural(found.Modules, "module", "")))
}

func (c *verifyCmd) verdict(found *host.Verified) error {
	switch i := slices.IndexFunc(found.Findings, func(f host.Finding) bool { return f.Lost }); {
	case i >= 0:
		return fmt.Errorf("%s is damaged beyond what a host can mend: %s; %s", c.File, found.Findings[i].What, found.Findings[i].Next)
	case len(found.Findings) > 0:
		return fmt.Errorf("%s is damaged, but nothing is lost; start its host, which mends it, and check the disk", c.File)
	}
	return nil
}
