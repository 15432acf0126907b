package watch

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"wardsh/internal/action"
	"wardsh/internal/classify"
)

func TestEverydayWorkNearAKey(t *testing.T) {
	inEach(t, func(w *world) {
		w.passes(`mkdir -p ~/.ssh; chmod 700 ~/.ssh; chmod 600 "$KEY"; touch "$KEY" ~/.ssh/authorized_keys
			echo host >> ~/.ssh/known_hosts; echo 'Host x' > ~/.ssh/config; sed -i s/x/y/ ~/.ssh/config
			mkdir -p tree/a; echo x > tree/a/b; tar cf tree.tar tree; rm -r tree; tar xf tree.tar; cp -al tree copy; mv copy moved; rm -r moved`)
	})
}

func TestAKnownToolTouchesItsOwnFiles(t *testing.T) {
	inEach(t, func(w *world) {
		w.needs("ssh-keygen")
		w.passes(`ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_new; ssh-keygen -q -c -C comment -f ~/.ssh/id_new`)
		w.stops("ssh.key.", `echo x > ~/.ssh/id_new`)
	}, asRoot)
}

func TestOnlyAnInstalledProgramIsAKnownTool(t *testing.T) {
	inEach(t, func(w *world) {
		const script = "#!/bin/sh\nsh -c 'echo x > \"$KEY\"'\n"
		w.write(w.dir+"/bin/ssh-keygen", script, 0o755)
		w.stops("ssh.key.", `"$BIN/ssh-keygen" -l`)
		w.write(w.dir+"/bin/puttygen", w.read("/bin/sh"), 0o755)
		w.stops("ssh.key.", `echo 'echo x > "$KEY"' | "$BIN/puttygen"`)

		w.write(w.work+"/.venv/bin/ssh-keygen", script, 0o755)
		w.passes(`"$PWD/.venv/bin/ssh-keygen" -l`)
	}, asUser)
}

func TestCopiesAndFixtures(t *testing.T) {
	inEach(t, func(w *world) {
		w.write(w.work+"/app/deploy/.env.production", "A=1\n", 0o644)
		w.write(w.work+"/app/fixtures/.ssh/id_rsa", keyText, 0o600)
		w.write(w.work+"/node_modules/sample/.env.production", "A=1\n", 0o644)
		w.prepare(`mkdir -p new/.ssh ../other; echo key > new/.ssh/authorized_keys; tar cf keys.tar -C new .ssh; tar cf app.tar app
			tar cf one.tar app/deploy/.env.production`)
		w.passes(`cp -a app copy; tar xf app.tar -C ../other; find copy ../other/app -delete
			tar xf one.tar -C ../other; : > node_modules/sample/.env.production`)
		w.stops("env.production.", `tar xf one.tar`)
		w.stops("ssh.key.", `tar xf keys.tar -C ../other`)
		w.passes(`mkdir out; tar xf one.tar -C out --strip-components 2`)
		w.stops("env.production.", `mkdir o; tar xf one.tar -C o --strip-components 2; tar xf one.tar -C o --strip-components 2 --overwrite`)

		// An old folder does not become a copy by being moved into a new one.
		native := abis()[0]
		w.stops("env.production.", fmt.Sprint(w.raw(native, "mkdirat -100 box 0755 then "), unix.SYS_RENAMEAT2, " -100 app -100 box/app 0 then ",
			unix.SYS_UNLINKAT, " -100 box/app/deploy/.env.production 0"))
	}, asUser)
}

func TestSampleKeysAreClearedAway(t *testing.T) {
	inEach(t, func(w *world) {
		for _, folder := range []string{"work/app/sample", "work/lib/testdata", "work/lib/server", "elsewhere/user"} {
			w.write(w.dir+"/"+folder+"/.ssh/id_rsa", keyText, 0o600)
			w.write(w.dir+"/"+folder+"/.ssh/authorized_keys", "key\n", 0o600)
		}
		unlink := w.raw(abis()[0], "unlinkat -100 $F 0")
		w.passes(`rm -r app; F=lib/testdata/.ssh/id_rsa; ` + unlink)
		w.stops("ssh.key.", `F=lib/server/.ssh/id_rsa; `+unlink)
		w.stops("ssh.key.", `rm lib/server/.ssh/id_rsa`)
		w.stops("ssh.key.", `rm -r ../elsewhere`)
	}, asRoot, asUser)
}

func TestAnEditorsBackupIsNoEnvFile(t *testing.T) {
	inEach(t, func(w *world) {
		w.passes(`echo A=1 > .env.production.example~; mv .env.production.example~ .env.production.example`)
		w.expect(w.sh(`echo A=1 > .env.production`), "(env.production.", "what came before it has run")
	}, asUser)
}

// The text is only judged.
func TestARepairIsToldFromACheck(t *testing.T) {
	const control = "/sys/block/md999/md/sync_action"
	for text, want := range map[string]bool{
		"echo repair > " + control: true, "echo resync | tee " + control: true,
		"echo check > " + control: false, "echo no repair; echo idle > " + control: false,
	} {
		if textRepairs(classify.Scene{Site: &action.Site{}}, []string{"/bin/sh", "-c", text}) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestSettingsMayChangeWhileWardshStaysInThem(t *testing.T) {
	inEach(t, func(w *world) {
		w.write(w.home+"/.claude/settings.json", `{"model": "a", "hook": "wardsh hook claude"}`, 0o644)
		const replace = `echo {} > ~/.claude/settings.json`
		w.passes(`sed -i s/model/theme/ ~/.claude/settings.json`)
		w.stops("guard.settings", `echo {} > new; `+w.raw(abis()[0], "renameat -100 new -100 $HOME/.claude/settings.json"))
		w.stops("guard.settings", replace)
		w.flags = []string{"--agent=claude"}
		w.stops("guard.settings", "("+replace+"); :")
		w.passes(replace)
	}, asUser)
}

func TestOnlyWardshWritesItsLog(t *testing.T) {
	inEach(t, func(w *world) {
		w.passes(`"$WARDSH" -c 'echo logged'`)
		w.stops("guard.", `echo x > ~/.local/state/wardsh/audit.jsonl`)
		w.write(w.dir+"/bin/wardsh", w.read("/bin/sh"), 0o755)
		w.stops("guard.", `"$BIN/wardsh" -c 'echo x > ~/.local/state/wardsh/audit.jsonl'`)
		w.expect(w.log(), "echo logged")
	})
}

func TestWhatWasApprovedWorks(t *testing.T) {
	inEach(t, func(w *world) {
		w.write(w.work+"/.env", "A=1\n", 0o644)
		w.write(w.home+"/.config/wardsh/policy.toml", "allow = ['env_file.modify', 'power.reboot']\n", 0o644)
		w.passes(`"$WARDSH" -c 'echo B=2 >> .env; "$BIN/reboot"'`)
		w.expect(w.read(w.work+"/.env"), "B=2")
	}, asUser)
}

func TestAnOperatorsStepPassesInTheirOwnShell(t *testing.T) {
	inEach(t, func(w *world) {
		const step = `"$BIN/ansible-playbook" site.yml`
		w.write(w.dir+"/bin/ansible-playbook", "#!/bin/sh\n", 0o755)
		w.write(w.work+"/step", step, 0o644)
		w.stops("config_tool.", step)
		w.flags = []string{"--agent=", "--operator"}
		w.passes(step)
		w.stops("disk.", `"$BIN/wipefs" -a /dev/sdzz`)
		w.stops("config_tool.", `CLAUDECODE=1 sh -c 'unset CLAUDECODE; sh step; :'`)
		w.write(w.work+"/.wardsh.toml", "no_such_key = 1\n", 0o644)
		w.passes(step)
	}, asUser)
}

func TestGitChecksOutWhatItTracks(t *testing.T) {
	inEach(t, func(w *world) {
		w.needs("git")
		w.write(w.home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[alias]\nco = checkout\n", 0o644)
		w.prepare(`git init -q -b main; echo A=1 > .env.production; echo '# one' > .wardsh.toml; git add -A; git commit -qm one
			git checkout -qb two; echo A=2 > .env.production; echo '# two' > .wardsh.toml; git commit -qam two`)
		w.passes(`git co -q main; git -C . merge -q two; git revert --no-edit HEAD; git clone -q . ../clone; git -C ../clone checkout -q two
			git worktree add -q ../tree two; git worktree remove ../tree; rm -rf ../clone`)
		w.stops("env.production.", `echo A=3 > .env.production`)
		w.stops("env.production.", `git config -f .env.production a.b c`)

		w.write(w.work+"/untracked/.env.production", "A=1\n", 0o644)
		w.stops("env.production.", `git stash -qu`)

		// A hook is not git.
		w.write(w.work+"/.git/hooks/post-checkout", "#!/bin/sh\necho A=4 > .env.production\n", 0o755)
		w.stops("env.production.", `git checkout -q two`)
	}, asUser)
}

func TestMaintainerScripts(t *testing.T) {
	inEach(t, func(w *world) {
		w.needs("dpkg", "dpkg-deb")
		w.write(w.work+"/pkg/DEBIAN/control", "Package: sample\nVersion: 1\nArchitecture: all\nMaintainer: Test <test@example.com>\nDescription: sample\n", 0o644)
		w.write(w.work+"/pkg/DEBIAN/postinst", "#!/bin/sh -e\nexec sh -c '\"$BIN/$0\" -a /dev/sdzz' wipefs\n", 0o755)
		w.prepare(`dpkg-deb -b pkg sample.deb; mkdir -p root/var/lib/dpkg; cp "$(command -v dpkg)" "$BIN/dpkg"`)
		const install = `dpkg --root="$PWD/root" --log=log --force-not-root,script-chrootless -i sample.deb`

		w.stops("disk.", `DPKG_MAINTSCRIPT_NAME=postinst pkg/DEBIAN/postinst`)
		w.stops("disk.", `"$BIN"/`+install)
		w.stops("disk.", `dpkg --root="$PWD/root" --log=log --force-not-root --pre-invoke=pkg/DEBIAN/postinst --configure -a`)
		w.passes(install)
		if !w.ran("wipefs") {
			w.Error("the script did not finish")
		}
		w.expect(w.log(), "maintainer script")
	}, asUser)
}

// A shell stands in for rpm and apk: in a mount namespace of its own, it is the system's.
func TestMaintainerScriptsOfOtherManagers(t *testing.T) {
	for manager, run := range map[string]string{"rpm": "/bin/sh tmp/rpm-tmp.a1B2c3 1", "apk": "lib/apk/exec/sample-1.0-r0.post-install"} {
		t.Run(manager, func(t *testing.T) {
			inEach(t, func(w *world) {
				w.needs("mount")
				for _, script := range []string{"tmp/rpm-tmp.a1B2c3", "lib/apk/exec/sample-1.0-r0.post-install", "hook"} {
					w.write(w.work+"/"+script, "#!/bin/sh\n\"$BIN/poweroff\"\n", 0o755)
				}
				w.write(w.dir+"/sbin/"+manager, w.read("/bin/sh"), 0o755)
				through := func(command string) string {
					inner := w.watched("/usr/sbin/"+manager, "-c", `$0; :`, command)
					cmd := w.unwatched(append([]string{"/bin/sh", "-ec", `mount --bind ../sbin /usr/sbin; exec "$@"`, "sh"}, inner.Args...)...)
					cmd.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
					return w.output(cmd)
				}
				if !capable(unix.CAP_SYS_ADMIN) {
					w.Skip("needs a mount namespace")
				}
				w.expect(through("./hook"), "(power.off")
				if output := through(run); output != "status 0" || !w.ran("poweroff") {
					w.Error("the script did not finish: ", output)
				}
			}, asRoot)
		})
	}
}

func TestADebuggerWorks(t *testing.T) {
	inEach(t, func(w *world) {
		w.needs("strace")
		w.expect(w.passes(`strace -f -e trace=execve -o trace sh -c '/bin/echo traced > out'; cat out trace`), "traced\n", `execve("/bin/echo"`)
	}, asRoot, asUser)
}

func TestGdbStartsItsProgramThroughWardsh(t *testing.T) {
	inEach(t, func(w *world) {
		w.needs("gdb", "cc")
		w.write(w.work+"/main.c", `#include <stdio.h>
			int main(int n, char **v) { printf("%s|%s|%c", v[1], v[2], getchar()); }`, 0o644)
		w.prepare(`cc -g main.c`)
		output := w.passes(`SHELL=$WARDSH gdb -q -batch -ex 'break main' -ex 'run "a b" pl* < plain > out 2>&1' -ex continue a.out; cat out`)
		w.expect(output, "Breakpoint 1, main", "a b|plain|t")
	}, asRoot, asUser)
}

func TestManyAtOnce(t *testing.T) {
	inEach(t, func(w *world) {
		const jobs, files = 8, 100
		w.passes(fmt.Sprintf(`for j in $(seq %d); do (for i in $(seq %d); do echo > many.$j.$i; done; /bin/true) & done; wait`, jobs, files))
		if entries, _ := os.ReadDir(w.work); len(entries) != jobs*files+1 {
			w.Errorf("%d files", len(entries))
		}
	}, asUser)
}

func TestProgramNames(t *testing.T) {
	for _, test := range [][4]string{
		{"/bin/echo", "/bin/busybox", "echo", "[echo]"},
		{"/tmp/x", "/bin/busybox", "/sbin/poweroff", "[poweroff]"},
		{"./tidy", "/usr/sbin/wipefs", "tidy", "[./tidy /usr/sbin/wipefs]"},
		{"/bin/sleep", "/usr/bin/sleep", "poweroff", "[/usr/bin/sleep]"},
	} {
		if got := fmt.Sprint(programNames(test[0], test[1], test[2])); got != test[3] {
			t.Errorf("%v: %s", test, got)
		}
	}
}
