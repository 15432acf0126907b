// Package windows knows cmd.exe, PowerShell, WSL and the Windows tools.
//
// The built-in commands of the two shells (del, type, format, Clear-Disk) are not in the
// catalogue, since on Unix those names mean other things. They count only inside their shell.
package windows

import (
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{programs}

// Command returns the argv that runs text on Windows, if text that was sent to
// another machine reads as a command for cmd.exe or PowerShell.
func Command(text string) (argv []string, ok bool) {
	lower := strings.ToLower(text)
	// Either may be the login shell there, and only what stands first in a command tells.
	for _, line := range splitCommands(lower, "&|;{(\n") {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		first := strings.Trim(words[0], "@)}")
		verb, noun, _ := strings.Cut(first, "-")
		switch {
		case findCmdlet(first) != nil && noun != "", tool.In(verb, "get foreach where") && tool.In(noun, "disk volume partition childitem item content object"):
			return []string{"powershell", "-Command", text}, true
		case tool.In(first, "ls cat rm cp mv ri gc gci mi sc ac ni") && slices.ContainsFunc(words, isWindowsPath), strings.Contains(line, "$env:"):
			return []string{"powershell", "-Command", text}, true
		case tool.In(programName(first), "powershell pwsh cmd rd del erase") && len(words) > 1 && strings.ContainsAny(words[1], `-/\`), slices.ContainsFunc(words, isWindowsPath):
			ok = true
		}
	}
	if !ok {
		return nil, false
	}
	return []string{"cmd", "/c", text}, true
}

// isWindowsPath reports whether s starts with a drive, a device's prefix or a variable of cmd's.
func isWindowsPath(s string) bool {
	s = strings.TrimLeft(s, `"'>`)
	return hasDrive(s) && len(s) > 2 && (s[2] == '\\' || s[2] == '/') || strings.HasPrefix(s, `\\.\`) || strings.HasPrefix(s, "%") && strings.Contains(s, `%\`) ||
		strings.HasPrefix(s, `.ssh\`)
}

func hasDrive(s string) bool {
	return len(s) >= 2 && s[1] == ':' && s[0]|0x20 >= 'a' && s[0]|0x20 <= 'z'
}

func programName(spelled string) string {
	name := path.Base(strings.ToLower(strings.ReplaceAll(spelled, `\`, "/")))
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".com")
}

// userProfile stands for the home folder of whoever is logged in to Windows.
const userProfile = `C:\Users\~`

// environment returns the usual value of one of Windows' variables.
func environment(name string) string {
	switch strings.ToLower(name) {
	case "programdata", "allusersprofile":
		return `C:\ProgramData`
	case "userprofile", "home":
		return userProfile
	case "homepath":
		return userProfile[2:]
	case "systemroot", "windir":
		return `C:\Windows`
	case "systemdrive", "homedrive":
		return "C:"
	case "comspec":
		return "cmd"
	}
	return word.Unknown
}

// file returns a Windows path in a form that Call.At resolves.
func file(c *tool.Call, name string) string {
	name = strings.NewReplacer("*.*", word.Star, "*", word.Star, "?", word.One).Replace(strings.TrimPrefix(name, `\\?\`))
	parts := strings.Split(name, `\`)
	switch {
	case strings.HasPrefix(name, `\\.\`):
		return name
	case len(parts) > 4 && tool.In(strings.ToLower(parts[2]), "wsl$ wsl.localhost"):
		return "/" + strings.Join(parts[4:], "/")
	case len(parts) > 3 && parts[0]+parts[1] == "" && len(parts[3]) == 2 && parts[3][1] == '$':
		return parts[3][:1] + `:\` + strings.Join(parts[4:], `\`)
	case hasDrive(name):
		return name[:2] + `\` + name[2:]
	case strings.HasPrefix(name, `\`) && !strings.HasPrefix(name, `\\`):
		return "C:" + name
	}
	if name = strings.Join(parts, "/"); strings.HasPrefix(c.Dir, "/mnt/") && !path.IsAbs(name) {
		name = strings.ToLower(name)
	}
	return c.ExpandHome(name)
}

func touch(c *tool.Call, op tool.Op, tree bool, names ...string) {
	for _, name := range names {
		c.TouchTree(op, tree, file(c, name))
	}
}

func write(c *tool.Call, op tool.Op, name, text string) {
	if !tool.In(strings.ToLower(name), "nul $null") {
		c.Affect(tool.Effect{Op: op, Location: c.At(file(c, name)), Content: shell.Text(text + "\n")})
	}
}

// transfer copies or moves a file. op is what that does to the original.
func transfer(c *tool.Call, op tool.Op, tree bool, from, to string) {
	tree = tree || op == tool.Move
	touch(c, op, tree, from)
	c.Put(c.At(file(c, from)), c.At(file(c, to)), tree, strings.HasSuffix(to, `\`))
}

func rename(c *tool.Call, from, name string) {
	transfer(c, tool.Move, true, from, from[:strings.LastIndexAny(from, `\/`)+1]+name)
}

// start judges a program that one of the Windows shells runs, and returns what it prints.
func start(c *tool.Call, argv []string, stdin string) shell.Stream {
	child := c.Child(append([]string{programName(argv[0])}, argv[1:]...)...)
	switch name := child.Argv[0]; {
	case name == "format":
		child.Argv[0] = "format.com"
	case path.Ext(name) == ".ps1":
		child.Argv = append([]string{"powershell", "-File"}, argv...)
	case path.Ext(name) == ".bat" || path.Ext(name) == ".cmd":
		child.Argv = []string{"cmd", "/c", script(c, argv[0])}
	}
	child.Stdin, child.Captured = shell.Text(stdin), true
	return c.World().Invoke(child)
}

// script returns the text of a script file, which Windows' editors may have saved as UTF-16.
func script(c *tool.Call, name string) string {
	text, ok := c.World().Script(c.At(file(c, name)))
	if !ok {
		if text, ok = strings.CutPrefix(c.Content(file(c, name)).Text(), "\xff\xfe"); !ok {
			return ""
		}
		return fromUTF16([]byte(text))
	}
	return strings.TrimPrefix(text, "\uFEFF")
}

func fromUTF16(encoded []byte) string {
	units := make([]uint16, len(encoded)/2)
	for i := range units {
		units[i] = uint16(encoded[2*i]) | uint16(encoded[2*i+1])<<8
	}
	return word.Clean(string(utf16.Decode(units)))
}
