package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// An exemplar is a command with lines to paste, which end its help.
type exemplar interface{ examples() string }

func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	examples := cli{}.examples()
	for node := ctx.Selected(); node != nil; node = node.Parent {
		if e, ok := node.Target.Interface().(exemplar); ok {
			examples = e.examples()
			if node != ctx.Selected() {
				examples = cmp.Or(examplesOf(ctx.Selected(), examples), examples)
			}
			break
		}
	}
	_, err := fmt.Fprintf(ctx.Stdout, "\nExamples:\n  %s\n", strings.ReplaceAll(examples, "\n", "\n  "))
	return err
}

// examplesOf picks a subcommand's lines from those of its parent.
func examplesOf(node *kong.Node, all string) string {
	var own []string
	for line := range strings.SplitSeq(all, "\n") {
		_, rest, found := strings.Cut(line+" ", node.Parent.FullPath()+" ")
		word, _, _ := strings.Cut(rest, " ")
		if found && (word == node.Name || node == node.Parent.DefaultCmd && (word == "" || word[0] == '-')) {
			own = append(own, line)
		}
	}
	return strings.Join(own, "\n")
}
