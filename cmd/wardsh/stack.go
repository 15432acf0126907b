package main

func init() { reserveStack(0) }

// reserveStack has the runtime grow the stack once, while it is nearly empty. Growing
// it step by step in mid-judgement would read the frame tables of every function on it,
// and each of those pages is a fault. The room is never touched, so it costs nothing.
//
//go:noinline
func reserveStack(never int) byte {
	if never == 0 {
		return 0
	}
	var room [48 << 10]byte
	room[never] = 1
	return room[never/2]
}
