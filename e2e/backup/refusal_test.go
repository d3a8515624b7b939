package backup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func isAbsent(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("%s should not exist: %v", path, err)
	}
}

func TestABadChainIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	Parallel(t)
	c := backUp(t, shared).next(t, shared).next(t, shared)
	full, second := read(t, c[0]), read(t, c[1])
	altered := func(content []byte, at int) string {
		content = slices.Clone(content)
		content[at] ^= 1
		return fileOf(t, content)
	}
	for name, bad := range map[string]struct {
		chain
		cause string
	}{
		"cut short":            {chain{fileOf(t, full[:len(full)-1])}, "cut short"},
		"empty":                {chain{fileOf(t, nil)}, "cut short"},
		"altered":              {chain{altered(full, len(full)/2)}, "checksum"},
		"an altered increment": {chain{c[0], altered(second, len(second)-1)}, "checksum"},
		"no backup":            {chain{fileOf(t, probe.Wasm)}, "not a backup"},
		"missing":              {chain{c[0], c[1] + "x"}, "no such file"},
		"an increment alone":   {c[1:2], "give a full backup"},
		"a gap":                {chain{c[0], c[2]}, "the one before it"},
		"the wrong order":      {chain{c[0], c[2], c[1]}, "the one before it"},
		"two full ones":        {chain{c[0], c[0]}, "not an increment"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "data")
			fails(t, bad.verify(), bad.cause)
			fails(t, bad.restore(dir), "nothing was restored", bad.cause)
			isAbsent(t, dir)
		})
	}

	dir := filepath.Join(t.TempDir(), "data")
	fails(t, c.restore(dir, "--name", "no/name"), "cannot be a host's name")
	isAbsent(t, dir)
	Mentions(t, succeeds(t, c.restore(dir, "--name", "first")), "--name first")
	HostIn(dir).RefusesToStart(t, `cluster host "first"`)
	for _, taken := range []string{dir, filepath.Dir(c[0])} {
		before := Contents(t, taken)
		fails(t, c.restore(taken), "not empty")
		Equal(t, "what it holds", Contents(t, taken), before)
	}
	fails(t, c.restore(shared.Dir), "not empty")
	fails(t, c.restore(c[0]), "not a directory")
}

func TestABackupThatCannotBeMadeChangesNoFile(t *testing.T) {
	Parallel(t)
	file := backUp(t, shared).last()
	dir := filepath.Dir(file)
	increment := filepath.Join(dir, "increment")
	succeeds(t, backupCommand(shared, increment, "--after", file))
	before := Contents(t, dir)
	fails(t, backupCommand(shared, file, "--after", file), "a name of its own")
	fails(t, backupCommand(shared, file, "--after", increment), "a name of its own")
	fails(t, backupCommand(shared, file, "--after", fileOf(t, []byte("nonsense"))), "not a backup")
	fails(t, backupCommand(shared, file, "--token", "wrong"), "token")
	fails(t, backupCommand(shared, dir), "not a plain file")
	fails(t, backupCommand(shared, filepath.Join(dir, "no", "folder")), "cannot write")
	Equal(t, "the folder", Contents(t, dir), before)
}

func TestAnyHTTPClientCanTakeABackup(t *testing.T) {
	Parallel(t)
	full := fileOf(t, []byte(shared.Do(t, "POST", "/v1/backup", "").Is(200).Body))
	_, text := manifestOf(t, full)
	increment := fileOf(t, []byte(shared.Do(t, "POST", "/v1/backup", string(text)).Is(200).Body))
	piped, err := backupCommand(shared, "-", "--after", increment).Output()
	Check(t, err)
	succeeds(t, chain{full, increment, fileOf(t, piped)}.verify())

	shared.Do(t, "POST", "/v1/backup", "", Anonymous).Is(401)
	shared.Do(t, "POST", "/v1/backup", `{"after":"yesterday"}`).Fails(400, "manifest")
	shared.Do(t, "POST", "/v1/backup", `{"format":1000}`).Fails(400, "newer")
}
