package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// pageSize divides every real one, so a page is readable as a whole or not at all.
	pageSize = 4096
	// The kernel's own limits: it refuses a call that goes past them.
	maxArgument  = 32 * 65536
	maxArguments = 6 << 20
)

// A request is one call that waits for an answer. A worker reuses its own.
type request struct {
	notification
	listener listener
	abi      abi
	call     *sysCall
	process  process

	// err is the first failure to read the process; later reads give nothing.
	err   error
	pages [16]page
	links linkCache
}

// A page is a copy of some of the process's memory.
type page struct {
	address uint64
	valid   bool
	data    [pageSize]byte
}

func (r *request) decode() {
	r.process, r.call, r.err = process(r.thread), nil, nil
	for i := range r.pages {
		r.pages[i].valid = false
	}
	for _, abi := range abis() {
		if abi.arch == r.arch {
			r.abi, r.call = abi, abi.find(int(r.number))
		}
	}
}

// hidden reports whether the kernel would not show the process to us.
func (r *request) hidden() bool {
	return r.err != nil && (errors.Is(r.err, unix.EPERM) || errors.Is(r.err, unix.EACCES))
}

func (r *request) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *request) has(arg byte) bool { return strings.IndexByte(r.call.args, arg) >= 0 }

// pointer returns an argument that is an address, or 0 if the call has none such.
func (r *request) pointer(arg byte) uint64 {
	i := strings.IndexByte(r.call.args, arg)
	switch {
	case i < 0:
		return 0
	case r.abi.pointer == 4:
		return uint64(uint32(r.args[i]))
	}
	return r.args[i]
}

// integer returns an argument that is an int in C.
func (r *request) integer(arg byte) int { return int(int32(r.pointer(arg))) }

func (r *request) flags() int { return r.integer(argFlags) | int(r.call.flags) }

// memory returns the bytes from address to the end of their page.
func (r *request) memory(address uint64) []byte {
	if r.err != nil {
		return nil
	}
	start := address &^ (pageSize - 1)
	p := &r.pages[start/pageSize%uint64(len(r.pages))]
	if !p.valid || p.address != start {
		if r.err = readMemory(int(r.process), start, p.data[:]); r.err != nil {
			return nil
		}
		p.address, p.valid = start, true
	}
	return p.data[address-start:]
}

// word reads a number of that many bytes.
func (r *request) word(address uint64, size int) uint64 {
	var word [8]byte
	for n := 0; n < size && r.err == nil; {
		n += copy(word[n:size], r.memory(address+uint64(n)))
	}
	return binary.LittleEndian.Uint64(word[:])
}

// text reads a C string.
func (r *request) text(address uint64, limit int) string {
	var start []byte
	for r.err == nil && len(start) < limit {
		part := r.memory(address + uint64(len(start)))
		if end := bytes.IndexByte(part, 0); end >= 0 {
			return string(start) + string(part[:end])
		}
		start = append(start, part...)
	}
	r.fail(unix.E2BIG)
	return ""
}

// list reads an argv or an environment.
func (r *request) list(address uint64) (list []string) {
	for size := 0; address != 0 && r.err == nil; address += uint64(r.abi.pointer) {
		item := r.word(address, r.abi.pointer)
		if item == 0 {
			break
		}
		list = append(list, r.text(item, maxArgument))
		if size += len(list[len(list)-1]) + 1; size > maxArguments {
			r.fail(unix.E2BIG)
		}
	}
	return list
}

func readMemory(pid int, address uint64, into []byte) error {
	local := unix.Iovec{Base: &into[0]}
	local.SetLen(len(into))
	remote := unix.RemoteIovec{Base: uintptr(address), Len: len(into)}
	_, _, errno := unix.Syscall6(unix.SYS_PROCESS_VM_READV, uintptr(pid), uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
