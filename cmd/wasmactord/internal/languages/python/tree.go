package python

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing/fstest"
)

// maxFileSize passes over what is no source or small table, such as a database beside the project.
const maxFileSize = 16 << 20

// readTree copies files into memory. They lose their times, modes and inode
// numbers, which the interpreter would otherwise keep in the module's memory.
func readTree(source fs.FS, leaveOut func(name string) bool) (fstest.MapFS, error) {
	tree := fstest.MapFS{}
	var visit fs.WalkDirFunc
	visit = func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__pycache__" || leaveOut != nil && leaveOut(name):
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case entry.IsDir():
			return nil
		}
		switch info, missing := fs.Stat(source, name); {
		case missing != nil: // A broken link, or an editor's passing file.
		case info.IsDir(): // A link to a folder. The system's limit on links ends a ring of them.
			err = fs.WalkDir(source, name, visit)
		case info.Mode().IsRegular() && info.Size() <= maxFileSize:
			tree[name] = &fstest.MapFile{Mode: 0o444}
			tree[name].Data, err = fs.ReadFile(source, name)
		}
		return err
	}
	return tree, fs.WalkDir(source, ".", visit)
}

// contents lists a tree's names and bytes, as inputs of [toolchain.Cached].
func contents(tree fstest.MapFS) (inputs [][]byte) {
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		inputs = append(inputs, []byte(name), tree[name].Data)
	}
	return inputs
}
