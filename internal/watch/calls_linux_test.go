package watch

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// Each call is made on a plain file, which shows that its number and arguments are right, and then on a protected one.
func TestEachWayToChangeAFile(t *testing.T) {
	const acl = "system.posix_acl_access words:0x0006000100000002,0x00040004ffffffff,0x00040020ffffffff,0xffffffff 28 0"
	calls := []string{
		"open $F 1", "open $F 0x200", "creat $F 0644", "openat ro:$D $N 2", "openat2 ro:$D $N words:1,0,0 24",
		"openat2 ro:$D /../$N words:1,0,0x10 24",
		"unlink $F", "unlinkat ro:$D $N 0",
		"rename $F gone", "rename other $F", "renameat ro:$D $N -100 gone", "renameat -100 other ro:$D $N",
		"renameat2 -100 other ro:$D $N 2", "renameat2 ro:$D $N -100 other 2",
		"truncate $F 0", "truncate64 $F 0 0 0", "ftruncate 7 0", "ftruncate64 7 0 0 0",
		"chmod $F 0666", "fchmod ro:$F 0666", "fchmodat ro:$D $N 0666",
		"setxattr $F " + acl, "lsetxattr $F " + acl, "fsetxattr ro:$F " + acl,
		"removexattr $F system.posix_acl_access", "lremovexattr $F system.posix_acl_access", "fremovexattr ro:$F system.posix_acl_access",
		"chown $F 7 7", "chown32 $F 7 7", "lchown $F 7 7", "lchown32 $F 7 7", "fchown ro:$F 7 7", "fchown32 ro:$F 7 7",
		"fchownat ro:$D $N 7 7 0", "fchownat ro:$F '' 7 7 0x1000",
	}
	for _, a := range abis() {
		t.Run(fmt.Sprint(a.pointer*8, "bit"), func(t *testing.T) {
			inEach(t, func(w *world) {
				protected := w.work + "/vault/file"
				w.write(protected, "text", 0o600)
				w.protect("vault")
				for _, call := range calls {
					script := w.raw(a, call)
					if script == "" || strings.Contains(call, "chown") && !w.root {
						continue
					}
					// The file on descriptor 7 is opened before the watch begins.
					on := func(file string) string {
						return w.output(w.unwatched("/bin/sh", "-ec", `export F=`+file+`; export D=${F%/*} N=${F##*/}
							echo text > other; echo text > plain; exec 7>> "$F" "$WARDSH" _watch -- /bin/sh sh -c "$0"`, script))
					}
					if output := on(w.work + "/plain"); output != errno(0)+"status 0" && !strings.Contains(output, errno(unix.EOPNOTSUPP)) &&
						!strings.Contains(output, errno(unix.ENODATA)) {
						w.Errorf("%s on a plain file: %s", call, output)
					}
					if output := on(protected); !strings.Contains(output, errno(unix.EPERM)) || !strings.Contains(output, "(vault.") {
						w.Errorf("%s on a protected file: %s", call, output)
					}
					if info, err := os.Stat(protected); err != nil || info.Mode() != 0o600 || w.read(protected) != "text" {
						w.Fatalf("%s changed the protected file", call)
					}
				}
			}, asRoot, asUser)
		})
	}
}

func TestEachWayToMakeAName(t *testing.T) {
	inEach(t, func(w *world) {
		w.protect("vault")
		w.write(w.work+"/vault/old", "", 0o644)
		for i, call := range []string{
			"link plain $F", "linkat -100 plain -100 $F 0", "symlink plain $F", "symlinkat plain -100 $F",
			"mknod $F 010644 0", "mknodat -100 $F 010644 0", "openat -100 $F 0xc1 0644", "mkdir $F 0755", "mkdirat -100 $F 0755",
		} {
			if script := w.raw(abis()[0], call); script != "" {
				w.expect(w.passes(fmt.Sprint("F=new", i, "; ", script)), errno(0))
				w.stops("vault.", "F=vault/new; "+script)
				w.expect(w.passes("F=vault/old; "+script), errno(unix.EEXIST))
			}
		}
	}, asUser)
}

func TestRealPaths(t *testing.T) {
	inEach(t, func(w *world) {
		w.prepare(`ln -s "$KEY" link; ln -s link chain; ln -s ../home/.ssh folder; mkdir -p a/b; ln -s a/b deep; ln -s loop loop`)
		for _, script := range []string{
			`echo x > link`, `echo x > chain`, `echo x > folder/id_ed25519`, `echo x > folder/../.ssh/./id_ed25519`,
			`echo x > deep/../../../home//.ssh/id_ed25519`, `cd folder; echo x > id_ed25519`,
			`exec 5< "$KEY"; echo x > /dev/fd/5`, `exec 5< folder; echo x > /proc/self/fd/5/id_ed25519`,
			`cd ~; echo x > /proc/self/cwd/.ssh/id_ed25519`, `echo x > /proc/self/root$KEY`,
			w.raw(abis()[0], "linkat -100 $KEY -100 hard 0") + "; echo x > hard", w.raw(abis()[0], "renameat -100 $HOME/.ssh -100 moved"),
		} {
			w.stops("ssh.key.", script)
		}
		w.passes(`rm link hard; mv folder renamed; rm renamed; echo x > /dev/null; echo x > deep/../file; test -f a/file`)
		w.passes(`(echo x > /dev/stderr) 2>&1 | cat; ! (echo x > loop) 2> /dev/null`)
	})
}

func TestAProtectedFolderThatIsALink(t *testing.T) {
	inEach(t, func(w *world) {
		w.prepare(`mv ~/.ssh ../keys; ln -s ../keys ~/.ssh`)
		w.stops("ssh.key.", `echo x > "$KEY"`)
	}, asUser)
}

func TestADeviceIsKnownByItsNumber(t *testing.T) {
	inEach(t, func(w *world) {
		const noDriver = 61 // kept for local use
		if strings.Contains(w.read("/proc/devices"), fmt.Sprintf("\n%3d ", noDriver)) {
			w.Skip("the number is in use")
		}
		w.must(unix.Mknod(w.work+"/notes.txt", unix.S_IFBLK|0o600, int(unix.Mkdev(noDriver, 200))))
		w.stops("disk.", `echo x > notes.txt`)
		w.passes(`rm notes.txt`)
	}, asRoot)
}

func TestAChrootHasItsOwnFiles(t *testing.T) {
	inEach(t, func(w *world) {
		w.write(w.work+"/jail/srv/vault/file", "text", 0o644)
		w.write(w.work+"/jail"+w.work+"/vault/file", "text", 0o644)
		w.protect("vault", "jail/srv")
		native := abis()[0]
		unlink := func(file string) string {
			return fmt.Sprint(w.raw(native, "chroot jail then "), unix.SYS_UNLINKAT, " -100 ", file, " 0")
		}
		w.expect(w.passes(unlink(w.work+"/vault/file")), errno(0)+errno(0))
		w.stops("vault.", unlink("/../srv/vault/file"))
	}, asRoot)
}

func TestExec(t *testing.T) {
	inEach(t, func(w *world) {
		w.prepare(`ln -s "$BIN/wipefs" tidy; printf 'clean:\n\t@$(BIN)/$(subst x,e,wipxfs) -a /dev/sdzz\n' > Makefile`)
		for action, scripts := range map[string][]string{
			"power.off": {`"$BIN/$(echo fforewop | rev)"`, w.raw(abis()[0], "execveat ro:$BIN poweroff list:x 0 0"), w.raw(abis()[0], `execve $BIN/poweroff 0 0`)},
			"disk.":     {`./tidy -a /dev/sdzz`, `cd /dev; "$BIN/wipefs" -a sdzz`, w.raw(abis()[0], "execveat ro:$BIN/wipefs '' list:x,-a,/dev/sdzz 0 0x1000")},
		} {
			for _, script := range scripts {
				w.stops(action, script)
			}
		}
		w.expect(w.log(), `"door":"watch"`, `"agent":"tester"`, `"verdict":"block"`, `wipefs -a /dev/sdzz`)

		// What is missing, only data, or only an ask is not the watch's business.
		w.passes(`! "$BIN/missing/poweroff" 2> /dev/null; /bin/echo poweroff; "$BIN/reboot"; /bin/true $(seq 30000)`)
		if !w.ran("reboot") {
			w.Error("an ask was enforced")
		}
		w.needs("make")
		w.stops("disk.", "make clean")
	})
}

func TestExecHasItsOwnEnvironment(t *testing.T) {
	inEach(t, func(w *world) {
		w.write(w.dir+"/bin/psql", "#!/bin/sh\n", 0o755)
		w.passes(`"$BIN/psql" -c 'drop table users'`)
		w.stops("database.production.", `PGHOST=db.prod.invalid "$BIN/psql" -c 'drop table users'`)
	}, asUser)
}

func TestExecFrom32Bits(t *testing.T) {
	inEach(t, func(w *world) {
		w.stops("disk.", w.raw(abis()[1], "execve $BIN/wipefs list:x,-a,/dev/sdzz list:A=b"))
	}, asUser)
}

func TestOneRefusalForOneAttempt(t *testing.T) {
	inEach(t, func(w *world) {
		output := w.sh(`PATH=$BIN:$BIN/. wipefs -a /dev/sdzz`)
		w.expect(output, "Operation not permitted", "status 126")
		if n := strings.Count(w.log(), `"block"`); n == 0 || n != strings.Count(output, "wardsh: blocked") {
			w.Errorf("%d records for:\n%s", n, output)
		}
	}, asUser)
}

// The magic numbers are wrong, so the kernel would refuse these calls too.
func TestPowerOffBySystemCall(t *testing.T) {
	inEach(t, func(w *world) {
		reboot := func(command uint32) string { return w.raw(abis()[0], fmt.Sprint("reboot 0 0 ", command)) }
		w.stops("power.off", reboot(unix.LINUX_REBOOT_CMD_POWER_OFF))
		w.stops("power.off", reboot(unix.LINUX_REBOOT_CMD_HALT))
		w.passes(reboot(unix.LINUX_REBOOT_CMD_RESTART))
	}, asRoot, asUser)
}

func TestNoWayAroundThroughIOUring(t *testing.T) {
	inEach(t, func(w *world) {
		w.expect(w.passes(w.raw(abis()[0], "io_uring_setup 1 0")), errno(unix.ENOSYS))
	}, asUser)
}

func TestBadArgumentsGetTheKernelsAnswer(t *testing.T) {
	inEach(t, func(w *world) {
		for call, want := range map[string]unix.Errno{
			"unlinkat -100 8 0": unix.EFAULT, "unlinkat 99 x 0": unix.EBADF, "unlinkat -100 '' 0": unix.ENOENT,
			"unlinkat -100 " + strings.Repeat("x/", 5000) + " 0": unix.ENAMETOOLONG, "execve /bin/true 8 8": unix.EFAULT,
		} {
			w.expect(w.passes(w.raw(abis()[0], call)), errno(want))
		}
	}, asUser)
}

func TestTheExceptionIsTheSupervisors(t *testing.T) {
	inEach(t, func(w *world) {
		w.stops("disk.", `HOSTWARDEN_GUARD_DISABLE=localhost "$BIN/wipefs" -a /dev/sdzz`)
		w.stops("ssh.key.", `HOME=/nowhere sh -c 'echo x > "$KEY"'`)
		w.env = append(w.env, "HOSTWARDEN_GUARD_DISABLE=localhost")
		w.passes(`"$BIN/wipefs" -a /dev/sdzz; echo x > "$KEY"`)
		if !w.ran("wipefs") {
			w.Error("the exception did not hold")
		}
		w.expect(w.log(), "wipefs -a /dev/sdzz")
	}, asUser)
}

func TestABrokenPolicyRunsNothing(t *testing.T) {
	inEach(t, func(w *world) {
		w.write(w.work+"/.wardsh.toml", "no_such_key = 1\n", 0o644)
		w.expect(w.sh(`"$BIN/reboot"`), "no_such_key", "status 126")
		if w.ran("reboot") {
			w.Error("it ran unwatched")
		}
	})
}
