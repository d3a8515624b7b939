package powerfs

import (
	"slices"
	"time"
)

// place is a name in a folder.
type place struct {
	folder *node
	name   string
}

// change gives places their new nodes, or nil, all at once. It never outlasts a cut without the earlier ones to its places.
type change map[place]*node

func (c change) touches(places map[place]bool) bool {
	for p := range c {
		if places[p] {
			return true
		}
	}
	return false
}

func (c change) addTo(places map[place]bool) {
	for p := range c {
		places[p] = true
	}
}

func (c change) apply(namesOf func(folder *node) map[string]*node) {
	for p, n := range c {
		if n == nil {
			delete(namesOf(p.folder), p.name)
		} else {
			namesOf(p.folder)[p.name] = n
		}
	}
}

func (d *Disk) change(c change) {
	for p, n := range c {
		if old := p.folder.names[p.name]; old != nil {
			old.links--
		}
		if p.folder.modified = time.Now(); n != nil {
			n.parent, n.name, n.links = p.folder, p.name, n.links+1
		}
	}
	c.apply(func(folder *node) map[string]*node { return folder.names })
	d.unsynced = append(d.unsynced, c)
}

func (d *Disk) syncFolder(folder *node) {
	var due, left []change
	needed := map[place]bool{}
	for _, c := range slices.Backward(d.unsynced) {
		for p := range c {
			needed[p] = needed[p] || p.folder == folder
		}
		if c.touches(needed) {
			c.addTo(needed)
			due = append(due, c)
		} else {
			left = append(left, c)
		}
	}
	for _, c := range slices.Backward(due) {
		c.apply(func(folder *node) map[string]*node { return folder.safeNames })
	}
	slices.Reverse(left)
	d.unsynced = left
}
