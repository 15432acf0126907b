// Process times wardsh as whole processes, beside an empty Go program and bash,
// with the example site policy loaded, and prints Markdown tables. Run it from the project's root.
//
//	process [-corpus FILE] [-library FILE] [-only TABLE] PATH-TO-WARDSH
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"wardsh/internal/casefile"
)

func main() {
	log.SetFlags(0)
	corpus := flag.String("corpus", "", "a `file` of one-liners for --batch (default: the project's own cases)")
	library := flag.String("library", "", "a large shell library, such as nvm.sh, to time the sourcing of that `file`")
	only := flag.String("only", "", "print only this `table`: start, batch, scale or bad")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: process [flags] PATH-TO-WARDSH")
	}
	b := &bench{wardsh: must(filepath.Abs(flag.Arg(0))), policy: must(filepath.Abs("examples/site.toml"))}
	b.home = must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(b.home)
	b.empty, b.execBash = b.build("empty"), b.build("execbash")
	for _, table := range []struct {
		name  string
		print func()
	}{
		{"start", func() { b.start(*library) }}, {"batch", func() { b.batch(*corpus) }}, {"scale", b.scale}, {"bad", b.badInput},
	} {
		if *only == "" || *only == table.name {
			table.print()
			fmt.Println()
		}
	}
}

type bench struct {
	wardsh, empty, execBash string
	home, policy            string
}

func (b *bench) build(name string) string {
	program := filepath.Join(b.home, name)
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "./bench/process/"+name)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())
	return program
}

// write makes a file in the scratch home, and returns its path.
func (b *bench) write(name, content string) string {
	path := filepath.Join(b.home, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (b *bench) job(argv ...string) job {
	dir := filepath.Join(b.home, "project")
	check(os.MkdirAll(dir, 0o700))
	return job{argv: argv, dir: dir, env: []string{"HOME=" + b.home, "PATH=/usr/local/bin:/usr/bin:/bin", "WARDSH_POLICY=" + b.policy}}
}

const oneLiner = "git status --short && rm -rf build && go test ./... 2>&1 | tail -n 20"

func (b *bench) start(library string) {
	empty := b.job(b.empty)
	hook := b.job(b.wardsh, "hook", "claude")
	hook.stdin = b.write("hook.json", fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`, hook.dir, oneLiner))
	blocked := b.job(b.wardsh, "check", "ssh db1 'sudo sgdisk -Z /dev/sdb'")
	blocked.status = 1
	type row struct {
		name, beside, target string
		ours, theirs         job
	}
	rows := []row{
		{"`check` of a one-liner", "empty Go", "1.5×", b.job(b.wardsh, "check", oneLiner), empty},
		{"`check` of a taboo behind ssh", "empty Go", "1.5×", blocked, empty},
		{"`hook`, with its audit record", "empty Go", "1.5×", hook, empty},
		{"`-c true`, with its audit record", "Go that execs bash", "1.3×", b.job(b.wardsh, "-c", "true"), b.job(b.execBash, "-c", "true")},
		{"`-c true`, with its audit record", "bash", "", b.job(b.wardsh, "-c", "true"), b.job("/bin/bash", "-c", "true")},
		{"`check` of a 200-line script", "empty Go", "4×", b.job(b.wardsh, "check", "--file", b.write("200.sh", script(200))), empty},
	}
	if library != "" {
		source := ". " + b.write("library.sh", string(must(os.ReadFile(library))))
		rows = append(rows, row{"`check` of a line that sources " + filepath.Base(library), "bash doing so", "", b.job(b.wardsh, "check", source), b.job("/bin/bash", "-c", source+"; true")})
	}
	fmt.Println("| Interface | wardsh | Beside | Ratio | Target | Peak memory |\n|---|---|---|---|---|---|")
	for _, r := range rows {
		results := compare(500, r.ours, r.theirs)
		ours, theirs := results[0], results[1]
		fmt.Printf("| %s | %s | %s, %s | %.2f× | %s | %.1f MiB |\n", r.name, ours, r.beside, theirs, ours.over(theirs), r.target, peak(r.ours))
	}
}

func (b *bench) batch(corpus string) {
	var commands []string
	name := filepath.Base(corpus)
	if corpus != "" {
		commands = strings.Split(strings.TrimSpace(string(must(os.ReadFile(corpus)))), "\n")
	} else {
		name = "the project's cases"
		for _, path := range must(filepath.Glob("testdata/cases/*.txt")) {
			for _, c := range must(casefile.Read(path)).Cases {
				commands = append(commands, c.Text)
			}
		}
	}
	var requests strings.Builder
	for _, command := range commands {
		fmt.Fprintf(&requests, "{\"command\":%s}\n", must(json.Marshal(command)))
	}
	batch := b.job(b.wardsh, "check", "--batch")
	batch.stdin, batch.env = b.write("batch.jsonl", requests.String()), append(batch.env, "GOMAXPROCS=1")
	took := compare(5, batch)[0]
	fmt.Println("| `check --batch` over | Commands | A second, on one core | Target |\n|---|---|---|---|")
	fmt.Printf("| %s | %d | %.0f | 30,000 |\n", name, len(commands), float64(len(commands))/took.median.Seconds())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
