package files

import (
	"cmp"
	"strconv"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// editTools change a file in place. In their grammars, the spelling "view" marks a read-only mode.
var editTools = []tool.Tool{
	{Names: "vi vim nvim gvim mvim rvim evim nvi vimdiff vim.basic vim.tiny view rview gview ex", Options: `R|M|m|view c|cmd= S= s=? u= U= i=
		T= t= w= W= q= listen= startuptime= h|help`, Style: tool.Exact, Run: vi},
	{Names: "ed red", Options: "p|prompt= h|help", Run: ed},
	{Names: "nano pico rnano", Options: "v|view T|tabsize= Y|syntax= r|fill= o|operatingdir= C|backupdir= f|rcfile= h|help", Run: edit},
	{Names: "emacs emacsclient xemacs", Options: "l|load= f|funcall= e|eval= s|socket-name=", Style: tool.OneDash, Run: edit},
	{Names: "sudoedit", Options: "u|user= g|group= p|prompt= C|close-from= D|chdir= R|chroot= T|command-timeout=", Run: edit},
	{Names: `editor sensible-editor edit micro hx helix kak joe jed mg ne ee mcedit zile gedit gnome-text-editor kate kwrite mousepad
		leafpad pluma xed geany code codium subl mate zed hexedit hexeditor bvi`, Options: "view", Run: edit},
	{Names: "patch gpatch", Options: `i|input= o|output= d|directory= p|strip= r|reject-file= B|prefix= D|ifdef= F|fuzz= V|version-control=
		Y|basename-prefix= z|suffix= g|get= C|dry-run|check help`, Safe: "C", Run: patch},
}

func edit(c *tool.Call) { openFiles(c, !c.Has("view"), c.Opaque()) }

func openFiles(c *tool.Call, changes bool, script shell.Stream) {
	for _, name := range fileOperands(c) {
		if isStream(name) {
			continue
		}
		if c.Has("g goto") { // FILE:LINE
			name, _, _ = strings.Cut(name, ":")
		}
		if changes {
			save(c, tool.Edit, name, script)
		}
		c.Touch(tool.Read, name)
	}
}

func vi(c *tool.Call) {
	commands := c.Values("c")
	for _, operand := range c.Operands {
		if command, ok := strings.CutPrefix(operand, "+"); ok {
			commands = append(commands, command)
		}
	}
	// -s is a flag in ex mode, where letters after it are further flags.
	if (c.Name == "ex" || c.Has("e E")) && !c.Stdin.Inherited {
		commands = append(commands, c.Stdin.Text())
	}
	if strings.HasSuffix(c.Value("s"), "c") && len(c.Operands) > 0 {
		commands, c.Operands = append(commands, c.Operands[0]), c.Operands[1:]
	}
	script := strings.Join(commands, "\n")
	writes := lineCommands(c, script, true)
	openFiles(c, writes || !c.Has("view") && !strings.HasSuffix(c.Name, "view"), shell.Text(script+"\n"+word.Unknown, c.Inputs()...))
}

func ed(c *tool.Call) {
	script := c.Stdin.Text()
	openFiles(c, lineCommands(c, script, false) || word.HasHole(script), c.Stdin)
}

// lineCommands judges the commands of ed or ex that reach other files or a
// shell, and reports whether the script saves the file being edited.
func lineCommands(c *tool.Call, script string, bars bool) (saves bool) {
	inserting := false
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); inserting {
			inserting = line != "."
			continue
		}
		for line != "" {
			spend(c, line)
			line = strings.TrimLeft(line, ": ")
			line = strings.TrimPrefix(strings.TrimPrefix(line, "silent! "), "silent ")
			if text, ok := strings.CutPrefix(strings.TrimLeft(line, "0123456789$,%. "), "!"); ok {
				runShell(c, text)
				break
			}
			name, argument, _ := strings.Cut(skipAddress(line), " ")
			if text, ok := strings.CutPrefix(argument, "!"); ok && tool.In(name, "r read w write") {
				runShell(c, text)
				break
			}
			if name, line, _ = strings.Cut(name, "|"); line != "" {
				line, argument = line+" "+argument, ""
			} else if bars {
				argument, line, _ = strings.Cut(argument, "|")
			}
			argument, appends := strings.CutPrefix(strings.TrimSpace(argument), ">>")
			file := c.ExpandHome(strings.TrimSpace(argument))
			switch name = strings.TrimSuffix(name, "!"); {
			case tool.In(name, "a i c append insert change"):
				inserting = true
			case tool.In(name, "w W wq write x xit wa wqa xa update sav saveas"):
				saves = saves || file == ""
				c.Touch(writeOrAppend(appends || name == "W"), file)
			case tool.In(name, "r read"):
				c.Touch(tool.Read, file)
			case tool.In(name, "e E edit f"):
				c.Touch(tool.Edit, file)
			}
		}
	}
	return saves
}

func patch(c *tool.Call) {
	// The diff is opened after the change of folder, unless it arrives on stdin.
	if dir, ok := c.Lookup("d"); ok {
		c.Invocation = c.Child(c.Argv...)
		c.Chdir(dir)
	}
	changes := c.Content(cmp.Or(c.Value("input"), c.Operand(1), "-"))
	switch {
	case c.Has("output"):
		read(c, c.Operand(0))
		save(c, tool.Write, c.Value("output"), changes)
	case len(c.Operands) > 0:
		save(c, tool.Edit, c.Operand(0), changes)
	default:
		names := patchedFiles(changes.Text(), c.Value("p"))
		if names == nil && word.HasHole(changes.Text()) {
			names = []string{"./" + word.Unknown}
		}
		for _, name := range names {
			save(c, tool.Edit, name, changes)
		}
	}
}

// patchedFiles returns the names in a diff's headers, without their first strip folders.
func patchedFiles(diff, strip string) []string {
	var names []string
	count, err := strconv.Atoi(strip)
	previous := ""
	for line := range strings.Lines(diff) {
		unified := strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ")
		if unified || strings.HasPrefix(previous, "*** ") && strings.HasPrefix(line, "--- ") {
			for _, header := range [...]string{previous, line} {
				name, _, _ := strings.Cut(strings.TrimSpace(header[len("--- "):]), "\t")
				parts := strings.Split(strings.Trim(name, `"`), "/")
				if err != nil {
					count = len(parts) - 1
				}
				if name != "/dev/null" && count >= 0 && count < len(parts) {
					names = append(names, strings.Join(parts[count:], "/"))
				}
			}
		}
		previous = line
	}
	return names
}
