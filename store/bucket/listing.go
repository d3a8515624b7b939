package bucket

import (
	"regexp"
	"slices"
	"time"
)

const (
	timeLayout = "20060102T150405.000Z"
	// maxPrefix leaves room for a name in S3's 1,024 bytes.
	maxPrefix = 800
)

var namePattern = regexp.MustCompile(`^([0-9T.]{19}Z)_([[:alnum:]]+)_([[:alnum:]-]+)_(?:full|after_([[:alnum:]-]+))\.backup$`)

// Object is a backup in a folder.
type Object struct {
	Time time.Time
	// Series says who made it. Nobody extends or prunes another's chains.
	Series     string
	ID, Parent string
	Size       int64
}

// Name sorts by time.
func (o Object) Name() string {
	kind := "full"
	if o.Parent != "" {
		kind = "after_" + o.Parent
	}
	return o.Time.UTC().Format(timeLayout) + "_" + o.Series + "_" + o.ID + "_" + kind + ".backup"
}

// ParseName reports whether a name is a backup's.
func ParseName(name string) (Object, bool) {
	parts := namePattern.FindStringSubmatch(name)
	if parts == nil {
		return Object{}, false
	}
	at, err := time.Parse(timeLayout, parts[1])
	return Object{Time: at, Series: parts[2], ID: parts[3], Parent: parts[4]}, err == nil
}

// Listing is backups, the oldest first. Two may have one parent, if a deposed owner finished its upload.
type Listing []Object

func (l Listing) sort() {
	slices.SortStableFunc(l, func(a, b Object) int { return a.Time.Compare(b.Time) })
}

// Of returns those of one series.
func (l Listing) Of(series string) Listing {
	return slices.DeleteFunc(slices.Clone(l), func(o Object) bool { return o.Series != series })
}

// chains returns a function that gives the chain that ends with a backup, or nil if a link is missing.
func (l Listing) chains() func(Object) []Object {
	byID := make(map[string]Object, len(l))
	for _, o := range l {
		byID[o.ID] = o
	}
	return func(o Object) []Object {
		chain := []Object{o}
		for o.Parent != "" {
			parent, found := byID[o.Parent]
			if !found || len(chain) > len(l) {
				return nil
			}
			o, chain = parent, append(chain, parent)
		}
		slices.Reverse(chain)
		return chain
	}
}

// Latest returns the whole chain that ends with the latest backup that is wanted, or nil.
func (l Listing) Latest(wanted func(Object) bool) []Object {
	chainOf := l.chains()
	for _, o := range slices.Backward(l) {
		if wanted(o) {
			if chain := chainOf(o); chain != nil {
				return chain
			}
		}
	}
	return nil
}

// Surplus returns what is not in the chain of the backup just made, nor in the latest others, keep in all.
// Increments come before their parents, so whatever a failure leaves can still be restored.
// Unless the listing shows the whole of that first chain, nothing is surplus.
func (l Listing) Surplus(made Object, keep int) (surplus []Object) {
	chainOf := l.chains()
	own := l.Latest(func(o Object) bool { return o.ID == made.ID })
	if own == nil {
		return nil
	}
	kept, oldest, lengths := map[string]bool{own[0].ID: true}, own[0].Time, map[string]int{}
	var broken []Object
	for _, o := range slices.Backward(l) {
		switch chain := chainOf(o); {
		case chain == nil:
			broken = append(broken, o)
		case kept[chain[0].ID] || len(kept) < keep:
			if kept[chain[0].ID] = true; chain[0].Time.Before(oldest) {
				oldest = chain[0].Time
			}
		default:
			surplus, lengths[o.ID] = append(surplus, o), len(chain)
		}
	}
	slices.SortStableFunc(surplus, func(a, b Object) int { return lengths[b.ID] - lengths[a.ID] })
	// Someone may yet put a recent one's parent back.
	return append(surplus, slices.DeleteFunc(broken, func(o Object) bool { return !o.Time.Before(oldest) })...)
}
