package main

import "fmt"

var completionScripts = map[string]string{
	"bash": `_wasmactord() {
  COMPREPLY=()
  local word
  while IFS= read -r word; do
    COMPREPLY+=("$word")
    [[ $word == */ ]] && compopt -o nospace 2>/dev/null
  done < <(COMP_LINE=${COMP_LINE:0:COMP_POINT} wasmactord complete 2>/dev/null)
  return 0
}
complete -o default -F _wasmactord wasmactord`,
	"zsh": `#compdef wasmactord
_wasmactord() {
  local -a found=(${(f)"$(COMP_LINE="${words[1,CURRENT-1]} $PREFIX" wasmactord complete 2>/dev/null)"})
  compset -P '-*='
  (( $#found )) || { _files; return }
  compadd -S '' -- ${(M)found:#*/}
  compadd -- ${found:#*/}
  return 0
}
if [[ $funcstack[1] == _wasmactord ]]; then _wasmactord; else compdef _wasmactord wasmactord; fi`,
	"fish": `function __wasmactord_complete
    set -l word (commandline -ct)
    set -lx COMP_LINE (string join ' ' -- (commandline -opc) "$word")
    set -l flag (string match -r -- '^-.*=' "$word")
    set -l found (wasmactord complete 2>/dev/null)
    if set -q found[1]
        printf '%s\n' "$flag"$found
    else
        __fish_complete_path "$word"
    end
end
complete -c wasmactord -f -a '(__wasmactord_complete)'`,
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCmd) Help() string {
	return "Tab then completes commands and flags, and the names of types, commands, subscriptions and the like, " +
		"which it asks of the host that the line or WASMACTOR_SERVER names."
}

func (completionCmd) examples() string {
	return `source <(wasmactord completion bash)
source <(wasmactord completion zsh)
wasmactord completion fish > ~/.config/fish/completions/wasmactord.fish`
}

func (c *completionCmd) Run() error {
	_, err := fmt.Println(completionScripts[c.Shell])
	return err
}
