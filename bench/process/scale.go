package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// script returns so many lines of the kind that build and release scripts have.
func script(lines int) string {
	const step = `step_N() {
	local out="$BUILD_DIR/part-N" name=${1:-all}
	if [ ! -d "$out" ]; then
		mkdir -p "$out" && cp -r "src/part-N/." "$out"
	fi
	for file in "$out"/*.conf; do
		sed -e "s/@NAME@/$name/" "$file" > "${file%.conf}.ini"
	done
	case $name in
	test) go test "./part-N/..." 2>&1 | tee "$out/test.log" ;;
	*) tar -czf "dist/part-N.tgz" -C "$out" . ;;
	esac
}
# Part N.
version=$(git describe --tags | cut -d- -f1)
echo "building part N of $version"
step_N "$1" || exit 1
grep -c error "build/part-N/test.log" || true
rm -f "build/part-N/test.log"

`
	text := []string{"BUILD_DIR=build; "}
	for i := range lines / strings.Count(step, "\n") {
		text = append(text, strings.ReplaceAll(strings.ReplaceAll(step, "-N", fmt.Sprint("-", i)), "_N", fmt.Sprint("_", i)))
	}
	return strings.Join(text, "")
}

// scale times each growing input at one size and at ten times that.
func (b *bench) scale() {
	fmt.Println("| Input | Time | Peak memory | At ten times the size | Peak memory | Growth |\n|---|---|---|---|---|---|")
	for _, row := range []struct {
		name string
		job  func(times int) job
	}{
		{"`check` of a 0.75 MB script", func(times int) job {
			return b.job(b.wardsh, "check", "--file", b.write(fmt.Sprint("script", times), script(27_000*times)))
		}},
		{"`check` with a policy of 1,000 rules", b.largePolicy},
		{"`check` in a folder 40 deep", func(times int) job {
			j := b.job(b.wardsh, "check", oneLiner)
			j.dir = filepath.Dir(b.write(strings.Repeat("d/", 40*times)+"file", ""))
			return j
		}},
		{"`log report` over 100,000 records", func(times int) job { return b.withLog(times, "log", "report") }},
		{"`-c true` beside such a log", func(times int) job { return b.withLog(times, "-c", "true") }},
	} {
		small, large := row.job(1), row.job(10)
		rounds := 3
		if large.run().Milliseconds() < 50 {
			rounds = 101
		}
		results := compare(rounds, small, large)
		fmt.Printf("| %s | %s | %.0f MiB | %s | %.0f MiB | %.1f× |\n", row.name, results[0], peak(small), results[1], peak(large), results[1].over(results[0]))
	}
}

func (b *bench) largePolicy(times int) job {
	var blocks, tables strings.Builder
	for i := range 250 * times {
		fmt.Fprintf(&blocks, "\"site.tool%d\", \"site.data%d.\",\n", i, i)
		fmt.Fprintf(&tables, "[[command]]\naction = \"site.tool%d\"\nrun = [\"tool%d\", \"go\"]\n", i, i)
		fmt.Fprintf(&tables, "[[protect]]\naction = \"site.data%d\"\npaths = [\"/srv/data%d/**\"]\n", i, i)
	}
	j := b.job(b.wardsh, "check", oneLiner)
	j.env[len(j.env)-1] = "WARDSH_POLICY=" + b.write(fmt.Sprint("policy", times), "block = [\n"+blocks.String()+"]\n"+tables.String())
	return j
}

func (b *bench) withLog(times int, args ...string) job {
	var records strings.Builder
	for i := range 100_000 * times {
		verdict := [...]string{`"block","action":"power.off","rule":"power.off"`, `"ask","action":"git.reset.hard","rule":"git."`, `"allow","action":"","rule":""`}[min(i%20, 2)]
		fmt.Fprintf(&records, `{"time":"2026-03-%02dT09:14:07.412Z","id":"%08x","verdict":%s,"command":%q,"cwd":"/srv/shop","user":"dev","door":"hook","agent":"agent%d"}`+"\n",
			1+i%28, i, verdict, oneLiner, i%3)
	}
	j := b.job(append([]string{b.wardsh}, args...)...)
	state := fmt.Sprint("state", args[0], times)
	b.write(state+"/wardsh/audit.jsonl", records.String())
	j.env = append(j.env, "XDG_STATE_HOME="+filepath.Join(b.home, state))
	return j
}

// badInput times text that is built to be expensive, with a taboo after it, under a cap of 1 GiB.
func (b *bench) badInput() {
	repeat := strings.Repeat
	calls := "f0() { :; }\n"
	for i := 1; i <= 50; i++ {
		calls += fmt.Sprintf("f%d() { f%d a$1; f%d b$1; }\n", i, i-1, i-1)
	}
	check(syscall.Mkfifo(filepath.Join(b.home, "fifo"), 0o600))
	defer os.Remove(filepath.Join(b.home, "fifo"))
	b.write("self", ". ~/self; sh ~/self\n")
	fmt.Println("| Bad input, then a taboo | Blocked in | Peak memory |\n|---|---|---|")
	for _, row := range [][2]string{
		{"200,000 nested substitutions", repeat("$(", 200_000) + "x" + repeat(")", 200_000)},
		{"`{a,b}` forty times", "echo " + repeat("{a,b}", 40)},
		{"a huge brace range", "echo {1..99999999999}"},
		{"a string doubled sixty times", "s=x" + repeat("; s=$s$s", 60)},
		{"functions that call each other exponentially", calls + "f50"},
		{"20,000 `eval`s in a row", repeat("eval :; ", 20_000) + ":"},
		{"20,000 nested `eval`s", repeat("eval ", 20_000) + ":"},
		{"a glob across the whole disk", "wc /*/*/*/*/*/*/*; cat /*/*/*/*/*/*/*.none"},
		{"scripts that are a FIFO, /dev/zero, or source themselves", "sh ~/fifo; sh /dev/zero; . ~/self"},
		{"NUL and non-UTF-8 bytes", "echo " + repeat("\x00\xff", 100_000)},
	} {
		j := b.job("/bin/sh", "-c", `ulimit -d 1048576; exec "$0" check --file "$1"`, b.wardsh, b.write("bad.sh", ":\n"+row[1]+"\npoweroff\n"))
		j.status = 1
		fmt.Printf("| %s | %s | %.0f MiB |\n", row[0], compare(3, j)[0], peak(j))
	}
}
