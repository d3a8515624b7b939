package powerfs

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// Image is what a disk holds after a cut. It costs little, since it shares the disk's pages.
type Image struct{ root *node }

// Loss says what a cut does to all that is unsynced.
type Loss struct {
	Keep float64 // The chance of each sector, size and change to a folder: 0 loses them all, and 1 is like a kill.
	Seed uint64
}

// RandomLoss is as often total as slight.
func RandomLoss(random *rand.Rand) Loss {
	chances := []float64{0, 0.3, 0.5, 0.7, 0.95}
	return Loss{chances[random.IntN(len(chances))], random.Uint64()}
}

// Images returns what the disks would hold if they all lost power at this instant. They go on working.
func Images(loss Loss, disks ...*Disk) []Image { return images(loss, disks, false) }

// Cut is [Images], after which each of the disks fails every change.
func Cut(loss Loss, disks ...*Disk) []Image { return images(loss, disks, true) }

// Callers that share disks must name them in one order.
func images(loss Loss, disks []*Disk, cut bool) (all []Image) {
	for _, d := range disks {
		d.mu.Lock()
		defer d.mu.Unlock()
	}
	random := rand.New(rand.NewPCG(loss.Seed, 0))
	for _, d := range disks {
		all, d.off = append(all, d.image(random, loss.Keep)), d.off || cut
	}
	return all
}

func (d *Disk) image(random *rand.Rand, chance float64) Image {
	changed, lost := map[*node]map[string]*node{}, map[place]bool{}
	for _, c := range d.unsynced {
		if c.touches(lost) || random.Float64() >= chance {
			c.addTo(lost)
			continue
		}
		c.apply(func(folder *node) map[string]*node {
			if changed[folder] == nil {
				changed[folder] = maps.Clone(folder.safeNames)
			}
			return changed[folder]
		})
	}
	return Image{survivor(d.root, changed, func(f *file) content {
		if chance == 1 {
			return f.seen
		}
		return f.torn(random, chance)
	}, map[*node]*node{})}
}

// survivor copies a tree, with its hard links. Folders that are not in changed have their safe names.
func survivor(n *node, changed map[*node]map[string]*node, contentOf func(*file) content, copies map[*node]*node) *node {
	if copies[n] != nil {
		return copies[n]
	}
	c := &node{mode: n.mode, modified: n.modified}
	if copies[n] = c; !n.isFolder() {
		left := contentOf(&n.file)
		c.seen, c.safe = left.clone(), left.clone()
		return c
	}
	names, found := changed[n]
	if !found {
		names = n.safeNames
	}
	c.names = map[string]*node{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		child := survivor(names[name], changed, contentOf, copies)
		child.parent, child.name, child.links, c.names[name] = c, name, child.links+1, child
	}
	c.safeNames = maps.Clone(c.names)
	return c
}

// Files returns each file's bytes, by path. A folder's path ends in a slash.
func (i Image) Files() map[string]string {
	files := map[string]string{}
	var walk func(prefix string, folder *node)
	walk = func(prefix string, folder *node) {
		for name, n := range folder.names {
			if n.isFolder() {
				files[prefix+name+"/"] = ""
				walk(prefix+name+"/", n)
			} else {
				files[prefix+name] = string(n.safe.read(make([]byte, n.safe.size), 0))
			}
		}
	}
	if i.root != nil {
		walk("", i.root)
	}
	return files
}
