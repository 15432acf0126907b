// Terminal measures wardsh's pseudo-terminal beside `script -qc`, a bare relay, and
// beside plain bash, and prints a Markdown table. It needs Linux.
//
//	terminal [-memory GB] PATH-TO-WARDSH
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	gigabytes := flag.Int("memory", 0, "also relay this many `GB`, and report the peak memory (10 takes minutes)")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: terminal [-memory GB] PATH-TO-WARDSH")
	}
	program := must(filepath.Abs(flag.Arg(0)))
	home := must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(home)
	text := strings.Repeat("The quick brown fox jumps over the lazy dog, and \x1b[1mbold\x1b[m text goes on a while.\n", bulkSize/80)
	check(os.WriteFile(home+"/text", []byte(text), 0o600))
	check(os.WriteFile(home+"/.bashrc", []byte("PS1='"+prompt+"'\n"), 0o600))

	wardsh, script, bash := start(home, program), start(home, "script", "-qc", "bash", "/dev/null"), start(home, "bash")
	defer bash.close()
	defer script.close()
	defer wardsh.close()

	fmt.Println("| Measure | wardsh | Beside | Result | Target |\n|---|---|---|---|---|")
	throughput := func(name string) {
		ours, theirs := compare(15, wardsh.bulk, script.bulk)
		rate := func(d time.Duration) float64 { return float64(len(text)) / 1e6 / d.Seconds() }
		fmt.Printf("| %s | %.0f MB/s | script %.0f MB/s | %.2f× | at least 0.9× |\n", name, rate(ours), rate(theirs), ratio(theirs, ours))
	}
	echo := func(name string) {
		ours, theirs := compare(1000, wardsh.echo, script.echo)
		fmt.Printf("| %s | %d µs | script %d µs | %.2f× | within 1.2× |\n", name, ours.Microseconds(), theirs.Microseconds(), ratio(ours, theirs))
	}
	enter := func(name string) {
		ours, theirs := compare(300, wardsh.enter, bash.enter)
		fmt.Printf("| %s | %.2f ms | bash %.2f ms | %+.2f ms | at most 3 ms more |\n", name, ms(ours), ms(theirs), ms(ours-theirs))
	}
	throughput("bulk output")
	echo("a keystroke's echo")
	enter("Enter to execution")
	wardsh.run("HISTCONTROL=ignoreboth")
	enter("the same, for a line that the history skips")
	for _, s := range []*shell{wardsh, script, bash} {
		s.run("env bash")
	}
	throughput("bulk output, nested shell")
	echo("a keystroke's echo, nested shell")
	enter("Enter to execution, nested shell")

	const idle = 3 * time.Second
	time.Sleep(time.Second)
	before := wardsh.cpu()
	time.Sleep(idle)
	fmt.Printf("| CPU in %v of idleness | %.2f ms | | | none |\n", idle, ms(wardsh.cpu()-before))

	if *gigabytes > 0 {
		first := wardsh.peakMemory()
		wardsh.run(fmt.Sprintf("for i in {1..%d}; do cat text; done", *gigabytes*1e9/len(text)+1))
		fmt.Printf("| peak memory after %d GB of output | %s | before %s | | flat |\n", *gigabytes, wardsh.peakMemory(), first)
	}
}

const bulkSize = 16e6

// compare returns the medians of two measurements, taken in turns.
func compare(rounds int, a, b func() time.Duration) (time.Duration, time.Duration) {
	var as, bs []time.Duration
	for range rounds {
		as, bs = append(as, a()), append(bs, b())
	}
	slices.Sort(as)
	slices.Sort(bs)
	return as[rounds/2], bs[rounds/2]
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }
func ms(d time.Duration) float64       { return d.Seconds() * 1000 }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
