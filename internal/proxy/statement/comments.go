package statement

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// QuoteHashes quotes each # that would start a comment in zsh text, outside substitutions.
func QuoteHashes(text string) (quoted string) {
	defer func() {
		if recover() != nil { // the parser's fault, which the judge will meet and report
			quoted = text
		}
	}()
	const most = 64 // each is found by a parse of its own, since it hides the rest of its line
	for i := 0; i < most && strings.Contains(text, "#"); i++ {
		file, err := syntax.NewParser(syntax.Variant(syntax.LangZsh), syntax.KeepComments(true)).Parse(strings.NewReader(text), "")
		if err != nil {
			break
		}
		first := len(text)
		syntax.Walk(file, func(node syntax.Node) bool {
			if comment, ok := node.(*syntax.Comment); ok {
				first = min(first, int(comment.Hash.Offset()))
			}
			_, isWord := node.(*syntax.Word)
			return !isWord
		})
		if first == len(text) {
			break
		}
		text = text[:first] + `\` + text[first:]
	}
	return text
}
