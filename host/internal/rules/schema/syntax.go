package schema

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
)

// NotUTF8 refuses a body that starts as UTF-16 does, which is how some Windows tools save text.
func NotUTF8(body []byte) *problem.Problem {
	if len(body) > 1 && (body[0] >= 0xfe && body[1] >= 0xfe || (body[0] == 0) != (body[1] == 0)) {
		return problem.New(problem.Invalid, "malformed_json", "the body looks like UTF-16; send it as UTF-8")
	}
	return nil
}

func malformed(body []byte, err error) *problem.Problem {
	if p := NotUTF8(body); p != nil {
		return p
	}
	return problem.New(problem.Invalid, "malformed_json", "the body is not acceptable JSON: %s", Cause(err))
}

// Cause words a decoder's error without its Go names.
func Cause(err error) string {
	misfit, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return strings.TrimPrefix(err.Error(), "jsontext: ")
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("there is no field %.100q", misfit.JSONPointer.LastToken())
	case misfit.JSONPointer == "":
		return "it is not a JSON object"
	}
	what := strconv.Quote(misfit.JSONPointer.LastToken())
	if _, err := strconv.Atoi(misfit.JSONPointer.LastToken()); err == nil && misfit.JSONPointer.Parent() != "" {
		what = "each of " + strconv.Quote(misfit.JSONPointer.Parent().LastToken())
	}
	return what + " must be " + kindOf(misfit.GoType)
}

func kindOf(t reflect.Type) string {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == nil:
		return "something else"
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return "an object"
	case t.Kind() == reflect.Slice:
		return "a list"
	case reflect.Zero(t).CanInt(), reflect.Zero(t).CanUint():
		return "a whole number"
	case reflect.Zero(t).CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	}
	return "a " + t.Kind().String()
}

// MaxReplyDepth leaves room to nest a guest's JSON in an answer, which parsers must still read.
const MaxReplyDepth = 1024

// Deeper reports whether JSON is nested more than that deep.
func Deeper(text []byte, depth int) bool {
	if len(text) <= 2*depth || bytes.Count(text, []byte{'['})+bytes.Count(text, []byte{'{'}) <= depth {
		return false
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text))
	for tokens.StackDepth() <= depth {
		if _, err := tokens.ReadToken(); err != nil {
			return false
		}
	}
	return true
}
