package pipeline

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

// blocks returns a page's fenced blocks of one kind. The commands among them need curl.
func blocks(t *testing.T, page, kind string) (texts []string) {
	t.Helper()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	text, err := os.ReadFile(filepath.Join(Root, page))
	Check(t, err)
	for _, block := range regexp.MustCompile("(?s)```"+kind+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		texts = append(texts, block[1])
	}
	return texts
}

// curls runs a block of curl commands against a host, and returns their answers.
func curls(t *testing.T, block, url string) string {
	t.Helper()
	script := strings.NewReplacer("curl ", "curl -sS --fail --noproxy '*' ", "http://127.0.0.1:8080", url, "127.0.0.1:9092", broker.Addr).Replace(block)
	out, err := Command("sh", "-ec", script).CombinedOutput()
	Check(t, Unless(err == nil, "%s: %v\n%s", script, err, out))
	return string(out)
}

func TestTheCommandsInTheKafkaPageWork(t *testing.T) {
	needKafka(t)
	shown := blocks(t, "docs/kafka.md", "sh")
	Equal(t, "blocks", len(shown), 3)
	for _, topic := range []string{"payments", "order-events"} {
		Check(t, broker.CreateTopic(t.Context(), topic, 1, nil))
	}
	h := NewHost(t)
	h.Args, h.Token = []string{"dev"}, ""
	h.Start(t)
	h.Deploy(t, order.Name, order.Wasm)
	for _, block := range shown {
		Mentions(t, curls(t, block, *h.URL.Load()), `"status":"running"`)
	}
}

func TestThePipelinesREADMEIsTrue(t *testing.T) {
	needKafka(t)
	startPostgres(t).Stop() // This only skips the test if there is none.
	const page = "examples/pipeline/README.md"
	commands, texts := blocks(t, page, "sh"), blocks(t, page, "text")
	Equal(t, "blocks", []int{len(commands), len(texts)}, []int{2, 3})
	program := filepath.Join(t.TempDir(), "run")
	Check(t, Run("go", "build", "-o", program, "./examples/pipeline/run"))

	demo, out := Command(program, "-wasmactord", Binary, "-listen", "127.0.0.1:0"), new(Output)
	demo.Stdout, demo.Stderr, demo.Env = out, out, append(demo.Env, "WASMACTOR_CACHE="+Cache)
	keyboard, err := demo.StdinPipe()
	Check(t, err)
	Check(t, demo.Start())
	t.Cleanup(func() {
		_ = demo.Process.Signal(os.Interrupt) // It has ended, unless the test failed.
		_ = demo.Wait()
	})
	prints := func(lines string) {
		t.Helper()
		for line := range strings.Lines(lines) {
			pattern := regexp.MustCompile("(?m)^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
			Eventually(t, func() error { return Unless(pattern.MatchString(out.String()), "%q is not in:\n%s", line, out) })
		}
	}
	prints(texts[0])
	_, err = io.WriteString(keyboard, strings.ReplaceAll(texts[1], "\n", "\r\n"))
	Check(t, err)
	prints(texts[2])
	url := regexp.MustCompile(`(?m)^host +(\S+)`).FindStringSubmatch(out.String())[1]
	Mentions(t, curls(t, commands[1], url), `"status":"running"`, `"free":2`)
	Check(t, keyboard.Close())
	Check(t, demo.Wait())
}
