// Rawcall makes one system call, as a compiled helper would, and prints its errno.
//
//	rawcall NUMBER [ARG...]
//
// An argument is a number; ro:PATH or append:PATH for an open file; words:N,N for
// a struct; list:A,B for an argv; pidfd:PID; or else a string. Calls that are
// joined by "then" are made one after the other.
package main

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"
)

// kept holds what the arguments point to.
var kept []unsafe.Pointer

func main() {
	runtime.LockOSThread()
	for rest := append(os.Args[1:], "then"); len(rest) > 0; {
		end := slices.Index(rest, "then")
		var args [7]uintptr
		for i, arg := range rest[:end] {
			args[i] = parse(arg)
		}
		_, _, errno := syscall.Syscall6(args[0], args[1], args[2], args[3], args[4], args[5], args[6])
		os.Stdout.WriteString("errno " + strconv.Itoa(int(errno)) + "\n")
		rest = rest[end+1:]
	}
}

func parse(arg string) uintptr {
	if number, err := strconv.ParseInt(arg, 0, 64); err == nil {
		return uintptr(number)
	}
	switch form, value, _ := strings.Cut(arg, ":"); form {
	case "ro":
		fd, _ := syscall.Open(value, syscall.O_RDONLY, 0)
		return uintptr(fd)
	case "append":
		fd, _ := syscall.Open(value, syscall.O_WRONLY|syscall.O_APPEND, 0)
		return uintptr(fd)
	case "pidfd":
		const pidfdOpen = 434
		fd, _, _ := syscall.Syscall(pidfdOpen, parse(value), 0, 0)
		return fd
	case "words":
		var words []uint64
		for word := range strings.SplitSeq(value, ",") {
			number, _ := strconv.ParseInt(word, 0, 64)
			words = append(words, uint64(number))
		}
		return keep(&words[0])
	case "list":
		list, _ := syscall.SlicePtrFromStrings(strings.Split(value, ","))
		return keep(&list[0])
	}
	text, _ := syscall.BytePtrFromString(arg)
	return keep(text)
}

func keep[T any](pointer *T) uintptr {
	kept = append(kept, unsafe.Pointer(pointer))
	return uintptr(unsafe.Pointer(pointer))
}
