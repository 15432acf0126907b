package screen

import "github.com/charmbracelet/x/ansi"

// This file applies the controls that move text or the cursor. The rest change nothing that is read.

func (g *grid) control(code byte) {
	switch code {
	case '\b':
		g.moveTo(min(g.x, g.width-1)-1, g.y)
	case '\t':
		g.moveTo(g.x/8*8+8, g.y)
	case '\r':
		g.x = 0
	case '\n', '\v', '\f':
		g.x, g.inTitle = min(g.x, g.width-1), false
		g.lineFeed()
	}
}

func (g *grid) escape(cmd ansi.Cmd) {
	if cmd.Intermediate() != 0 {
		return
	}
	switch g.inTitle = cmd.Final() == 'k'; cmd.Final() {
	case '7':
		g.savedX, g.savedY = g.x, g.y
	case '8':
		g.moveTo(g.savedX, g.savedY)
	case 'D':
		g.lineFeed()
	case 'E':
		g.x = 0
		g.lineFeed()
	case 'M':
		if g.y == g.top {
			g.scroll(g.top, -1)
		} else {
			g.moveTo(g.x, g.y-1)
		}
	case 'c':
		g.blank()
		g.alternate, g.pasting, g.noWrap = false, false, false
	}
}

func (g *grid) csi(cmd ansi.Cmd, params ansi.Params) {
	const largest = 9999
	param := func(i, least int) int {
		value, _, _ := params.Param(i, least)
		return max(least, min(value, largest))
	}
	final, n, x := cmd.Final(), param(0, 1), min(g.x, g.width-1)
	if cmd.Prefix() == '?' && (final == 'h' || final == 'l') {
		for i := range params {
			g.setMode(param(i, 0), final == 'h')
		}
	}
	if cmd.Prefix() != 0 || cmd.Intermediate() != 0 {
		return
	}
	switch final {
	case 'A':
		g.moveTo(x, g.y-n)
	case 'B', 'e':
		g.moveTo(x, g.y+n)
	case 'C', 'a':
		g.moveTo(x+n, g.y)
	case 'D':
		g.moveTo(x-n, g.y)
	case 'E':
		g.moveTo(0, g.y+n)
	case 'F':
		g.moveTo(0, g.y-n)
	case 'G', '`':
		g.moveTo(n-1, g.y)
	case 'd':
		g.moveTo(x, n-1)
	case 'H', 'f':
		g.moveTo(param(1, 1)-1, n-1)
	case 's':
		g.savedX, g.savedY = g.x, g.y
	case 'u':
		g.moveTo(g.savedX, g.savedY)
	case '@':
		g.insertCells(n)
	case 'P':
		g.deleteCells(n)
	case 'X':
		g.eraseCells(x, x+n)
	case 'b':
		for range min(n, g.width) {
			g.print(max(g.last, ' '))
		}
	case 'J', 'K':
		g.erase(param(0, 0), final == 'J')
	case 'L':
		g.scroll(g.y, -n)
	case 'M':
		g.scroll(g.y, n)
	case 'S':
		g.scroll(g.top, n)
	case 'T':
		g.scroll(g.top, -n)
	case 'r':
		bottom := param(1, 0)
		if bottom == 0 || bottom > g.height {
			bottom = g.height
		}
		if n < bottom {
			g.top, g.bottom, g.x, g.y = n-1, bottom-1, 0, 0
		}
	case 'h', 'l':
		const insertMode = 4
		if n == insertMode {
			g.inserting = final == 'h'
		}
	case 'm':
		g.setStyle(len(params), param)
	}
}

func (g *grid) erase(part int, inDisplay bool) {
	const after, before, whole = 0, 1, 2
	if part == after || part == whole {
		g.eraseCells(g.x, g.width)
		if inDisplay {
			clear(g.rows[g.y+1:])
		}
	}
	if part == before || part == whole {
		g.eraseCells(0, g.x+1)
		if inDisplay {
			clear(g.rows[:g.y])
			g.scrolled, g.markY = nil, 0
		}
	}
}

func (g *grid) setMode(mode int, on bool) {
	switch mode {
	case 7:
		g.noWrap = !on
	case 47, 1047, 1049:
		// What was on the main screen is never read again, so it is not kept.
		if g.alternate != on {
			g.blank()
		}
		g.alternate = on
	case 2004:
		g.pasting = on
	}
}

// setStyle follows only whether text is faint or grey.
func (g *grid) setStyle(count int, param func(i, least int) int) {
	const faint, normal, grey, foreground, background, indexed = 2, 22, 90, 38, 48, 5
	for i := 0; i < max(count, 1); i++ {
		switch style := param(i, 0); {
		case style == foreground || style == background:
			if style == foreground {
				g.faint = param(i+1, 0) == indexed && param(i+2, 0) == 8
			}
			if i += 2; param(i-1, 0) != indexed {
				i += 2
			}
		case style == faint || style == grey:
			g.faint = true
		case style == 0 || style == normal || style >= 30 && style <= 39 || style > grey && style <= 97:
			g.faint = false
		}
	}
}
