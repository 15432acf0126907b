package shell

import (
	"slices"
	"strconv"
	"strings"

	"wardsh/internal/classify/word"
)

// This file holds the builtins that fill variables.

// maxLinesRead is how much of a file `read` follows line by line. Text that the command itself holds is all read.
const maxLinesRead = 16 << 10

func (s *Shell) inputFor(descriptor string) *input {
	in := s.stdin
	if descriptor != "" && descriptor != "0" {
		if in = s.descriptors[descriptor]; in == nil {
			in = &input{Stream: unknownText()}
		}
	}
	if in.offset == 0 {
		s.ctx.World.Consume(s.invocation(nil, nil), in.Stream)
	}
	return in
}

// nextLine takes a line from in, and says whether there was one.
func (s *Shell) nextLine(in *input, delimiter string) (line string, found truth) {
	text := in.Text()[in.offset:]
	if in.offset > 0 && s.ctx.thrifty() && len(in.Text()) > maxLinesRead/16 || in.offset > maxLinesRead {
		return word.Unknown, maybe
	}
	if text == "" && in.offset > 0 {
		return "", no
	}
	line, _, whole := strings.Cut(text, delimiter)
	if word.Opaque(text) || text == "" {
		return word.Obscure(text), maybe
	}
	s.linesRead++
	in.offset += min(len(text), len(line)+len(delimiter))
	if whole || !word.Known(line) {
		return line, yes
	}
	return line, maybe
}

func (s *Shell) readCommand(args []string) truth {
	given, names := options(args, "adinNptu")
	in := s.inputFor(given['u'])
	delimiter, ok := given['d']
	if !ok {
		delimiter = "\n"
	} else if delimiter == "" {
		delimiter = "\x00"
	}
	line, found := s.nextLine(in, delimiter)
	if given['n'] != "" || given['N'] != "" {
		line, found = word.Obscure(line), maybe
	}
	if given['r'] == "" {
		line = unescape(line, "")
	}
	separators := s.separators()
	if name := given['a'] + given['A']; name != "" {
		s.set(name, array(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(separators, r) }), in.Sources))
		return found
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	blanks := strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\n", r) {
			return r
		}
		return -1
	}, separators)
	for i, name := range names {
		line = strings.Trim(line, blanks)
		field := line
		if end := strings.IndexAny(line, separators); end >= 0 && i < len(names)-1 {
			field, line = line[:end], line[end+1:]
		} else if word.HasHole(line) {
			line = word.Obscure(line)
		} else {
			line = ""
		}
		s.fill(name, scalar(field, in.Sources))
	}
	return found
}

// fill sets a variable whose name was given as an argument.
func (s *Shell) fill(name string, to *value) {
	name = word.Plain(name)
	s.subscripts(name)
	if variable, _, indexed := strings.Cut(name, "["); indexed {
		name, to = variable, either(s.get(variable), to)
	}
	if name != "" {
		s.set(name, to)
	}
}

func (s *Shell) mapfile(args []string) {
	given, names := options(args, "dnOsuCc")
	if callback := given['C']; callback != "" {
		s.perhaps(func() outcome { return s.nested(callback + " " + word.Unknown) })
	}
	in := s.inputFor(given['u'])
	text := in.rest().Text()
	s.ctx.spendOn(text[:min(len(text), MaxText)])
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == 0 })
	s.fill(append(names, "MAPFILE")[0], array(lines, in.Sources))
}

// printfToVariable handles printf -v, and reports whether that is what c is.
func (s *Shell) printfToVariable(c command) bool {
	given, args := options(c.args(), "v")
	name := given['v']
	if name == "" {
		return false
	}
	sources := c.sources
	c.words, c.sources = slices.Concat([]string{"printf", "--"}, args), nil
	s.fill(name, scalar(s.capture(func() { s.program(c) }).Text(), sources))
	return true
}

// clusterKey holds how many letters of the current argument getopts has taken.
const clusterKey = "\x00cluster"

func (s *Shell) getopts(args []string) truth {
	if len(args) < 2 {
		return maybe
	}
	params := args[2:]
	if len(params) == 0 {
		params = s.pick(paramsKey, s.get(paramsKey)).items
	}
	index, err := strconv.Atoi(s.text("OPTIND"))
	if err != nil || index < 1 || index <= len(params) && word.Prefix(params[index-1]) == "" || (state{items: params[:min(max(index-1, 0), len(params))]}).open() && index > len(params) {
		for _, name := range [...]string{args[1], "OPTARG", "OPTIND"} {
			s.fill(name, scalar(word.Unknown, nil))
		}
		return maybe
	}
	advance := func(by, taken int) {
		s.set("OPTIND", scalar(strconv.Itoa(index+by), nil))
		s.put(clusterKey, scalar(strconv.Itoa(taken), nil))
	}
	if index > len(params) || len(params[index-1]) < 2 || params[index-1][0] != '-' {
		return no
	}
	if params[index-1] == "--" {
		advance(1, 0)
		return no
	}
	taken, _ := strconv.Atoi(s.text(clusterKey))
	cluster := params[index-1][min(1+taken, len(params[index-1])-1):]
	letter, rest := cluster[:1], cluster[1:]
	switch valued := strings.Contains(args[0], letter+":"); {
	case valued && rest == "" && index < len(params):
		s.set("OPTARG", scalar(params[index], nil))
		advance(2, 0)
	case valued || rest == "":
		s.set("OPTARG", scalar(rest, nil))
		advance(1, 0)
	default:
		advance(0, taken+1)
	}
	if !strings.Contains(args[0], letter) {
		letter = "?"
	}
	s.fill(args[1], scalar(letter, nil))
	return yes
}
