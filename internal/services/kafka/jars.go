package kafka

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

//go:embed pom.xml
var pom []byte

const copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

// jarDir is named after the pom, so that another version of Kafka is fetched anew.
func jarDir() (string, error) {
	cache, err := os.UserCacheDir()
	sum := sha256.Sum256(pom)
	return filepath.Join(cache, "wasmactor", fmt.Sprintf("kafka-%x", sum[:6])), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

const leastJava = 17

var checkJava = sync.OnceValue(func() error {
	out, err := exec.Command("java", "--version").Output()
	var vendor string
	var major int
	if _, unknown := fmt.Sscanf(string(out), "%s %d", &vendor, &major); unknown == nil && major < leastJava {
		return fmt.Errorf("java is version %d", major)
	}
	return err
})

// Missing says what this machine lacks to run a broker, if anything.
func Missing() error {
	if err := checkJava(); err != nil {
		return fmt.Errorf("a Kafka broker needs Java %d or later: %w", leastJava, err)
	}
	dir, err := jarDir()
	if err != nil || exists(dir) {
		return err
	}
	if _, err := exec.LookPath("mvn"); err != nil {
		return fmt.Errorf("fetching Kafka's jars needs Maven: %w", err)
	}
	return nil
}

// Fetch returns the folder of the broker's jars, which Maven fills the first time.
func Fetch(ctx context.Context) (string, error) {
	if err := Missing(); err != nil {
		return "", err
	}
	dir, err := jarDir()
	if err != nil || exists(dir) {
		return dir, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	// Two runs of Maven would trip over each other in its own cache.
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, pollEvery); err != nil {
		return "", err
	}
	defer lock.Close()
	if exists(dir) {
		return dir, nil
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), "fetching-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), pom, 0o644); err != nil {
		return "", err
	}
	mvn := exec.CommandContext(ctx, "mvn", "--batch-mode", "--quiet", copyDependencies, "-DincludeScope=runtime", "-DoutputDirectory=jars")
	mvn.Dir = work
	if out, err := mvn.CombinedOutput(); err != nil {
		return "", fmt.Errorf("fetching Kafka's jars with Maven: %w\n%s", err, out)
	}
	return dir, os.Rename(filepath.Join(work, "jars"), dir)
}
