package screen

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// maxScrolled bounds the cells that are kept above the screen.
const maxScrolled = 1 << 20

// cell is one place on the screen. Its zero value has never been written, or was erased.
type cell struct {
	char  rune // or filler
	faint bool
}

// filler is the second half of a wide character, or the place that one did not fit in.
const filler = -1

// row holds its cells only as far as they have been written.
type row struct {
	cells   []cell
	wrapped bool // the text went on in the next row
	ended   bool // typing began in the next row, so even if this one is full, its line ends here
}

// grid holds the cells. Combining characters, which take none, are left out.
type grid struct {
	width, height int
	rows          []row
	scrolled      []row
	x, y          int // x is width when the next character will wrap
	savedX        int
	savedY        int
	top, bottom   int // the rows that scroll
	markY         int // the row of the last Mark; negative once it has scrolled off
	last          rune

	faint, inserting, noWrap bool
	alternate, pasting       bool
	inTitle                  bool // within screen's ESC k ... ESC \
}

func (g *grid) resize(width, height int) {
	const largest = 4096
	if width <= 0 || height <= 0 {
		width, height = 80, 24
	}
	width, height = min(width, largest), min(height, largest)
	if excess := g.y + 1 - height; excess > 0 {
		g.rows, g.y, g.markY = g.rows[excess:], height-1, g.markY-excess
	}
	g.rows = append(g.rows, make([]row, max(0, height-len(g.rows)))...)[:height]
	g.width, g.height, g.top, g.bottom, g.x = width, height, 0, height-1, min(g.x, width)
}

func (g *grid) blank() {
	clear(g.rows)
	g.scrolled, g.x, g.y, g.markY, g.top, g.bottom = nil, 0, 0, 0, 0, g.height-1
	g.faint, g.inserting, g.inTitle = false, false, false
}

func (g *grid) moveTo(x, y int) { g.x, g.y = max(0, min(x, g.width-1)), max(0, min(y, g.height-1)) }

func (g *grid) print(char rune) {
	width := 1
	if char > '~' {
		width = (&runewidth.Condition{}).RuneWidth(char)
	}
	if width == 0 || width > g.width || g.inTitle {
		return
	}
	if g.x+width > g.width && g.noWrap {
		g.x = g.width - width
	} else if g.x+width > g.width {
		if g.x < g.width {
			g.put(filler)
		}
		g.rows[g.y].wrapped = true
		g.x = 0
		g.lineFeed()
	}
	if g.inserting {
		g.insertCells(width)
	}
	g.put(char)
	if g.last = char; width == 2 {
		g.put(filler)
	}
}

func (g *grid) put(char rune) {
	r := &g.rows[g.y]
	for len(r.cells) <= g.x {
		r.cells = append(r.cells, cell{})
	}
	r.cells[g.x], r.ended = cell{char, g.faint}, false
	g.x++
}

func (g *grid) lineFeed() {
	if g.y != g.bottom {
		g.y = min(g.y+1, g.height-1)
		return
	}
	if g.top == 0 && !g.alternate {
		if len(g.scrolled)*g.width > maxScrolled {
			g.scrolled = slices.Delete(g.scrolled, 0, len(g.scrolled)/2)
		}
		g.scrolled = append(g.scrolled, g.rows[0])
		g.markY--
	}
	g.scroll(g.top, 1)
}

// scroll moves the rows from first to the bottom margin up by n, or down if n is negative.
func (g *grid) scroll(first, n int) {
	if first < g.top || first > g.bottom {
		return
	}
	region := g.rows[first : g.bottom+1]
	if n >= 0 {
		clear(region[copy(region, region[min(n, len(region)):]):])
		return
	}
	n = min(-n, len(region))
	copy(region[n:], region)
	clear(region[:n])
}

func (g *grid) insertCells(n int) {
	if r := &g.rows[g.y]; g.x < len(r.cells) {
		r.cells = slices.Insert(r.cells, g.x, make([]cell, min(n, g.width))...)
		r.cells = r.cells[:min(len(r.cells), g.width)]
	}
}

func (g *grid) deleteCells(n int) {
	if r := &g.rows[g.y]; g.x < len(r.cells) {
		r.cells = slices.Delete(r.cells, g.x, min(g.x+n, len(r.cells)))
	}
}

func (g *grid) eraseCells(from, to int) {
	r := &g.rows[g.y]
	clear(r.cells[min(from, len(r.cells)):min(to, len(r.cells))])
	if to >= g.width && from < g.width {
		r.wrapped = false
	}
}

// continues reports whether the next row is more of r's line. A full row counts,
// since tmux and some line editors move to the next row themselves.
func (g *grid) continues(r row) bool {
	return r.wrapped || !r.ended && len(r.cells) == g.width && r.cells[g.width-1].char > ' '
}

// endRowAbove keeps output that happens to fill its row from being taken for the start of the prompt.
func (g *grid) endRowAbove() {
	switch {
	case g.alternate: // tmux wraps a long prompt itself
	case g.y > 0:
		g.rows[g.y-1].ended = true
	case len(g.scrolled) > 0:
		g.scrolled[len(g.scrolled)-1].ended = true
	}
}

func (g *grid) view(sinceMark bool) View {
	at := func(i int) row {
		if i < 0 {
			return g.scrolled[len(g.scrolled)+i]
		}
		return g.rows[i]
	}
	first := g.y
	for first > -len(g.scrolled) && (sinceMark && first > g.markY || g.continues(at(first-1))) {
		first--
	}
	view := View{Alternate: g.alternate, Pasting: g.pasting}
	var line strings.Builder
	for y := first; y < g.height; y++ {
		r := at(y)
		cells, joined := r.cells, g.continues(r) && y < g.height-1
		if y == g.y {
			left := min(g.x, len(cells))
			writeCells(&line, cells[:left], g.x)
			view.Row, view.Column = len(view.Lines), line.Len()
			cells = cells[left:]
		}
		switch {
		case y < g.y && joined:
			writeCells(&line, cells, g.width)
		case y < g.y:
			writeCells(&line, g.withoutRightPrompt(cells, 0), 0)
		case joined:
			writeCells(&line, withoutSuggestion(cells), 0)
		default:
			writeCells(&line, withoutSuggestion(g.withoutRightPrompt(cells, len(r.cells)-len(cells))), 0)
		}
		if !joined {
			view.Lines = append(view.Lines, line.String())
			if line.Reset(); y >= g.y && !sinceMark {
				break
			}
		}
	}
	return view
}

// writeCells writes cells as text, padded with blanks to at least width.
func writeCells(line *strings.Builder, cells []cell, width int) {
	for len(cells) > width && cells[len(cells)-1].char == 0 {
		cells = cells[:len(cells)-1]
	}
	for _, c := range cells {
		if c.char != filler {
			line.WriteRune(max(c.char, ' '))
		}
	}
	line.WriteString(strings.Repeat(" ", max(0, width-len(cells))))
}

// withoutRightPrompt drops text that stands apart at the right margin. The cells start at column offset.
func (g *grid) withoutRightPrompt(cells []cell, offset int) []cell {
	end := len(cells)
	for end > 0 && cells[end-1].char == 0 {
		end--
	}
	if offset+end >= g.width-2 {
		for i := end - 1; i > 0; i-- {
			if cells[i].char == 0 && (cells[i-1].char == 0 || cells[i-1].char == ' ') {
				return cells[:i]
			}
		}
	}
	return cells
}

// withoutSuggestion drops the faint text with which a shell offers to finish a line.
func withoutSuggestion(cells []cell) []cell {
	for len(cells) > 0 && (cells[len(cells)-1].faint || cells[len(cells)-1].char == 0) {
		cells = cells[:len(cells)-1]
	}
	return cells
}
