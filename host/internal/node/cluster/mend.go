package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wasmactor/wasmactor/host/internal/node/verify"
	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/record"
)

// Verify checks a data directory that no host is using, and changes nothing. progress may be nil.
func Verify(ctx context.Context, path string, progress func(bytes int64)) (*verify.Report, error) {
	dir, err := datadir.OpenToExamine(path)
	if err != nil {
		return nil, err
	}
	report, err := verify.Dir(ctx, dir, verify.Config{MapOf: mapOf, Progress: progress})
	return report, errors.Join(err, dir.Close())
}

func (r *run) scrubLoop() {
	if err := r.server.Scrub(r.ctx); r.ctx.Err() == nil {
		r.end(err)
	}
}

// mend deals with the damage that has ended a standalone host's run, if the rest of the directory makes up for it.
// Otherwise it returns the cause, with all that is known of it.
func (n *Node) mend(ctx context.Context, cause error) (mended bool, _ error) {
	if n.clustered() || !errors.Is(cause, record.ErrDamaged) || ctx.Err() != nil {
		return false, cause
	}
	n.logger.Warn("the journal is damaged, so all of it is being checked", "cause", cause)
	report, err := verify.Dir(ctx, n.dir, verify.Config{MapOf: mapOf})
	if err != nil {
		return false, errors.Join(cause, err) // After a shortage it is tried again.
	}
	if i := slices.IndexFunc(report.Findings, func(f verify.Finding) bool { return f.Stops }); i >= 0 {
		return false, fmt.Errorf("%w: %s", record.ErrDamaged, report.Findings[i].What)
	}
	found := append(report.Leftovers, slices.DeleteFunc(report.Findings, func(f verify.Finding) bool { return f.Mend == nil })...)
	all := "found:\n" // If that is nothing, a read may have failed in passing, which is worth one more start.
	for _, f := range found {
		all += f.What + "\n"
	}
	if all == n.mended { // Mending has not helped.
		return false, cause
	}
	for _, f := range found {
		n.logger.Warn("mending the journal", "damage", f.What)
		if err := f.Mend(); err != nil {
			return false, errors.Join(cause, err)
		}
	}
	n.mended = all
	return true, nil
}
