package toolchain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// CacheVariable moves the folder in which builds keep what is slow to make.
const CacheVariable = "WASMACTOR_BUILD_CACHE"

// CacheDir returns a folder of that cache, which may not exist yet.
func CacheDir(name string) (string, error) {
	if root := os.Getenv(CacheVariable); root != "" {
		return filepath.Abs(filepath.Join(root, name))
	}
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; or set %s to a folder", err, CacheVariable)
	}
	return filepath.Join(root, "wasmactor", name), nil
}

// Cached returns the folder that fill has made from these inputs, and calls it if it has not.
// Builds that run at once share one call. A folder that fill did not finish is never returned.
func Cached(ctx context.Context, progress io.Writer, name string, inputs [][]byte, fill func(dir string) error) (_ string, err error) {
	hash := sha256.New()
	for _, input := range inputs {
		fmt.Fprintf(hash, "%d:%s", len(input), input)
	}
	dir, err := CacheDir(fmt.Sprintf("%s-%x", name, hash.Sum(nil)[:8]))
	if err != nil {
		return "", err
	}
	finished := filepath.Join(dir, ".finished")
	if _, err := os.Stat(finished); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", fmt.Errorf("%w; set %s to a folder that can be written", err, CacheVariable)
	}
	lock := flock.New(dir + ".lock")
	defer func() { err = errors.Join(err, lock.Close()) }()
	if locked, _ := lock.TryLock(); !locked {
		fmt.Fprintf(progress, "waiting for another build to make %s\n", name)
		if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return "", err
		}
	}
	if _, err := os.Stat(finished); err == nil {
		return dir, nil
	}
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(finished, nil, 0o600)
}
