package python

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/wasmactor/wasmactor/cmd/wasmactord/internal/toolchain"
)

const install = "install Python 3.11 or later with pip, as with `apt install python3 python3-pip` or `brew install python`"

// programs are the names that Python goes by, the usual one first.
var programs = []string{"python3", "python"}

// check prints the interpreter's own path, which spares later runs a version manager's wrapper. Python 2 can read it too.
const check = `import sys
if sys.version_info < (3, 11): sys.exit("it is Python %d.%d" % sys.version_info[:2])
import importlib.util
if not importlib.util.find_spec("pip"): sys.exit("it has no pip")
sys.stdout.buffer.write(sys.executable.encode())`

// findPython returns the author's Python, which only fetches and compiles: a behaviour runs on the engine's.
func findPython(ctx context.Context) (_ toolchain.Tool, first error) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			continue
		}
		path, err := toolchain.Tool{Program: program}.Run(ctx, "", []string{"PYTHONSAFEPATH=1"}, "-c", check)
		if err == nil {
			return toolchain.Tool{Program: string(path), Install: install}, nil
		}
		if first == nil {
			lines := strings.Split(err.Error(), "\n")
			first = fmt.Errorf("%s will not do: %s; %s", program, lines[len(lines)-1], install)
		}
	}
	if first == nil {
		first = fmt.Errorf("this needs the %s command on PATH; %s", programs[0], install)
	}
	return toolchain.Tool{}, first
}
