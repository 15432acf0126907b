package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func scratchLog(t *testing.T) Log {
	return Log{Path: filepath.Join(t.TempDir(), "state", "audit.jsonl"), RotateAt: rotateAt}
}

func add(t *testing.T, log Log, id, command string) {
	t.Helper()
	if err := log.Append(Record{Time: time.Now(), ID: id, Verdict: "block", Command: command}); err != nil {
		t.Fatal(err)
	}
}

func readIDs(t *testing.T, reader *Reader) (ids []string) {
	t.Helper()
	if err := reader.Read(func(r *Record, _ []byte) { ids = append(ids, r.ID) }); err != nil {
		t.Fatal(err)
	}
	return ids
}

func TestParallelProcessesKeepRecordsWhole(t *testing.T) {
	const writers, each = 64, 10
	log := scratchLog(t)
	log.RotateAt = 1 << 20
	if writer := os.Getenv("AUDIT_WRITER"); writer != "" {
		log.Path = os.Getenv("AUDIT_PATH")
		for i := range each {
			add(t, log, writer+"/"+strconv.Itoa(i), strings.Repeat("x ", 4500))
		}
		return
	}
	var running []*exec.Cmd
	for i := range writers {
		command := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		command.Env = append(os.Environ(), "AUDIT_WRITER="+strconv.Itoa(i), "AUDIT_PATH="+log.Path)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		running = append(running, command)
	}
	for _, command := range running {
		if err := command.Wait(); err != nil {
			t.Error(err)
		}
	}
	reader := log.NewReader(time.Time{})
	defer reader.Close()
	ids := readIDs(t, reader)
	slices.Sort(ids)
	if total := len(ids); total != writers*each || len(slices.Compact(ids)) != total || reader.Damaged > 0 {
		t.Errorf("%d records and %d damaged lines", total, reader.Damaged)
	}
	if _, err := os.Stat(log.generation(1)); err != nil {
		t.Error("never rotated:", err)
	}
}

func TestKilledWritersLoseNoEarlierRecord(t *testing.T) {
	const rounds, writers = 10, 4
	log := scratchLog(t)
	if writer := os.Getenv("AUDIT_WRITER"); writer != "" {
		log.Path = os.Getenv("AUDIT_PATH")
		for i := range 200 {
			id := writer + "/" + strconv.Itoa(i)
			add(t, log, id, strings.Repeat("\x01", maxCommand)) // as JSON, it spans many pages
			fmt.Println("written", id)
		}
		return
	}
	var written []string
	for round := range rounds {
		var all sync.WaitGroup
		reported := make([][]string, writers)
		for i := range writers {
			command := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			command.Env = append(os.Environ(), fmt.Sprintf("AUDIT_WRITER=%d.%d", round, i), "AUDIT_PATH="+log.Path, "TMPDIR="+t.TempDir())
			output, err := command.StdoutPipe()
			if err = errors.Join(err, command.Start()); err != nil {
				t.Fatal(err)
			}
			all.Go(func() {
				for lines := bufio.NewScanner(output); lines.Scan(); {
					if id, ok := strings.CutPrefix(lines.Text(), "written "); ok {
						reported[i] = append(reported[i], id)
						time.AfterFunc(time.Duration(round*writers+i)*20*time.Microsecond, func() { _ = command.Process.Kill() })
					}
				}
				_ = command.Wait()
			})
		}
		all.Wait()
		add(t, log, strconv.Itoa(round), "true")
		written = append(append(written, slices.Concat(reported...)...), strconv.Itoa(round))
	}
	reader := log.NewReader(time.Time{})
	defer reader.Close()
	ids := readIDs(t, reader)
	t.Logf("%d records and %d torn lines", len(ids), reader.Damaged)
	if lost := slices.DeleteFunc(written, func(id string) bool { return slices.Contains(ids, id) }); len(lost) > 0 || len(ids) < rounds*writers {
		t.Errorf("of %d records, these are lost: %v", len(ids), lost)
	}
}

func TestFollowingAcrossRotations(t *testing.T) {
	log := scratchLog(t)
	log.RotateAt = 200
	reader := log.NewReader(time.Time{})
	defer reader.Close()
	next := 0
	for _, burst := range []int{0, 1, 1, 7, 0, 2, 12, 12} {
		var want []string
		for range burst {
			next++
			want = append(want, strconv.Itoa(next))
			add(t, log, strconv.Itoa(next), "true")
		}
		if got := readIDs(t, reader); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if files, _ := os.ReadDir(filepath.Dir(log.Path)); len(files) != generations+1 {
		t.Errorf("%d files are kept", len(files))
	}
}

func TestAHeldLockStopsNobody(t *testing.T) {
	log := scratchLog(t)
	add(t, log, "1", "true")
	holder, err := os.Open(log.Path)
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	if err := unix.Flock(int(holder.Fd()), unix.LOCK_EX); err != nil {
		t.Fatal(err)
	}
	add(t, log, "2", "true")
	reader := log.NewReader(time.Time{})
	defer reader.Close()
	if got := readIDs(t, reader); len(got) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestSyslogGetsWhatTheFileCannotTake(t *testing.T) {
	dir, err := os.MkdirTemp("", "syslog") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "s")
	daemon, err := net.ListenPacket("unixgram", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer daemon.Close()
	record := Record{Time: time.Now(), Verdict: "block", Command: "TOKEN=hunter2 x\ny", Reason: "sends hunter2"}
	if err := (Log{Syslog: []string{socket}}).Append(record); err == nil {
		t.Error("no word of the missing file")
	}
	message := make([]byte, 1<<16)
	_ = daemon.SetReadDeadline(time.Now().Add(time.Minute))
	n, _, err := daemon.ReadFrom(message)
	head, body, _ := bytes.Cut(message[:n], fmt.Appendf(nil, " wardsh[%d]: ", os.Getpid()))
	if err != nil || !bytes.HasPrefix(head, []byte("<84>")) || !json.Valid(body) || bytes.Contains(body, []byte("hunter2")) {
		t.Errorf("got %q, %v", message[:n], err)
	}
}

// FuzzRecord requires that any text makes one line, which the fast reader and encoding/json read alike.
func FuzzRecord(f *testing.F) {
	for _, text := range []string{"ls", "a\n\"b\"\\", "\x1b\x00\xff\u2028😀", `{"verdict":"ask"}`, `{"id": "1", "event": "\/"}`, `{"a":`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want Record
		got.parse([]byte(text))
		line := (&Record{Time: time.Unix(1e9, 0), Verdict: "ask", Command: text, Dir: text, Also: text, Via: Via(text), Run: text}).line()
		if err := json.Unmarshal(line, &want); err != nil || bytes.Count(line, []byte("\n")) != 1 || !got.parse(line) || got != want {
			t.Errorf("%q: got %+v, %v", line, got, err)
		}
	})
}
