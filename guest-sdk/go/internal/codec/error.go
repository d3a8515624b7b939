package codec

import "strconv"

// Error is a value that does not fit, and where it is.
type Error struct {
	Path    string // Such as "items[0].qty"; empty for the whole value.
	Problem string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Problem
	}
	return `field "` + e.Path + `": ` + e.Problem
}

// maxPath keeps the message about a cyclic value readable.
const maxPath = 200

// within extends the path as a failure unwinds, so success pays nothing for it.
func (e *Error) within(step string) {
	switch {
	case len(e.Path) > maxPath:
	case e.Path == "" || e.Path[0] == '[':
		e.Path = step + e.Path
	default:
		e.Path = step + "." + e.Path
	}
}

func (e *Error) withinIndex(i int) { e.within("[" + strconv.Itoa(i) + "]") }
