package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// rejection is the code with which a new project refuses to go below zero. Each edit changes it.
const rejection = "below_zero"

const longestSave = time.Minute

// measureSaves returns the median time from saving a new project's behaviour until dev answers with the new code.
func measureSaves(ctx context.Context, program, language, dir string) (time.Duration, error) {
	project := filepath.Join(dir, "tally")
	if err := command(ctx, program, "new", project, "--lang", language).Run(); err != nil {
		return 0, err
	}
	path, source, err := findBehaviour(project)
	if err != nil {
		return 0, err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	dev := command(ctx, program, "dev", project, "--data", filepath.Join(dir, "data"), "--listen", "127.0.0.1:0", "--log-level", "warn")
	printed, err := dev.StdoutPipe() // It holds the few lines that come after the address.
	if err != nil {
		return 0, err
	}
	if err := dev.Start(); err != nil {
		return 0, err
	}
	defer func() { stop(); _ = dev.Wait() }() // A kill is an error.
	url, err := readAddress(printed)
	if err != nil {
		return 0, err
	}

	var waits []time.Duration
	for range *saves {
		// No earlier run has left this edit in a compiler's cache.
		code, began := fmt.Sprint("edit_", time.Now().UnixNano()), time.Now()
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(source, rejection, code)), 0o644); err != nil {
			return 0, err
		}
		if err := awaitRejection(url, code); err != nil {
			return 0, err
		}
		waits = append(waits, time.Since(began))
	}
	return median(waits), nil
}

func findBehaviour(project string) (path, source string, err error) {
	err = fs.WalkDir(os.DirFS(project), ".", func(name string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(filepath.Join(project, name)) // A folder has none.
		isCode := !strings.HasPrefix(name, "sdk/") && !strings.Contains(name, "test") && filepath.Ext(name) != ".md"
		if isCode && strings.Contains(string(text), rejection) {
			path, source = filepath.Join(project, name), string(text)
		}
		return err
	})
	if err == nil && path == "" {
		err = fmt.Errorf("the new project has no %q to edit", rejection)
	}
	return path, source, err
}

func readAddress(printed io.Reader) (string, error) {
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if url, ok := strings.CutPrefix(lines.Text(), "listening on "); ok {
			return url, nil
		}
	}
	return "", errors.New("dev ended before it listened")
}

func awaitRejection(url, code string) error {
	client := http.Client{Timeout: longestSave}
	for began := time.Now(); time.Since(began) < longestSave; time.Sleep(10 * time.Millisecond) {
		res, err := client.Post(url+"/v1/actors/tally/a/add", "application/json", strings.NewReader(`{"by":-1}`))
		if err != nil {
			return err
		}
		answer, err := io.ReadAll(res.Body)
		if err := errors.Join(err, res.Body.Close()); err != nil || strings.Contains(string(answer), code) {
			return err
		}
	}
	return fmt.Errorf("the new code did not answer in %s", longestSave)
}
