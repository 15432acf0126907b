package shell

import "strings"

// salvage judges text that no parser to hand can read, as foreign code: line by
// line, and where a line will not parse either, each stretch between separators.
func (s *Shell) salvage(from source, text string) {
	line := from.firstLine
	for rest := text; rest != ""; line++ {
		var next string
		next, rest, _ = strings.Cut(rest, "\n")
		from.firstLine = line
		s.salvagePieces(from, next, ";&", "|()`", "{}")
	}
}

// salvagePieces judges text whole if it parses, and else the pieces between each kind of separator in turn.
func (s *Shell) salvagePieces(from source, text string, separators ...string) {
	if s.tryPiece(from, text) {
		return
	}
	if len(separators) == 0 {
		s.tryPiece(from, strings.NewReplacer(`"`, "", "'", "", "${", "", "<<", "<").Replace(text))
		return
	}
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators[0], r) }) {
		if piece = strings.TrimLeft(piece, " \t!"); strings.HasPrefix(piece, `"`) || strings.HasPrefix(piece, "'") {
			if strings.Index(piece[1:], piece[:1]) == len(piece)-2 && !strings.ContainsAny(piece, "$`") {
				continue // a string in some other language, as in print("halt")
			}
		}
		for _, keyword := range [...]string{"if ", "then ", "elif ", "else ", "while ", "until ", "do ", "time ", "{ "} {
			piece = strings.TrimPrefix(piece, keyword)
		}
		s.salvagePieces(from, piece, separators[1:]...)
	}
}

func (s *Shell) tryPiece(from source, text string) bool {
	p := s.ctx.parseOnce(text, s.dialect)
	if p.err == nil {
		s.perhaps(func() outcome { return s.runParsed(from, p.text, p.stmts) })
	}
	return p.err == nil
}
