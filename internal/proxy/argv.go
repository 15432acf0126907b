package proxy

import "strings"

// call is a shell's argv, read as the real shell will read it.
type call struct {
	argv []string
	// firstShort and firstOperand are where the long options and the short ones end in argv.
	firstShort, firstOperand int

	command      bool // -c
	fromStdin    bool // -s
	interactive  bool // -i
	login        bool
	verbose      bool
	restricted   bool
	posixMode    bool
	noStartFiles bool // zsh's -f
	noExec       bool // -n, and the other ways of only reading the text
	exits        bool // the shell will print its help or a usage error, and run nothing
	long         []longOption
}

type longOption struct{ name, value string }

// bashLongOptions may be spelled with one dash too.
const bashLongOptions = " debug debugger dump-po-strings dump-strings help init-file login noediting noprofile norc " +
	"posix pretty-print rcfile restricted verbose version wordexp "

func readArgv(argv []string, family family) call {
	c := call{argv: argv, login: strings.HasPrefix(argv[0], "-"), firstShort: 1}
	c.restricted = shellName(argv[0]) == "rbash"
	if family == bash {
		c.readLongOptions()
	}
	next := c.firstShort
	value := func() string {
		if next++; next > len(argv) {
			next = len(argv)
			return ""
		}
		return argv[next-1]
	}
	for ended := false; !ended && next < len(argv) && isOption(argv[next]); {
		arg := value()
		on := arg[0] == '-'
		switch {
		case arg == "-" || arg == "--" || arg == "+" && family == zsh:
			ended = true
			continue
		case len(arg) > 1 && arg[1] == '-':
			if arg == "--emulate" {
				value()
			}
			c.setNamed(arg[2:], on)
			continue
		}
		for i := 1; i < len(arg); i++ {
			switch letter := arg[i]; {
			case letter == 'c':
				c.command = true
			case letter == 's':
				c.fromStdin = on || family == bash
			case letter == 'l':
				c.login = true
			case letter == 'i':
				c.interactive = on
			case letter == 'v':
				c.verbose = on
			case letter == 'f' && family == zsh:
				c.noStartFiles = on
			case letter == 'r':
				c.restricted = true
			case letter == 'n':
				c.noExec = on
			case letter == 'o' && family == zsh && i+1 < len(arg):
				c.setNamed(arg[i+1:], on)
				i = len(arg)
			case letter == 'o':
				c.setNamed(value(), on)
			case letter == 'O' && family == bash:
				value()
			case letter == 'b' && family == zsh:
				ended = true
			}
		}
	}
	c.firstOperand = next
	c.exits = c.exits || c.command && next == len(argv)
	return c
}

func isOption(arg string) bool { return arg != "" && (arg[0] == '-' || arg[0] == '+') }

// readLongOptions reads bash's long options, which come before all others.
func (c *call) readLongOptions() {
	for c.firstShort < len(c.argv) {
		arg := c.argv[c.firstShort]
		option := longOption{name: strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-")}
		if option.name == arg || strings.Contains(arg, " ") || !strings.Contains(bashLongOptions, " "+option.name+" ") {
			return
		}
		c.firstShort++
		switch option.name {
		case "init-file", "rcfile":
			if c.firstShort == len(c.argv) {
				c.exits = true
				return
			}
			option = longOption{"rcfile", c.argv[c.firstShort]}
			c.firstShort++
		case "help", "version":
			c.exits = true
		default:
			c.setNamed(option.name, true)
		}
		c.long = append(c.long, option)
	}
}

// setNamed applies an option given by its name. zsh ignores case, dashes and underscores in those.
func (c *call) setNamed(name string, on bool) {
	name = strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
	name, negated := strings.CutPrefix(name, "no")
	on = on != negated
	switch name {
	case "exec":
		c.noExec = !on
	case "login":
		c.login = on
	case "posix":
		c.posixMode = on
	case "rcs":
		c.noStartFiles = !on
	case "verbose":
		c.verbose = on
	case "restricted":
		c.restricted = on
	case "interactive":
		c.interactive = on
	case "shinstdin", "stdin":
		c.fromStdin = on
	}
}

func (c *call) operands() []string { return c.argv[c.firstOperand:] }
