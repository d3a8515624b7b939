package actor

import (
	"runtime"
	"strconv"
	"strings"
)

// misuse is a panic of the SDK's about a decision. The handler has returned by
// then, so there is no stack worth showing.
type misuse string

const (
	maxPanicFrames = 5
	sdkPrefix      = "github.com/wasmactor/wasmactor/guest-sdk/go/"
)

// describePanic must be called while the panic's stack is still there.
func describePanic(v any) string {
	if m, ok := v.(misuse); ok {
		return string(m)
	}
	detail := textOf(v)
	var callers [48]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for shown, more := 0, true; more && shown < maxPanicFrames; {
		var f runtime.Frame
		f, more = frames.Next()
		if f.Function == sdkPrefix+"actor.(*Guest).run" {
			break
		}
		if ours(f) {
			continue
		}
		detail += "\n\tat " + lastElement(f.Function) + " (" + lastElement(f.File) + ":" + strconv.Itoa(f.Line) + ")"
		shown++
	}
	return detail
}

// ours reports whether a frame is the runtime's or the SDK's, and so of no help to the author.
func ours(f runtime.Frame) bool {
	for _, prefix := range [...]string{"runtime.", "internal/", sdkPrefix + "actor.", sdkPrefix + "internal/"} {
		if strings.HasPrefix(f.Function, prefix) {
			return true
		}
	}
	// A closure inlined into the author's package takes that package's name.
	_, file, _ := strings.Cut(f.File, "/guest-sdk/go/actor/")
	return file == "part.go" || file == "upcast.go" || file == "migrate.go"
}

func lastElement(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }
