package codec

import "strconv"

// The decoder's functions take a position in the input and return the position
// after what they read, or failed once the error is recorded.
const failed = -1

// peek returns 0 outside the input, which includes at failed.
func (d *Decoder) peek(i int) byte {
	if uint(i) < uint(len(d.in)) {
		return d.in[i]
	}
	return 0
}

// space skips white space, of which there is seldom any.
func (d *Decoder) space(i int) int {
	if uint(i) < uint(len(d.in)) && d.in[i] > ' ' {
		return i
	}
	return d.spaces(i)
}

func (d *Decoder) spaces(i int) int {
	for c := d.peek(i); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = d.peek(i) {
		d.spaced = true
		i++
	}
	return i
}

func (d *Decoder) fail(problem string) int {
	if d.err == nil {
		d.err = &Error{Problem: problem}
	}
	return failed
}

func (d *Decoder) malformed(i int) int {
	if i >= len(d.in) {
		return d.fail("the JSON ends early")
	}
	return d.fail("malformed JSON at byte " + strconv.Itoa(i))
}

func (d *Decoder) mismatch(i int, want string) int {
	if d.skip(i) < 0 {
		return failed
	}
	got := "a number"
	switch d.in[i] {
	case '"':
		got = "a string"
	case '{':
		got = "an object"
	case '[':
		got = "an array"
	case 't', 'f':
		got = "a boolean"
	case 'n':
		got = "null"
	}
	return d.fail("want " + want + ", got " + got)
}

func (d *Decoder) literal(i int, word string) int {
	if end := i + len(word); end <= len(d.in) && view(d.in[i:end]) == word {
		return end
	}
	return d.malformed(i)
}

// finish checks that nothing follows the value that ended at i.
func (d *Decoder) finish(i int) {
	if i != len(d.in) {
		if i = d.spaces(i); i != len(d.in) {
			d.malformed(i)
		}
	}
}

// key reads `"name":`. The name may share the input's memory.
func (d *Decoder) key(i int) (name string, next int) {
	if i = d.space(i); d.peek(i) != '"' {
		return "", d.malformed(i)
	}
	end, escaped := d.stringEnd(i)
	if next = d.space(end); d.peek(next) != ':' {
		return "", d.malformed(next)
	}
	if escaped {
		return unescape(d.in[i+1 : end-1]), next + 1
	}
	return view(d.in[i+1 : end-1]), next + 1
}

// skip checks one value of any depth, without recursion.
func (d *Decoder) skip(i int) int {
	closers := make([]byte, 0, 32)
	for i >= 0 {
		if len(closers) > 0 && closers[len(closers)-1] == '}' {
			_, i = d.key(i)
		}
		i = d.space(i)
		switch c := d.peek(i); c {
		case '{', '[':
			closer := c + 2
			if i = d.space(i + 1); d.peek(i) != closer {
				closers = append(closers, closer)
				continue
			}
			i++
		case '"':
			i, _ = d.stringEnd(i)
		case 't':
			i = d.literal(i, "true")
		case 'f':
			i = d.literal(i, "false")
		case 'n':
			i = d.literal(i, "null")
		default:
			i = d.numberEnd(i)
		}
		for ; len(closers) > 0; i++ {
			if i = d.space(i); d.peek(i) != closers[len(closers)-1] {
				break
			}
			closers = closers[:len(closers)-1]
		}
		if len(closers) == 0 {
			return i
		}
		if d.peek(i) != ',' {
			return d.malformed(i)
		}
		i++
	}
	return failed
}
