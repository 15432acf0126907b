//go:build e2e && linux

// Package login tries wardsh as a real login shell: behind sshd, and in front of ssh and psql.
//
// The account exists only in sshd's private mount namespace, which takes root.
package login

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"wardsh/internal/proxy/ptytest"
	"wardsh/internal/testbin"
)

func TestMain(m *testing.M) { testbin.Main(m) }

const (
	nobody  = 65534
	uid     = 54321
	blocked = "wardsh: blocked"
)

// site is a scratch folder, with the homes of a local user and of the accounts behind sshd.
type site struct {
	t     *testing.T
	dir   string
	taboo testbin.StandIn
}

func newSite(t *testing.T) *site {
	if os.Getuid() != 0 {
		t.Skip("needs root")
	}
	dir, err := os.MkdirTemp("", "login")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	s := &site{t, dir, testbin.StandIn{Path: dir + "/far/poweroff"}}
	s.sh(fmt.Sprintf(`chmod 755 .; mkdir far near; cp %s far
		echo "PS1='me@near\$ '" >near/.bashrc; echo "PS1='me@far\$ '" >far/.bash_profile; chown -R %d far`,
		testbin.NewStandIn(t, "poweroff").Path, uid))
	t.Cleanup(func() {
		if s.taboo.Ran() {
			t.Error("the taboo ran")
		}
	})
	return s
}

func (s *site) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = s.dir
	cmd.Env = []string{
		"HOME=" + s.dir + "/near", "PATH=" + os.Getenv("PATH"), "TERM=xterm", "LANG=C.UTF-8", "NO_COLOR=1",
		"GIT_SSH_COMMAND=ssh -F " + s.dir + "/config", "RSYNC_RSH=ssh -F " + s.dir + "/config",
	}
	return cmd
}

// sh runs a script that must succeed, and returns its output.
func (s *site) sh(script string) string {
	s.t.Helper()
	output, err := s.command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s\n%v\n%s", script, err, output)
	}
	return string(output)
}

// serve runs a server until the test ends, and waits until the script ready succeeds.
func (s *site) serve(cmd *exec.Cmd, ready string) {
	s.t.Helper()
	log, _ := os.Create(filepath.Join(s.dir, "server.log"))
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGINT)
		_ = cmd.Wait()
	})
	for deadline := time.Now().Add(ptytest.Patience); s.command("sh", "-c", ready).Run() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal(s.sh("cat server.log"))
		}
	}
}

// startSSHD serves two hosts: "guarded", whose login shell is wardsh, and "plain", whose is bash.
func (s *site) startSSHD() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	s.sh(fmt.Sprintf(`ssh-keygen -qt ed25519 -N '' -f host; ssh-keygen -qt ed25519 -N '' -f key
		cp /etc/passwd passwd
		echo "guarded:*:%[1]d:%[1]d::$PWD/far:%[2]s" >>passwd; echo "plain:*:%[1]d:%[1]d::$PWD/far:/bin/bash" >>passwd
		printf '%%s\n' 'ListenAddress 127.0.0.1:%[3]d' "HostKey $PWD/host" "AuthorizedKeysFile $PWD/key.pub" 'PidFile none' \
			'AllowUsers guarded plain' 'StrictModes no' 'UsePAM no' 'PasswordAuthentication no' 'PrintLastLog no' \
			'Subsystem sftp /usr/lib/openssh/sftp-server' >sshd_config
		printf '%%s\n' 'HostName 127.0.0.1' 'Port %[3]d' "IdentityFile $PWD/key" "UserKnownHostsFile $PWD/known" 'IdentityAgent none' \
			'StrictHostKeyChecking accept-new' 'LogLevel error' 'BatchMode yes' 'Host guarded' 'User guarded' 'Host plain' 'User plain' >config`,
		uid, testbin.Path, port))
	s.serve(s.command("unshare", "--mount", "sh", "-ec", `mount --bind passwd /etc/passwd
		mount -t tmpfs -o mode=755 none /run; mount -t tmpfs none /var/log; mkdir /run/sshd
		exec /usr/sbin/sshd -De -f "$PWD/sshd_config"`), "ssh -F config plain true")
}

func TestTransfers(t *testing.T) {
	s := newSite(t)
	s.startSSHD()
	s.sh(`head -c 3000000 /dev/urandom >data
		scp -F config data guarded:a; scp -O -F config guarded:a b; cmp data b
		printf 'put data c\nget c d\n' | sftp -F config -b - guarded; cmp data d
		rsync -a data guarded:e; rsync -a guarded:e f; cmp data f
		ssh -F config guarded cat <data | cmp - data
		ssh -F config guarded git init -q --bare -b main repo
		git init -qb main work; cp data work; git -C work add data; git -C work -c user.name=a -c user.email=a@example.com commit -qm data
		git -C work push -q guarded:repo main; git clone -q guarded:repo copy; cmp data copy/data`)
	if log := s.sh("cat far/.local/state/wardsh/audit.jsonl"); !strings.Contains(log, "git-receive-pack") || !strings.Contains(log, "sftp-server") {
		t.Errorf("the transfers are not in the log:\n%s", log)
	}
}

func TestCommandsAndScripts(t *testing.T) {
	s := newSite(t)
	s.startSSHD()
	for script, want := range map[string]string{
		`ssh -F config guarded 'echo $0 $SHELL; exit 3'`:                            "bash " + testbin.Path + "\n3\n",
		`ssh -F config guarded 'echo a; ./poweroff'`:                                "126\n",
		`printf 'echo $0\n./poweroff\necho b\n' | ssh -T -F config guarded`:         "-bash\n126\n",
		`printf 'read x\nit"s\necho $x\n./poweroff\n' | ssh -F config guarded bash`: "it\"s\n126\n",
		`printf 'echo a\n./poweroff\n' | ssh -F config guarded sh`:                  "a\n126\n",
	} {
		// sshd prints the message of the day first.
		if got := s.sh("{ " + script + "; } 2>/dev/null || echo $?"); !strings.HasSuffix("\n"+got, "\n"+want) {
			t.Errorf("%s\n got %q\nwant %q", script, got, want)
		}
	}
}

// exercise tries the far prompt, and leaves it.
func exercise(terminal *ptytest.Terminal) {
	const prompt = "me@far$ "
	terminal.Expect(prompt)
	for _, keys := range []string{"./poweroff\r", "./powero\t\r", "sleep 1\r./poweroff\r", "echo ./poweroff\r!$\r"} {
		terminal.Send(keys)
		terminal.Expect(blocked, prompt)
	}
	terminal.Send("echo rea''dy; cat >note; echo sa''ved\r")
	terminal.Expect("ready")
	terminal.Send("./poweroff\r\x04")
	terminal.Expect("saved", prompt)
	terminal.Send("wc -c <note; exit 7\r")
	terminal.Expect("11\r")
}

func TestLogin(t *testing.T) {
	s := newSite(t)
	s.startSSHD()
	terminal := ptytest.Start(t, s.command("ssh", "-F", "config", "guarded"))
	exercise(terminal)
	if status := terminal.Wait(); status.ExitStatus() != 7 {
		t.Errorf("status %v", status)
	}
}

func TestUnguardedHostThroughWardsh(t *testing.T) {
	s := newSite(t)
	s.startSSHD()
	terminal := ptytest.Start(t, s.command(testbin.Path))
	terminal.Send("ssh -F config plain\r")
	exercise(terminal)
	if log := s.sh("cat near/.local/state/wardsh/audit.jsonl"); !strings.Contains(log, `"host":"plain"`) {
		t.Errorf("the host is not in the log:\n%s", log)
	}
}

func TestPsql(t *testing.T) {
	s := newSite(t)
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if len(programs) == 0 {
		t.Skip("needs the PostgreSQL server")
	}
	asOwner := func(program string, args ...string) *exec.Cmd {
		cmd := s.command(append([]string{programs[0] + "/" + program}, args...)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		return cmd
	}
	s.sh(fmt.Sprintf("install -d -o %d db", nobody))
	if output, err := asOwner("initdb", "--no-sync", "-U", "owner", "-D", "db/data").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	psql := "psql -h " + s.dir + "/db -U owner "
	s.serve(asOwner("postgres", "-D", "db/data", "-k", s.dir+"/db", "-h", ""), psql+"-c '' postgres")
	s.sh("for db in shop_prod scratch; do " + psql + `-c "create database $db" postgres; ` + psql + "-c 'create table orders as select 1' $db; done")

	const prompt = "shop_prod=# "
	terminal := ptytest.Start(t, s.command(testbin.Path))
	terminal.Send(psql + "shop_prod\r")
	terminal.Expect(prompt)
	for _, keys := range []string{
		"drop table orders;\r", "DROP\rTABLE\rorders;\r", "truncate orders \\g\r", "select 1; delete from orders; select\r",
		"\x1b[200~select 1;\rdrop table orders;\x1b[201~\r", "select 'a;\r';\rrop table orders;\x01d\r", "drop table ord\t;\r",
	} {
		terminal.Send(keys)
		terminal.Expect(blocked, prompt)
	}
	terminal.Send("select 'abandoned;\r")
	terminal.Expect("shop_prod'# ")
	terminal.Send("\x03")
	terminal.Expect(prompt)
	terminal.Send("drop table orders;\r")
	terminal.Expect(blocked, prompt)
	terminal.Send("select 'drop table orders;' as te; -- truncate orders;\r")
	terminal.Expect("(1 row)", prompt)
	terminal.Send("\\c scratch\r")
	terminal.Expect("scratch=# ")
	terminal.Send("drop table orders;\r")
	terminal.Expect("DROP TABLE", "scratch=# ")
	terminal.Send("\\q\r")
	terminal.Expect("me@near$ ")

	piped := fmt.Sprintf(`printf 'select 41+1;\ndrop table orders;\n' | %s -c '%s -tA shop_prod' 2>/dev/null || echo $?`, testbin.Path, psql)
	if got := s.sh(piped + "; " + psql + "-tAc 'select count(*) from orders' shop_prod"); got != "42\n126\n1\n" {
		t.Errorf("got %q", got)
	}
}
