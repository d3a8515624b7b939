// Package realpath finds where a path really leads.
package realpath

import "path/filepath"

// Of returns the absolute path without symbolic links.
func Of(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
