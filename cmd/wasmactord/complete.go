package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/languages"
	"github.com/wasmactor/wasmactor/host/client"
)

const (
	// lineVariable holds the line that a shell wants completed.
	lineVariable = "COMP_LINE"
	// completionTimeout is how long a press of Tab waits for a host.
	completionTimeout = 2 * time.Second
	maxCompletions    = 1000
)

// plainWord is what a shell may be given, since it would not quote the rest.
var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// namedBy says what the argument "name" is of, in a command or its subcommands.
var namedBy = map[string]string{"cluster": "host", "endpoints": "endpoint", "query": "query", "revoke": "token to revoke"}

// completeCmd is what the scripts of [completionCmd] call.
type completeCmd struct{}

func (completeCmd) Run(ctx context.Context, parsed *kong.Context) error {
	line := os.Getenv(lineVariable)
	if line == "" {
		return fmt.Errorf("%s is empty; see `wasmactord completion --help`", lineVariable)
	}
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	tree, err := kongplete.Command(parsed.Kong)
	if err != nil {
		return err
	}
	(&completer{ctx, strings.Fields(line)}).extend(&tree, parsed.Model.Node)
	tree.Sub["help"] = complete.Command{Args: complete.PredictSet(slices.Collect(maps.Keys(tree.Sub))...)}
	complete.New(parsed.Model.Name, tree).Complete()
	return nil
}

// A completer finds the values that may follow some words.
type completer struct {
	ctx   context.Context
	words []string
}

// extend makes a command's flags and arguments complete by what they are called, so that a new one needs no tag.
func (c *completer) extend(cmd *complete.Command, node *kong.Node) {
	for _, child := range node.Children {
		if sub, ok := cmd.Sub[child.Name]; ok {
			c.extend(&sub, child)
			cmd.Sub[child.Name] = sub
		}
	}
	for _, flag := range node.Flags {
		if !flag.IsBool() && !flag.Hidden && flag.Enum == "" {
			kind := cmp.Or(flag.Tag.Get("completes"), flag.Name)
			cmd.GlobalFlags["--"+flag.Name] = complete.PredictFunc(func(complete.Args) []string { return c.values(kind, nil) })
		}
	}
	enums := cmd.Args
	cmd.Args = complete.PredictFunc(func(a complete.Args) []string {
		given := positional(node, a.Completed)
		if len(given) >= len(node.Positional) || strings.HasPrefix(a.Last, "-") {
			return nil
		}
		kind := node.Positional[len(given)].Name
		if kind == "name" {
			kind = cmp.Or(namedBy[node.Name], namedBy[node.Parent.Name])
		}
		return append(enums.Predict(a), c.values(kind, given)...)
	})
}

// positional leaves out flags and their values.
func positional(node *kong.Node, words []string) (given []string) {
	flags := slices.Concat(node.AllFlags(false)...)
	for i := 0; i < len(words); i++ {
		if slices.ContainsFunc(flags, func(f *kong.Flag) bool {
			return !f.IsBool() && (words[i] == "--"+f.Name || words[i] == "-"+string(f.Short))
		}) {
			i++
		} else if !strings.HasPrefix(words[i], "-") {
			given = append(given, words[i])
		}
	}
	return given
}

// values returns those of one kind, given the arguments before it. With none, a shell offers files.
func (c *completer) values(kind string, given []string) (found []string) {
	switch kind {
	case "lang":
		for _, l := range languages.All() {
			found = append(found, l.Name)
		}
		return found
	case "client language":
		return []string{"go", "ts", "python"}
	case "status":
		return []string{"idle", "busy", "retrying", "stopped", "undeployed"}
	case "log-level":
		return []string{"debug", "info", "warn", "error"}
	case "log-format":
		return []string{"text", "json"}
	case "role":
		return []string{"admin", "call", "read"}
	case "on-failure":
		return []string{"restart", "resume", "stop", "escalate"}
	case "start|now|time":
		return []string{"start", "now"}
	}
	api := c.client()
	if api == nil {
		return nil
	}
	return slices.DeleteFunc(c.fromHost(api, kind, given), func(name string) bool { return !plainWord.MatchString(name) })
}

func (c *completer) fromHost(api *client.Client, kind string, given []string) (found []string) {
	switch kind {
	case "type", "types", "as", "type/id|type":
		return namesOf(api.Types(c.ctx), func(d client.Deployment) string { return d.Type })
	case "type/id":
		return namesOf(api.Types(c.ctx), func(d client.Deployment) string { return d.Type + "/" })
	case "subscription", "subscriptions":
		return namesOf(api.Subscriptions(c.ctx), func(s client.Subscription) string { return s.Name })
	case "topic", "topics":
		return namesOf(api.Topics(c.ctx), func(t client.Topic) string { return t.Topic })
	case "source":
		return namesOf(api.Sources(c.ctx), func(s client.Source) string { return s.Name })
	case "schedule":
		return namesOf(api.BackupSchedules(c.ctx), func(s client.BackupSchedule) string { return s.Name })
	case "endpoint", "endpoints":
		return namesOf(api.Endpoints(c.ctx), func(e client.Endpoint) string { return e.Name })
	case "token to revoke":
		return namesOf(api.Tokens(c.ctx), func(t client.Token) string { return t.Name })
	case "host":
		cluster, _ := api.Cluster(c.ctx) // There is nowhere to show an error.
		for _, h := range cluster.Hosts {
			found = append(found, h.Name)
		}
	case "command", "query":
		if len(given) == 0 {
			return nil
		}
		name, _, _ := strings.Cut(given[0], "/")
		t, _ := api.Type(c.ctx, name)
		for name, declared := range map[string]map[string]client.Declaration{"command": t.Commands, "query": t.Queries}[kind] {
			if !declared.Private {
				found = append(found, name)
			}
		}
	}
	return found
}

// client calls the host that the finished command would call, or is nil.
func (c *completer) client() *client.Client {
	var r remote
	parser := kong.Must(&r, kong.DefaultEnvars("WASMACTOR"))
	var flags []string
	for i, word := range c.words {
		name, _, joined := strings.Cut(word, "=")
		switch {
		case !slices.ContainsFunc(parser.Model.Flags, func(f *kong.Flag) bool { return !f.IsBool() && name == "--"+f.Name }):
		case joined:
			flags = append(flags, word)
		case i+1 < len(c.words):
			flags = append(flags, word, c.words[i+1])
		}
	}
	if _, err := parser.Parse(flags); err != nil {
		return nil
	}
	return r.client
}

func namesOf[T any](items iter.Seq2[T, error], name func(T) string) (names []string) {
	for item, err := range items {
		if err != nil || len(names) == maxCompletions {
			break
		}
		names = append(names, name(item))
	}
	return names
}
