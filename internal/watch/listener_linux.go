package watch

import (
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A listener is the file on which the kernel reports the calls that the filter holds.
type listener int

// notification is struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number int32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

func (l listener) ioctl(request uintptr, arg unsafe.Pointer) bool {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(arg))
	return errno == 0
}

// next waits for a call. It fails if the caller was interrupted meanwhile.
func (l listener) next(n *notification) bool {
	*n = notification{}
	return l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(n))
}

// pending reports whether the call still waits, so that its thread's id is not someone else's by now.
func (l listener) pending(n *notification) bool {
	return l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id))
}

// answer lets the call go on, or fails it with EPERM.
func (l listener) answer(n *notification, allowed bool) {
	r := response{id: n.id, errno: -int32(unix.EPERM)}
	if allowed {
		r = response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	}
	l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r))
}

// waitUntilUnused returns when the last watched process is gone.
func (l listener) waitUntilUnused() {
	for hangUp := []unix.PollFd{{Fd: int32(l)}}; hangUp[0].Revents == 0; {
		_, _ = unix.Poll(hangUp, -1)
	}
}

// patience is how long every worker may be busy before another one starts.
const patience = 4 * time.Millisecond

// A pool answers a listener. The kernel wakes every waiting thread for each call, so
// one worker is fastest. Others join only while calls are slow, and then leave again.
type pool struct {
	listener listener
	judge    func(*request) (allowed bool)

	idle  atomic.Int32  // workers that wait for a call
	taken atomic.Uint64 // calls so far
	busy  chan struct{} // holds a token when a call was taken since the overseer last looked
}

func (l listener) serve(judge func(*request) bool) {
	// From Linux 6.6, caller and worker can hand one processor back and forth.
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	p := &pool{listener: l, judge: judge, busy: make(chan struct{}, 1)}
	p.hire()
	go p.oversee()
	l.waitUntilUnused()
}

func (p *pool) hire() {
	p.idle.Add(1)
	go p.work()
}

func (p *pool) work() {
	r := &request{listener: p.listener}
	defer r.links.close()
	for {
		if !p.listener.next(&r.notification) {
			continue
		}
		p.idle.Add(-1)
		p.taken.Add(1)
		select {
		case p.busy <- struct{}{}:
			// The runtime takes a goroutine that never yields for a hog, and then polls it every 20 µs.
			runtime.Gosched()
		default:
		}
		r.decode()
		p.listener.answer(&r.notification, r.call == nil || p.judge(r))
		if !p.idle.CompareAndSwap(0, 1) {
			return
		}
	}
}

// oversee adds a worker whenever all are stuck. It sleeps while there are no calls.
func (p *pool) oversee() {
	for range p.busy {
		before := p.taken.Load()
		time.Sleep(patience)
		if p.idle.Load() == 0 && p.taken.Load() == before {
			p.hire()
		}
	}
}
