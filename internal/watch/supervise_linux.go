package watch

import (
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// supervise takes the listener from the launcher, and answers it until no watched process is left.
func (p plan) supervise() {
	catchSignals(make(chan os.Signal, 1))
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	// The programs that judging runs, such as git, get none of the rights that Sudo left us.
	_, _, _ = syscall.AllThreadsSyscall(unix.SYS_PRCTL, unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0)

	s, err := newSupervisor(p)
	if err == nil {
		err = letGo(p.control, p.link)
	}
	if err != nil {
		send(p.control, err.Error())
		receive(p.control) // closing with the listener unread would reset the socket, and lose the message
		return
	}
	pid, listener, err := receiveListener(p.control)
	if err != nil {
		return // the launcher failed, and has said why
	}
	s.command = process(pid)
	if p.link != 0 {
		tieToRelay(p.link, pid)
	}
	send(p.control, ready)
	unix.Close(p.control)
	listener.serve(s.judge)
}

// letGo releases what was inherited, so that no pipe, terminal or mount stays busy on our account.
func letGo(keep ...int) error {
	for _, fd := range keep {
		unix.CloseOnExec(fd)
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		if fd <= unix.Stderr {
			err = errors.Join(err, unix.Dup3(int(null.Fd()), fd, 0))
		} else if flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); flags == 0 {
			unix.Close(fd)
		}
	}
	return errors.Join(err, os.Chdir("/"))
}

func receiveListener(control int) (pid int, l listener, err error) {
	text, rights := make([]byte, 16), make([]byte, unix.CmsgSpace(4))
	n, size, _, _, err := unix.Recvmsg(control, text, rights, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, 0, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) == 0 {
		return 0, 0, unix.EBADMSG
	}
	files, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, 0, err
	}
	pid, err = strconv.Atoi(string(text[:n]))
	return pid, listener(files[0]), err
}

// tieToRelay gives the relay the command's pid, and passes on the one signal that it cannot: its own SIGKILL.
func tieToRelay(link, pid int) {
	command, _ := os.FindProcess(pid) // a handle, which no later owner of the pid answers to
	send(link, strconv.Itoa(pid))
	go func() {
		receive(link)
		_ = command.Kill()
	}()
}

// superviseAsAncestor starts the launcher, and stays an ancestor of all that it leaves behind.
func (p plan) superviseAsAncestor() error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	unix.CloseOnExec(p.link)
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	next := p
	next.link, next.control, p.control = 0, theirs, ours
	command, err := spawn(next.argv(roleLaunch), nil)
	unix.Close(theirs)
	if err != nil {
		return err
	}
	if _, err := unix.Setsid(); err != nil {
		return os.NewSyscallError("setsid", err)
	}
	reaped := make(chan struct{})
	go func() {
		reap(command, p.link)
		close(reaped)
	}()
	p.supervise()
	<-reaped
	return nil
}

// reap collects children until there are none, and sends each change of the command's status to the relay.
func reap(command, link int) {
	relay, _ := os.FindProcess(os.Getppid())
	for {
		var info unix.Siginfo
		if err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WSTOPPED|unix.WNOWAIT, nil); errors.Is(err, unix.ECHILD) {
			return
		}
		const pidOffset = 16 // of si_pid, which unix.Siginfo does not name
		pid := int(*(*int32)(unsafe.Add(unsafe.Pointer(&info), pidOffset)))
		if session, err := unix.Getsid(pid); err != nil || session == os.Getpid() {
			time.Sleep(time.Millisecond) // a program that judging ran, and is about to wait for
			continue
		}
		var status unix.WaitStatus
		if got, _ := unix.Wait4(pid, &status, unix.WUNTRACED|unix.WNOHANG, nil); got != pid || pid != command {
			continue
		}
		send(link, strconv.Itoa(int(status)))
		if !status.Stopped() {
			command = 0
			_ = relay.Signal(unix.SIGCONT) // it may have stopped with the command
		}
	}
}
