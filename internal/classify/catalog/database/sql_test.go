package database_test

import (
	"strings"
	"testing"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/classify/word"
)

func judge(argv ...string) classify.Result {
	return classify.Argv(classify.Scene{Dir: "/nonexistent", Env: []string{"HOME=/nonexistent"}}, argv)
}

func firstAction(result classify.Result) action.Name {
	if len(result.Findings) == 0 {
		return ""
	}
	return result.Findings[0].Action
}

func TestAPromptRemembersWhatWasTypedBefore(t *testing.T) {
	type line struct {
		text string
		want action.Name
	}
	for command, lines := range map[string][]line{
		"psql shop": {
			{"drop table a;", ""},
			{`\c shop_prod`, ""},
			{"select 'an open string;", ""},
			{"drop table a;';", ""},
			{"with gone as (", ""},
			{"delete from a returning 1)", "database.production.delete"},
			{"select 1) select 2;", ""}, // the blocked line is forgotten
			{"truncate a", "database.production.truncate"},
			{`\c shop`, ""},
			{"truncate a;", ""},
		},
		"mysql -h qa.example.com": {
			{"delete from a", ""},
			{"where id = 4;", ""},
			{"delete from a", ""},
			{";", "database.remote.delete"},
			{"use shop_prod", ""},
			{"drop table a;", "database.production.drop"},
		},
		"mongosh":             {{"db.a.drop()", ""}, {"use shop_prod", ""}, {"db.a.drop()", "database.production.drop"}},
		"redis-cli -h prod-1": {{"get flushall", ""}, {"2 flushall", "database.production.wipe"}},
	} {
		prompt := judge(strings.Fields(command)...).Prompt
		if prompt == nil {
			t.Fatalf("%s has no prompt", command)
		}
		for _, l := range lines {
			if got := firstAction(prompt.Text(l.text + "\n")); got != l.want {
				t.Errorf("%s: %q is %q, want %q", command, l.text, got, l.want)
			}
		}
	}
}

// FuzzSQL requires that any text is read without a fault, that it is data inside a
// string or a comment, and that the statement after that string is still seen.
func FuzzSQL(f *testing.F) {
	for _, seed := range []string{
		"drop table a", "'; drop table a; --", `\'; truncate a`, "$a$ $b$", "/* /* */", "do $$ begin execute 'x'; end $$",
		"copy a from stdin;\n\\.\n", "delimiter //\nselect 1//", `\c a b c \\ select \gexec`, "db['drop']({", "E'\\",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = word.Clean(text)
		for _, client := range [][]string{{"psql", "-c"}, {"mysql", "-e"}, {"sqlcmd", "-Q"}, {"mongosh", "--eval"}, {"redis-cli", "eval"}} {
			if got := firstAction(judge(client[0], client[1], text)); got == action.GuardInternal {
				t.Errorf("%s fails on %q", client[0], text)
			}
		}
		postgres := strings.ReplaceAll(text, "'", "''")
		for client, data := range map[string]string{
			"psql -c":  "select '" + postgres + "' -- " + strings.ReplaceAll(text, "\n", " ") + "\n",
			"mysql -e": "select '" + strings.ReplaceAll(postgres, `\`, `\\`) + "'",
		} {
			program, option, _ := strings.Cut(client, " ")
			if got := firstAction(judge(program, "shop_prod", option, data)); got != "" {
				t.Errorf("%s: %q is %s", client, data, got)
			}
			if got := firstAction(judge(program, "shop_prod", option, data+"; drop table a")); got != "database.production.drop" {
				t.Errorf("%s: a drop after %q is %q", client, data, got)
			}
		}
	})
}
