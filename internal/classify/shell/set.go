package shell

import (
	"strconv"
	"strings"

	"wardsh/internal/classify/word"
)

// This file holds the builtins that change options and parameters.

// noUnsetKey holds the sign of the latest set -u or set +u.
const noUnsetKey = "\x00nounset"

func (s *Shell) unsetCommand(args []string) {
	given, names := options(args, "")
	for _, name := range names {
		name = word.Plain(name)
		switch variable, _, indexed := strings.Cut(name, "["); {
		case name == "" || word.HasHole(name):
		case given['f'] != "":
			s.put(functionPrefix+name, unsetValue())
		case indexed:
			s.subscripts(name)
			s.put(variable, either(s.get(variable), scalar(word.Unknown, nil)))
		default:
			s.unset(name)
			if fn := s.table[functionPrefix+name]; fn != nil && given['v'] == "" {
				s.put(functionPrefix+name, either(fn, unsetValue()))
			}
		}
	}
}

func (s *Shell) setCommand(args []string) {
	if len(args) == 0 {
		s.print(Text(word.Unknown, Source{Variable: AllVariables}))
	}
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		option := args[0]
		if args = args[1:]; option == "--" || option == "-" {
			s.put(paramsKey, array(args, nil))
			return
		}
		long := ""
		if strings.HasSuffix(option, "o") && len(args) > 0 {
			long, args = args[0], args[1:]
		}
		if strings.Contains(option, "e") || long == "errexit" {
			s.errexit = option[0] == '-'
		}
		if strings.Contains(option, "u") || long == "nounset" {
			s.put(noUnsetKey, scalar(option[:1], nil))
		}
		if strings.Contains(option, "a") || long == "allexport" {
			s.put(allExportKey, unsetValue())
		}
	}
	if len(args) > 0 {
		s.put(paramsKey, array(args, nil))
	}
}

func (s *Shell) shift(args []string) {
	held := s.get(paramsKey)
	params := s.pick(paramsKey, held).items
	count := 1
	if len(args) > 0 {
		var err error
		if count, err = strconv.Atoi(args[0]); err != nil || count < 0 {
			count = s.choose("\x00shift", min(len(params)+1, maxStates))
		}
	}
	if open := (state{items: params[:min(count, len(params))]}).open(); open && count >= len(params) {
		s.put(paramsKey, array([]string{word.Unknown}, held.sources))
	} else if count <= len(params) {
		s.put(paramsKey, array(params[count:], held.sources))
	}
}
