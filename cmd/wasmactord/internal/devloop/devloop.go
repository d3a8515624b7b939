// Package devloop keeps a host running the latest code of some behaviour folders.
package devloop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/term"
	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/watch"
	"github.com/wasmactor/wasmactor/host"
)

// Loop builds, deploys and watches folders, and says what it does.
type Loop struct {
	folders []*folder
	out     io.Writer
}

type folder struct {
	dir     string
	changes *watch.Folder
	first   []byte // the first build, until it is deployed
	said    string // the last outcome printed
}

// Start watches and builds each folder. It needs no host, so that a folder that
// does not build leaves no data directory behind.
func Start(ctx context.Context, dirs, ignored []string, out io.Writer) (*Loop, error) {
	l := &Loop{out: out}
	for _, dir := range dirs {
		if err := l.add(ctx, dir, ignored); err != nil {
			l.Close()
			return nil, err
		}
	}
	return l, nil
}

func (l *Loop) add(ctx context.Context, dir string, ignored []string) error {
	language, err := languages.Of(dir)
	if err != nil {
		return err
	}
	// Watch first, or a save during the build would be missed.
	changes, err := watch.New(dir, ignored, language.Outputs)
	if err != nil {
		return err
	}
	f := &folder{dir: dir, changes: changes}
	l.folders = append(l.folders, f)
	l.say(f, "building "+dir)
	f.first, err = languages.Build(ctx, dir, l.out)
	return err
}

// Deploy deploys what Start built, and returns the types in the folders' order.
func (l *Loop) Deploy(ctx context.Context, h *host.Host) ([]string, error) {
	var types []string
	for _, f := range l.folders {
		d, warning, err := deploy(ctx, h, f.first)
		if err != nil {
			return nil, fmt.Errorf("deploy %s: %w", f.dir, err)
		}
		if i := slices.Index(types, d.Type); i >= 0 {
			return nil, fmt.Errorf("%s and %s both declare the type %s; leave one out", l.folders[i].dir, f.dir, d.Type)
		}
		f.first = nil
		l.say(f, deployed(f, d)+warning)
		types = append(types, d.Type)
	}
	return types, nil
}

// Follow rebuilds and deploys a folder after each save, until ctx ends.
func (l *Loop) Follow(ctx context.Context, h *host.Host) {
	var followers sync.WaitGroup
	for _, f := range l.folders {
		followers.Go(func() {
			for ctx.Err() == nil {
				l.nextSave(ctx, h, f)
			}
		})
	}
	followers.Wait()
}

func (l *Loop) nextSave(ctx context.Context, h *host.Host, f *folder) {
	watchErr := f.changes.Wait(ctx)
	var d host.Deployment
	var warning string
	wasm, err := languages.Build(ctx, f.dir, l.out)
	if err == nil {
		d, warning, err = deploy(ctx, h, wasm)
	}
	if ctx.Err() != nil {
		return
	}
	outcome := deployed(f, d) + warning
	if err != nil {
		outcome = fmt.Sprintf("%v\nThe old code of %s is still serving; save again to retry.", err, f.dir)
	}
	if watchErr != nil {
		outcome += fmt.Sprintf("\n%v; saves may be missed until dev is restarted.", watchErr)
	}
	l.say(f, outcome)
}

// deploy only warns of what a production host would refuse, since events change freely while a behaviour is written.
func deploy(ctx context.Context, h *host.Host, wasm []byte) (d host.Deployment, warning string, err error) {
	d, err = h.Deploy(ctx, "", wasm)
	if refusal, ok := errors.AsType[*host.Error](err); ok && refusal.Code == host.CodeIncompatible {
		d, err = h.ForceDeploy(ctx, "", wasm)
		warning = "\nA production host would refuse this: " + refusal.Detail
	}
	return d, warning, err
}

func deployed(f *folder, d host.Deployment) string {
	return fmt.Sprintf("deployed %s version %d from %s", d.Type, d.Version, f.dir)
}

// say prints only news. If the output goes to a file in a watched folder,
// repeating itself would start one build after another.
func (l *Loop) say(f *folder, outcome string) {
	if outcome != f.said {
		f.said = outcome
		fmt.Fprintln(l.out, term.Text(outcome))
	}
}

// Close ends the watches. Follow must have returned.
func (l *Loop) Close() {
	for _, f := range l.folders {
		f.changes.Close()
	}
}
