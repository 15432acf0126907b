package watch

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptCaller undoes, in a launcher that sudo started, what sudo did to the caller's
// environment, umask and limits. It takes them, and the link, from the relay, so that
// no secret goes through a file or sudo's log. It returns the caller's identity.
func (p *plan) adoptCaller() (*syscall.Credential, error) {
	if !capable(unix.CAP_SYS_ADMIN) || !capable(unix.CAP_SYS_PTRACE) {
		return nil, errors.New("--sudo needs CAP_SYS_ADMIN and CAP_SYS_PTRACE, which root does not have here")
	}
	relay := process(p.relay)
	link, err := relay.file(p.link)
	if err != nil {
		return nil, fmt.Errorf("reaching the caller: %w", err)
	}
	p.link = link
	if _, err := unix.FcntlInt(uintptr(link), unix.F_SETFD, 0); err != nil {
		return nil, err
	}

	os.Clearenv()
	for _, pair := range relay.strings("environ") {
		name, value, _ := strings.Cut(pair, "=")
		os.Setenv(name, value)
	}
	for resource := range unix.RLIMIT_RTTIME + 1 {
		// The relay's limit on open files is the one that Go raised, not the caller's.
		if limit := new(unix.Rlimit); resource != unix.RLIMIT_NOFILE && unix.Prlimit(p.relay, resource, nil, limit) == nil {
			_ = unix.Setrlimit(resource, limit)
		}
	}
	status := relay.status()
	if umask, err := strconv.ParseUint(status.field("Umask"), 8, 32); err == nil {
		unix.Umask(int(umask))
	}
	users, groups := status.numbers("Uid"), status.numbers("Gid")
	if len(users) == 0 || len(groups) == 0 {
		return nil, errors.New("the caller is gone")
	}
	return &syscall.Credential{Uid: users[0], Gid: groups[0], Groups: status.numbers("Groups")}, nil
}

// dropTo gives up root for good.
func dropTo(user *syscall.Credential) error {
	groups := make([]int, len(user.Groups))
	for i, group := range user.Groups {
		groups[i] = int(group)
	}
	return errors.Join(syscall.Setgroups(groups), syscall.Setgid(int(user.Gid)), syscall.Setuid(int(user.Uid)))
}
