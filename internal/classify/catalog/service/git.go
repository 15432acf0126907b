package service

import (
	"cmp"
	"slices"
	"strings"

	"wardsh/internal/classify/catalog/trust"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const gitOptions = "C= c= git-dir= work-tree= namespace= config-env= super-prefix= attr-source= exec-path=? h|help"

var gitTools = []tool.Tool{
	{Names: "git hub yadm", Options: gitOptions, Style: tool.InOrder | tool.Exact, Network: true, Run: git},
	{Names: `git-reset git-clean git-checkout git-restore git-switch git-push git-send-pack git-stash git-reflog git-gc
		git-filter-branch git-filter-repo git-read-tree git-checkout-index git-update-ref git-submodule git-rebase
		git-bisect git-commit git-config git-rm git-mv git-diff git-send-email`, Style: tool.Raw, Run: func(c *tool.Call) {
		c.Exec(append([]string{"git", strings.TrimPrefix(c.Name, "git-")}, c.Operands...)...)
	}},
}

// gitBuiltins are commands that no alias can replace, so that git's files need not be read for them.
const gitBuiltins = `status diff log add commit show push pull fetch checkout switch restore branch rev-parse stash reset
	rebase merge tag remote config clone init grep ls-files rm mv clean blame describe worktree cherry-pick revert apply am
	archive bisect bundle cat-file check-ignore checkout-index commit-tree diff-files diff-index diff-tree difftool
	filter-branch filter-repo for-each-ref for-each-repo format-patch fsck gc hash-object help ls-remote ls-tree merge-base
	notes read-tree reflog rev-list send-pack shortlog show-ref submodule symbolic-ref update-index update-ref version`

func git(c *tool.Call) {
	c.Offline = true
	detach(c)
	applyGitOptions(c)
	for _, variable := range [...]string{"GIT_SSH_COMMAND", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_EXTERNAL_DIFF"} {
		if command := c.Env.Get(variable); command != "" {
			c.Env = c.Env.Without(variable)
			runAside(c, c.Sh(command))
		}
	}
	if !expandAliases(c) {
		return
	}
	verb := c.Operand(0)
	c.Args = tool.Parse(gitGrammar(verb)+" h|help", gitStyle(verb), c.From(1))
	if c.Has("help") {
		return
	}
	if tool.In(verb, "commit commit-tree merge rebase cherry-pick revert am tag notes pull filter-branch") {
		gitIdentity(c)
	}
	c.Offline = !tool.In(verb, "push pull fetch clone ls-remote send-pack send-email")
	gitLosses(c, verb)
	gitCommands(c, verb)
	gitFiles(c, verb)
	gitTree(c, verb)
}

// gitGrammar returns a command's options: those that take a value, and those that matter here.
func gitGrammar(verb string) string {
	switch verb {
	case "reset":
		return "hard soft mixed merge keep pathspec-from-file="
	case "clean":
		return "f|force n|dry-run i|interactive e|exclude="
	case "checkout", "switch":
		return "f|force|discard-changes p|patch b= B= c|create= C|force-create= orphan= conflict= pathspec-from-file= t|track=?"
	case "restore":
		return "s|source= S|staged W|worktree p|patch conflict= pathspec-from-file="
	case "push", "send-pack":
		return "f|force force-with-lease=? force-if-includes n|dry-run d|delete mirror repo= o|push-option= receive-pack|exec= recurse-submodules="
	case "clone", "fetch", "pull", "ls-remote":
		return "upload-pack= c|config= b|branch= o|origin= depth= j|jobs= filter= reference= template= separate-git-dir= shallow-since= X|strategy-option="
	case "commit":
		return "author= m|message= F|file= C|reuse-message= c|reedit-message= t|template= date= trailer= fixup= squash= cleanup= S|gpg-sign=? u|untracked-files=? dry-run"
	case "tag":
		return "m|message= F|file= l|list u|local-user="
	case "notes", "merge", "stash":
		return "m|message= F|file= l|list"
	case "rebase":
		return "x|exec= onto= s|strategy= X|strategy-option= S|gpg-sign=?"
	case "difftool":
		return "x|extcmd= t|tool="
	case "filter-branch":
		return "f|force env-filter|tree-filter|index-filter|parent-filter|msg-filter|commit-filter|tag-name-filter|setup= subdirectory-filter= original= d="
	case "filter-repo":
		return "f|force dry-run analyze path= path-glob= replace-text="
	case "config":
		return "f|file= blob= t|type= default= comment= value= global system l|list get get-all get-regexp get-urlmatch unset unset-all remove-section rename-section e|edit"
	case "rm", "mv", "reflog", "read-tree", "checkout-index":
		return "f|force n|dry-run a|all cached reset prefix= expire= expire-unreachable="
	case "diff", "log", "show", "diff-tree", "diff-index", "diff-files":
		return "output= S= G= O= grep= author= quiet stat=? name-only name-status numstat shortstat"
	case "archive":
		return "o|output= format= prefix= remote= exec= add-file="
	case "grep":
		return "h e= f= A= B= C= m= O|open-files-in-pager=? l|files-with-matches|name-only c|count q|quiet"
	case "send-email":
		return "from= to= cc= subject= dry-run"
	case "for-each-repo":
		return "config="
	}
	return ""
}

func gitStyle(verb string) tool.Style {
	if tool.In(verb, "submodule bisect for-each-repo") {
		return tool.InOrder
	}
	return 0
}

// applyGitOptions puts the options before the command into the folder and environment, as git does.
func applyGitOptions(c *tool.Call) {
	var parameters strings.Builder
	for _, option := range c.Options {
		pair := option.Value
		switch {
		case option.Is("C") && option.Value != "":
			c.Chdir(option.Value)
			c.World().Spend(len(c.Dir) / 64)
		case option.Is("git-dir"):
			c.Env = c.Env.With("GIT_DIR", option.Value)
		case option.Is("work-tree"):
			c.Env = c.Env.With("GIT_WORK_TREE", option.Value)
		case option.Is("config-env"):
			key, variable, _ := strings.Cut(pair, "=")
			pair = key + "=" + cmp.Or(c.Env.Get(variable), word.Unknown)
			fallthrough
		case option.Is("c"):
			parameters.WriteString(" " + word.Quote(pair))
			runSetting(c, newGitSetting(pair))
		}
	}
	if parameters.Len() > 0 {
		c.Env = c.Env.With(gitParameters, c.Env.Get(gitParameters)+parameters.String())
	}
}

func runSetting(c *tool.Call, s gitSetting) {
	if command := s.command(); command != "" {
		runAside(c, c.Sh(command))
	}
}

// expandAliases leaves the real command in the operands. It returns false if git runs none itself.
func expandAliases(c *tool.Call) bool {
	var seen []string
	for verb := c.Operand(0); verb != "" && !slices.Contains(seen, verb); verb = c.Operand(0) {
		if tool.In(verb, gitBuiltins) {
			return true
		}
		seen = append(seen, verb)
		alias := wholeConfig(c).get("alias." + verb)
		if alias == "" {
			return true
		}
		if command, ok := strings.CutPrefix(alias, "!"); ok {
			if len(c.Operands) > 1 {
				command += ` "$@"`
			}
			child := c.Child(append([]string{"sh", "-c", "--", command, verb}, c.From(1)...)...)
			child.Dir, _ = findRepository(c)
			c.Run(child)
			return false
		}
		c.World().Spend(len(c.Operands) + len(c.Env.Get(gitParameters)))
		c.Args = tool.Parse(gitOptions, tool.InOrder|tool.Exact, append(splitWords(alias), c.From(1)...))
		applyGitOptions(c)
	}
	return false
}

func isIdentityKey(key string) bool {
	return tool.In(key, "user.name user.email author.name author.email committer.name committer.email")
}

// gitIdentity judges the names that a new commit or tag would carry. The one in
// git's files is left alone: it is the account's own.
func gitIdentity(c *tool.Call) {
	if len(c.Site().Identities) == 0 || c.Has("dry-run list abort quit") {
		return
	}
	for _, who := range c.Values("author local-user gpg-sign") {
		c.ActsAs(who)
	}
	for _, variable := range [...]string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		c.ActsAs(c.Env.Get(variable))
	}
	for _, s := range givenConfig(c) {
		if isIdentityKey(s.key) {
			c.ActsAs(s.value)
		}
	}
}

// gitCommands judges the commands that git's own commands carry.
func gitCommands(c *tool.Call, verb string) {
	for _, command := range c.Values("exec upload-pack extcmd tree-filter open-files-in-pager") {
		runAside(c, c.Sh(command))
	}
	switch {
	case verb == "bisect" && c.Verb("run") && len(c.Operands) > 1:
		c.Exec(c.From(1)...)
	case verb == "for-each-repo":
		c.Exec(append([]string{"git"}, c.Operands...)...)
	case verb == "submodule" && c.Verb("foreach"):
		c.Reparse(1, "", tool.InOrder)
		child := c.Sh(c.Operand(0))
		if len(c.Operands) > 1 {
			child = c.Child(append([]string{"sh", "-c", "--", c.Operand(0) + ` "$@"`}, c.Operands...)...)
		}
		child.Chdir("./" + word.Unknown)
		runAside(c, child)
	case verb == "clone":
		for _, command := range tool.Parse("u= b= o= c=", 0, c.Argv[slices.Index(c.Argv, verb)+1:]).Values("u") {
			runAside(c, c.Sh(command))
		}
		for _, pair := range c.Values("config") {
			storeSetting(c, newGitSetting(pair))
		}
	case verb == "send-email" && !c.Has("dry-run"):
		trust.MailsAs(c, c.Value("from"))
	}
}

// gitFiles reports what git does to the files that it is given. Its checkouts are its own business.
func gitFiles(c *tool.Call, verb string) {
	if c.Has("dry-run") {
		return
	}
	c.Touch(tool.Write, c.Values("output")...)
	switch verb {
	case "rm":
		for _, name := range c.Operands {
			if !c.Has("cached") {
				c.Affect(tool.Effect{Op: tool.Delete, Location: c.At(word.Glob(name)), Tree: c.Has("r"), Except: []string{".git"}})
			}
		}
	case "mv":
		c.Exec(append([]string{"mv", "--"}, c.Operands...)...)
	case "diff":
		// With two paths of which one is outside the tree, --no-index is implied.
		outside := func(name string) bool { return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "../") }
		if len(c.Operands) == 2 && (c.Has("no-index") || slices.ContainsFunc(c.Operands, outside)) &&
			!c.Has("quiet stat name-only name-status numstat shortstat") {
			send(c, c.Operands...)
		}
	case "grep":
		if c.Has("no-index") && !c.Has("l c q") {
			send(c, c.From(1-min(1, len(c.Values("e f"))))...)
		}
	case "commit", "tag", "notes":
		send(c, c.Values("F")...)
	case "add":
		// Elsewhere a key is a project's own fixture.
		send(c, slices.DeleteFunc(slices.Clone(c.Operands), func(name string) bool { return !strings.Contains(name+"/", ".ssh/") })...)
	case "hash-object":
		if c.Has("w") {
			send(c, c.Operands...)
		}
	case "archive":
		send(c, c.Values("add-file")...)
	case "bundle":
		if c.Verb("create") {
			c.Touch(tool.Write, c.Operand(1))
		}
	case "config":
		gitConfigure(c)
	case "rev-parse":
		gitPrintFolder(c)
	}
}

func gitConfigure(c *tool.Call) {
	file := c.Value("file")
	switch {
	case c.Has("list get get-all get-regexp get-urlmatch") || c.Verb("get|list"):
		return
	case c.Has("unset unset-all remove-section rename-section edit") || c.Verb("unset|remove-section|rename-section|edit"):
		c.Touch(tool.Edit, file)
		return
	case c.Verb("set"):
		dropOperands(c, 1)
	}
	if len(c.Operands) < 2 {
		return
	}
	if file == "" && c.Has("global system") {
		file = globalConfigFile(c)
	} else if file == "" {
		_, gitDir := findRepository(c)
		file = gitDir + "/config"
	}
	s := gitSetting{strings.ToLower(c.Operand(0)), c.Operand(1)}
	storeSetting(c, s)
	// As an append, the setting is there for the rest of the line to find.
	c.Affect(tool.Effect{Op: tool.Append, Location: c.At(file), Content: shell.Text(s.text())})
}

// storeSetting judges a setting now, since the commands that will use it do not read git's files.
func storeSetting(c *tool.Call, s gitSetting) {
	if isIdentityKey(s.key) {
		c.ActsAs(s.value)
	}
	runSetting(c, s)
}

func gitPrintFolder(c *tool.Call) {
	if !c.Captured || len(c.Options) != 1 || len(c.Operands) > 0 || !c.Has("show-toplevel git-dir absolute-git-dir git-common-dir") {
		return
	}
	top, gitDir := findRepository(c)
	if c.Has("show-toplevel") {
		c.Print(top + "\n")
	} else {
		c.Print(gitDir + "\n")
	}
}
