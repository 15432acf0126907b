package shell

import (
	"slices"
	"strings"
	"sync"

	"wardsh/internal/classify/word"
)

// Stream is what flows through a pipe or sits in a file. The zero Stream is empty.
type Stream struct {
	// Sources are the variables and files that the text came from.
	Sources []Source
	// Inherited marks wardsh's own stdin, whose text has yet to arrive.
	Inherited bool
	// Opened is the file that the shell redirected from. It is read only if the program takes its stdin.
	Opened *Location

	text string
	// later supplies the text on demand, so that a file is read only if somebody looks at it.
	later func() string
	// parts are the streams that this one joins. They are copied only once, however often the whole is added to.
	parts []Stream
}

// Text returns a stream that holds text, which is a word.
func Text(text string, sources ...Source) Stream { return Stream{text: text, Sources: sources} }

// Later returns a stream whose text is worked out when it is first wanted.
func Later(text func() string, sources ...Source) Stream {
	return Stream{later: sync.OnceValue(text), Sources: sources}
}

// Text returns the stream's content, with holes for what cannot be known.
func (s Stream) Text() string {
	switch {
	case s.Inherited:
		return word.Unknown
	case s.later != nil:
		return s.later()
	}
	return s.text
}

// Map returns the stream that filter makes of s.
func (s Stream) Map(filter func(string) string) Stream {
	return Later(func() string { return filter(s.Text()) }, s.Sources...)
}

// IsZero reports whether s is the zero Stream.
func (s Stream) IsZero() bool {
	return s.text == "" && s.later == nil && !s.Inherited && len(s.Sources) == 0
}

// Concat returns the streams one after another. Past the limit on text, the rest cannot be read.
func Concat(streams ...Stream) Stream {
	streams = slices.DeleteFunc(slices.Clone(streams), Stream.IsZero)
	if len(streams) == 0 {
		return Stream{}
	}
	if len(streams) == 1 && !streams[0].Inherited {
		return streams[0]
	}
	var sources []Source
	for _, s := range streams {
		sources = MergeSources(sources, s.Sources)
	}
	joined := Later(func() string { return flatten(streams) }, sources...)
	joined.parts = streams
	return joined
}

// maxParts bounds the pieces of one text, which doubling can multiply beyond counting.
const maxParts = 1 << 20

func flatten(parts []Stream) string {
	var all strings.Builder
	for pending, taken := [][]Stream{parts}, 0; len(pending) > 0; taken++ {
		top := &pending[len(pending)-1]
		if len(*top) == 0 {
			pending = pending[:len(pending)-1]
			continue
		}
		if all.Len() > MaxText || taken > maxParts {
			return all.String() + word.Decoded
		}
		next := (*top)[0]
		if *top = (*top)[1:]; next.parts != nil {
			pending = append(pending, next.parts)
		} else {
			text := next.Text()
			if all.WriteString(text); word.Opaque(text) {
				all.WriteByte('\n') // Output that cannot be seen still ends its last line.
			}
		}
	}
	return all.String()
}

// Metered returns s, with the making of its text counted against the judgement's allowance.
func (c *Context) Metered(s Stream) Stream {
	if s.later == nil || s.parts != nil {
		return s
	}
	return s.Map(func(text string) string {
		c.Spend(len(text) / 128)
		return text
	})
}

// maxSources bounds how many origins one value remembers; the oldest are forgotten.
const maxSources = 64

// MergeSources returns the sources that are in a or in b.
func MergeSources(a, b []Source) []Source {
	if len(a) == 0 {
		return b
	}
	a = slices.Clip(a)
	for _, source := range b {
		if !slices.Contains(a, source) {
			a = append(a, source)
			a = a[max(0, len(a)-maxSources):]
		}
	}
	return a
}
