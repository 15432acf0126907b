package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A job is one process to time.
type job struct {
	argv, env  []string
	dir, stdin string
	status     int // the one that shows it did its work
}

type timing struct{ median time.Duration }

func (t timing) String() string {
	if t.median > 100*time.Millisecond {
		return fmt.Sprintf("%.2f s", t.median.Seconds())
	}
	return fmt.Sprintf("%.2f ms", t.median.Seconds()*1000)
}

func (t timing) over(other timing) float64 { return float64(t.median) / float64(other.median) }

// compare runs the jobs in turn, so that a change in the machine's load falls on all alike.
func compare(rounds int, jobs ...job) []timing {
	times := make([][]time.Duration, len(jobs))
	for range rounds {
		for i, j := range jobs {
			times[i] = append(times[i], j.run())
		}
	}
	results := make([]timing, len(jobs))
	for i := range results {
		slices.Sort(times[i])
		results[i].median = times[i][rounds/2]
	}
	return results
}

func (j job) run() time.Duration {
	null := must(os.OpenFile(os.DevNull, os.O_RDWR, 0))
	defer null.Close()
	stdin := null
	if j.stdin != "" {
		stdin = must(os.Open(j.stdin))
		defer stdin.Close()
	}
	attributes := &syscall.ProcAttr{Dir: j.dir, Env: j.env, Files: []uintptr{stdin.Fd(), null.Fd(), null.Fd()}}
	start := time.Now()
	pid := must(syscall.ForkExec(j.argv[0], j.argv, attributes))
	var wait syscall.WaitStatus
	must(syscall.Wait4(pid, &wait, 0, nil))
	took, status := time.Since(start), wait.ExitStatus()
	if status != j.status {
		check(fmt.Errorf("%.200q ended with %d, not %d", j.argv, status, j.status))
	}
	return took
}

// peak returns a job's peak resident memory in MiB. It asks time(1), because a
// child's own figure would start from this program's.
func peak(j job) float64 {
	report := j.dir + "/peak"
	if _, err := exec.LookPath("/usr/bin/time"); err != nil || runtime.GOOS != "linux" {
		log.Fatal("the memory figures need GNU time, as /usr/bin/time")
	}
	j.argv = slices.Concat([]string{"/usr/bin/time", "-q", "-f", "%M", "-o", report}, j.argv)
	j.run()
	return float64(must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(report))))))) / 1024
}
