package classify

import (
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// disk is this machine's file system, which a judgement only ever looks at.
type disk struct {
	spend func(steps int)
	seen  map[string]entry
	texts map[string]string
}

// entry is what is at a path, without following a link there.
type entry struct {
	kind  tool.Kind
	link  string
	block bool // a block device
}

// syscallWork is what one look at the file system costs.
const syscallWork = 3

func visible(at shell.Location) bool {
	return at.Host.Local() && strings.HasPrefix(at.Path, "/") && word.Known(at.Path)
}

func (d *disk) entry(name string) entry {
	if found, ok := d.seen[name]; ok {
		return found
	}
	d.spend(syscallWork)
	found := entry{kind: tool.Missing}
	switch info, err := os.Lstat(name); {
	case os.IsPermission(err):
		found.kind = tool.Uncertain
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		found.kind = tool.Special
		found.link, _ = os.Readlink(name)
	case info.IsDir():
		found.kind = tool.Folder
	case info.Mode().IsRegular():
		found.kind = tool.Regular
	default:
		found.kind, found.block = tool.Special, info.Mode().Type() == fs.ModeDevice
	}
	if d.seen == nil {
		d.seen = map[string]entry{}
	}
	d.seen[name] = found
	return found
}

// isDevice reports whether a resolved path is a block device that keeps data, whatever it is called.
func (d *disk) isDevice(at shell.Location) bool {
	return visible(at) && d.entry(at.Path).block && !strings.HasPrefix(at.Path, "/dev/zram")
}

// read returns up to limit bytes of a regular file. It opens nothing else: a
// pipe would hang, a device may act on being opened, and some files in /proc are consumed.
func (d *disk) read(name string, limit int) (string, bool) {
	if d.entry(name).kind != tool.Regular || strings.HasPrefix(name, "/proc/") || strings.HasPrefix(name, "/sys/") {
		return "", false
	}
	descriptor, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return "", false
	}
	defer syscall.Close(descriptor)
	var info syscall.Stat_t
	if syscall.Fstat(descriptor, &info) != nil {
		return "", false
	}
	content := make([]byte, min(info.Size, int64(limit)))
	n, _ := io.ReadFull(rawFile(descriptor), content)
	d.spend(4*syscallWork + n/256)
	return string(content[:n]), true
}

// maxPayload is how far data is read past its first NUL. What follows is binary, such as an installer's archive.
const maxPayload = 64 << 10

// script returns a file's content as a word, up to just past the limit on text.
func (d *disk) script(name string) (text string, ok bool) {
	if text, ok = d.texts[name]; ok {
		return text, true
	}
	if text, ok = d.read(name, shell.MaxText+1); !ok {
		return word.Unknown, false
	}
	if text = word.Clean(text); len(text) > shell.MaxText {
		text += "\n" + word.Decoded
	}
	if d.texts == nil {
		d.texts = map[string]string{}
	}
	d.texts[name] = text
	return text, true
}

// data is script for a file that is read by a tool, which makes nothing of a long binary one.
func (d *disk) data(name string) string {
	switch start, ok := d.read(name, 2*maxPayload); {
	case ok && len(start) < 2*maxPayload:
		return word.Clean(start)
	case ok && strings.Contains(start[:maxPayload], "\x00"):
		return word.Clean(start) + "\n" + word.Decoded
	}
	text, _ := d.script(name)
	return text
}

// rawFile reads a descriptor without the poller that os.File would start, which costs more than the read.
type rawFile int

func (f rawFile) Read(buffer []byte) (int, error) {
	n, err := syscall.Read(int(f), buffer)
	if n <= 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

// maxNames bounds how many names one glob or one look into a folder may go through.
const maxNames = 2048

func (d *disk) names(folder string, limit int) []string {
	descriptor, err := syscall.Open(folder, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(descriptor), folder)
	defer file.Close()
	names, _ := file.Readdirnames(limit)
	d.spend(4*syscallWork + len(names)/4)
	return names
}

// glob returns the paths that match a pattern, from as many names as maxNames allows.
func (d *disk) glob(pattern string) []string {
	if word.HasHole(pattern) || strings.Contains(pattern, word.Deep) {
		return nil
	}
	matches, allowed := []string{"/"}, maxNames
	for element := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
		var next []string
		for _, folder := range matches {
			if word.Known(element) {
				next = append(next, path.Join(folder, element))
				continue
			}
			if allowed <= 0 {
				break
			}
			names := d.names(folder, allowed)
			allowed -= 16 + len(names)
			for _, name := range names {
				if word.MatchName(element, name) {
					next = append(next, path.Join(folder, word.Clean(name)))
				}
			}
		}
		matches = next
	}
	return matches
}
