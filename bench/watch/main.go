// Watch measures what the run-time watch costs, against the same work unwatched,
// and prints a Markdown table.
//
//	go run ./bench/watch [-rounds N] PATH-TO-WARDSH
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"wardsh/internal/watch"
)

const files = 10_000

// A workload is a shell script, in which $0 is this program. It starts in an empty folder.
type workload struct {
	name, script string
	target       string
}

var workloads = []workload{
	{"1,000 execs from a shell loop", `i=0; while [ $i -lt 1000 ]; do /bin/true; i=$((i+1)); done`, "1.10×"},
	{"cold `go build`", `printf 'package main\nimport "fmt"\nfunc main() { fmt.Println() }\n' > main.go; GOCACHE=$PWD/cache go build main.go`, "1.10×"},
	{"create and delete 10,000 small files", `"$0" -work write`, "1.75×"},
	{"read a file 100,000 times", `"$0" -work read`, "1.00×"},
}

func main() {
	rounds := flag.Int("rounds", 7, "pairs of runs for each workload")
	only := flag.Int("only", 0, "run only the workload of this number, from 1")
	work := flag.String("work", "", "do the work of a workload, read or write, and measure nothing")
	flag.Parse()
	var err error
	switch {
	case *work == "write":
		err = writeFiles()
	case *work == "read":
		err = readFiles()
	case flag.NArg() != 1 || *rounds < 1 || *only < 0 || *only > len(workloads):
		err = errors.New("usage: watch [-rounds N] [-only N] PATH-TO-WARDSH")
	case *only > 0:
		err = report(flag.Arg(0), workloads[*only-1:*only], *rounds)
	default:
		err = report(flag.Arg(0), workloads, *rounds)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func writeFiles() error {
	for i := range files {
		if err := os.WriteFile(strconv.Itoa(i), []byte("a small file\n"), 0o644); err != nil {
			return err
		}
	}
	for i := range files {
		if err := os.Remove(strconv.Itoa(i)); err != nil {
			return err
		}
	}
	return nil
}

func readFiles() error {
	err := os.WriteFile("file", []byte("a small file\n"), 0o644)
	for i := 0; i < 10*files && err == nil; i++ {
		_, err = os.ReadFile("file")
	}
	return err
}

func report(wardsh string, workloads []workload, rounds int) error {
	if err := watch.Available(); err != nil {
		fmt.Println("The watch is off here:", err)
		return nil
	}
	wardsh, err := filepath.Abs(wardsh)
	if err != nil {
		return err
	}
	prefixes := [2][]string{{}, {wardsh, watch.Subcommand, "--", "/bin/sh"}}
	fmt.Printf("| Work (median of %d pairs) | Unwatched | Watched | Ratio | Target |\n|---|--:|--:|--:|--:|\n", rounds)
	for _, w := range workloads {
		var seconds [2][]float64
		var ratios []float64
		for round := range rounds {
			// Each side goes first in turn, since a run leaves the file system work to do.
			for _, side := range [2]int{round % 2, 1 - round%2} {
				took, err := measure(prefixes[side], w.script)
				if err != nil {
					return fmt.Errorf("%s: %w", w.name, err)
				}
				seconds[side] = append(seconds[side], took.Seconds())
			}
			ratios = append(ratios, seconds[1][round]/seconds[0][round])
		}
		fmt.Printf("| %s | %.0f ms | %.0f ms | %.2f× | %s |\n", w.name, 1000*median(seconds[0]), 1000*median(seconds[1]), median(ratios), w.target)
	}
	return nil
}

// measure times one run, with the start of the watch included.
func measure(prefix []string, script string) (time.Duration, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "bench-watch")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	argv := append(slices.Clone(prefix), "sh", "-ec", script, self)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "HOME="+dir+"/home", "XDG_STATE_HOME=", "XDG_CONFIG_HOME="), os.Stderr
	start := time.Now()
	err = cmd.Run()
	return time.Since(start), err
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
