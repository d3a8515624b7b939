// Command wasmactord is the wasmactor host and its command line.
//
// The exit status is 0 on success, 1 when the command failed, and 2 when the
// command line itself is wrong.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/kong"
)

type cli struct {
	Serve   serveCmd   `cmd:"" group:"Hosts" help:"Run a production host."`
	Dev     devCmd     `cmd:"" group:"Hosts" help:"Run a local host that rebuilds behaviours on save."`
	Bench   benchCmd   `cmd:"" group:"Hosts" help:"Measure commands per second and their latency."`
	Cluster clusterCmd `cmd:"" group:"Hosts" help:"Show a cluster, split its partitions, and drain or remove its hosts."`
	Compact compactCmd `cmd:"" group:"Hosts" help:"Remove from every host's disk what was erased or has expired."`
	Status  statusCmd  `cmd:"" group:"Hosts" help:"Show the hosts, and each type's rate, latency, failures and backlog."`
	Metrics metricsCmd `cmd:"" group:"Hosts" help:"Print a host's metrics."`
	Profile profileCmd `cmd:"" group:"Hosts" help:"Save a profile of a host's processor time, memory or goroutines."`
	Health  healthCmd  `cmd:"" group:"Hosts" help:"Succeed only if a host can serve commands."`

	Backup  backupCmd  `cmd:"" group:"Backups" help:"Write a consistent backup of a running host or cluster to a file."`
	Verify  verifyCmd  `cmd:"" group:"Backups" help:"Check that a backup, or a stopped host's data directory, is whole."`
	Restore restoreCmd `cmd:"" group:"Backups" help:"Make a data directory from a backup and its increments."`
	Backups backupsCmd `cmd:"" group:"Backups" help:"Back up to S3-compatible storage on a schedule."`

	New       newCmd       `cmd:"" group:"Behaviours" help:"Create a behaviour project."`
	Build     buildCmd     `cmd:"" group:"Behaviours" help:"Compile a behaviour to a Wasm file."`
	Deploy    deployCmd    `cmd:"" group:"Behaviours" help:"Upload a behaviour to a host."`
	Types     typesCmd     `cmd:"" group:"Behaviours" help:"List and show deployed types, and change their settings."`
	Versions  versionsCmd  `cmd:"" group:"Behaviours" help:"List a type's versions with their failures, and show how their schemas differ."`
	Rollout   rolloutCmd   `cmd:"" group:"Behaviours" help:"Give more or fewer actors the version that is being rolled out."`
	Rollback  rollbackCmd  `cmd:"" group:"Behaviours" help:"End a rollout, or go back to an earlier version."`
	OpenAPI   openAPICmd   `cmd:"" name:"openapi" group:"Behaviours" help:"Print the OpenAPI document of a type, or of the whole API."`
	Languages languagesCmd `cmd:"" group:"Behaviours" help:"List the languages, and the tools that are missing for each."`
	World     worldCmd     `cmd:"" hidden:"" help:"Lend the host's rules to an SDK's tests, over standard input and output."`

	Ask    askCmd    `cmd:"" group:"Actors" help:"Send a command and print the reply."`
	Tell   tellCmd   `cmd:"" group:"Actors" help:"Queue a command durably and print its message id."`
	Batch  batchCmd  `cmd:"" group:"Actors" help:"Send a file of commands."`
	State  stateCmd  `cmd:"" group:"Actors" help:"Print an actor's state."`
	Events eventsCmd `cmd:"" group:"Actors" help:"Print an actor's history."`
	Export exportCmd `cmd:"" group:"Actors" help:"Save an actor's history, for a test to replay."`
	Query  queryCmd  `cmd:"" group:"Actors" help:"Run a read-only query."`
	Actors actorsCmd `cmd:"" group:"Actors" help:"List, find or count the actors of a type."`
	Timers timersCmd `cmd:"" group:"Actors" help:"List an actor's pending timers."`
	Logs   logsCmd   `cmd:"" group:"Actors" help:"Print what an actor has logged lately."`
	Erase  eraseCmd  `cmd:"" group:"Actors" help:"Remove an actor with its history and mail, for good."`

	Publish       publishCmd       `cmd:"" group:"Events" help:"Publish a message, or a file of them, to a topic."`
	Topics        topicsCmd        `cmd:"" group:"Events" help:"List and show topics, and change what they keep."`
	Subscriptions subscriptionsCmd `cmd:"" group:"Events" help:"Deliver a type's events or a topic's messages somewhere."`
	Pull          pullCmd          `cmd:"" group:"Events" help:"Take the next entries of a subscription."`
	Watch         watchCmd         `cmd:"" group:"Events" help:"Print an actor's, a type's or a topic's entries as they commit."`
	Sources       sourcesCmd       `cmd:"" group:"Events" help:"Turn Kafka records into commands."`

	Why         whyCmd         `cmd:"" group:"Mail" help:"Say what an actor waits for, and what to do."`
	Resume      resumeCmd      `cmd:"" group:"Mail" help:"Make a stuck actor try its first message again."`
	Skip        skipCmd        `cmd:"" group:"Mail" help:"Make a stuck actor's first message a dead letter."`
	Message     messageCmd     `cmd:"" group:"Mail" help:"Look up, commit or cancel a message."`
	DeadLetters deadLettersCmd `cmd:"" group:"Mail" help:"List, redrive or drop dead letters."`
	Endpoints   endpointsCmd   `cmd:"" group:"Mail" help:"Name the URLs that the host may call."`

	accessCommands
	clientCommands

	Version    versionCmd    `cmd:"" group:"This program" help:"Print its version, as --version does."`
	Completion completionCmd `cmd:"" group:"This program" help:"Print a script that makes a shell complete its commands."`
	Complete   completeCmd   `cmd:"" hidden:"" help:"Print the words that may come next in COMP_LINE."`
}

func (cli) examples() string {
	return `wasmactord new tally --lang go
wasmactord dev tally
wasmactord ask tally/first add '{"by":2}'
wasmactord state tally/first`
}

func main() {
	err := run(os.Args[1:], os.Exit)
	if err == nil {
		return
	}
	notice(slog.LevelError, "wasmactord: "+explain(err))
	if _, wrongUsage := errors.AsType[*kong.ParseError](err); wrongUsage {
		os.Exit(2)
	}
	os.Exit(1)
}

// run carries out one command line. It calls exit after printing help.
func run(args []string, exit func(int)) error {
	for _, arg := range args {
		// The parser would replace the bad bytes, and so address another actor.
		if !utf8.ValidString(arg) {
			return fmt.Errorf("the argument %q is not UTF-8; check the terminal's encoding", arg)
		}
	}
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	} else if args[0] == "--version" { // As a flag it would also be WASMACTOR_VERSION, which scripts set for themselves.
		args = append([]string{"version"}, args[1:]...)
	}
	parsed, err := newParser(grammarFor(args[0]), exit).Parse(args)
	if err != nil {
		return err
	}
	if err := refuseEmptyFlags(parsed); err != nil {
		return err
	}
	return parsed.Run()
}

// refuseEmptyFlags keeps an unset shell variable from passing for a flag left
// out, which would widen a filter, lose a key or deliver a tell early.
func refuseEmptyFlags(parsed *kong.Context) error {
	for _, given := range parsed.Path {
		// A script that serves dev hosts too has no token for them.
		if flag := given.Flag; flag != nil && flag.Name != "token" && isEmpty(parsed.FlagValue(flag)) {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	}
	return nil
}

func isEmpty(value any) bool {
	list, isList := value.([]string)
	return value == "" || isList && len(list) == 0
}

// grammarFor has only the command that a line starts with, since reading all of them takes a third of a short run.
func grammarFor(word string) any {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[cli]()) {
		_, isCommand := f.Tag.Lookup("cmd")
		if isCommand && word != "complete" && strings.ToLower(f.Name) == strings.ReplaceAll(word, "-", "") {
			return reflect.New(reflect.StructOf([]reflect.StructField{{Name: f.Name, Type: f.Type, Tag: f.Tag}})).Interface()
		}
	}
	return &cli{}
}

func newParser(root any, exit func(int)) *kong.Kong {
	return kong.Must(root,
		kong.Name("wasmactord"),
		kong.Description("Durable actors in one binary. Every flag is also an environment variable: --data is WASMACTOR_DATA."),
		kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeDuration)),
		kong.DefaultEnvars("WASMACTOR"),
		kong.BindTo(context.Background(), (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Help(printHelp),
		kong.Exit(exit))
}
