package service

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// No name is the start of another, so that a policy can lift exactly one.
const (
	gitResetHard     action.Name = "git.reset.hard"
	gitClean         action.Name = "git.clean.force"
	gitDiscardTree   action.Name = "git.discard.tree"
	gitDiscardSwitch action.Name = "git.discard.switch"
	gitPushForce     action.Name = "git.push.force"
	gitPushMirror    action.Name = "git.push.mirror"
	gitPushDelete    action.Name = "git.push.delete_default_branch"
	gitStashClear    action.Name = "git.stash.clear"
	gitReflogExpire  action.Name = "git.reflog.expire"
	gitRewrite       action.Name = "git.history.rewrite"
)

const usualDefaultBranches = "main master trunk"

const stashFirst = "keep the changes with `git stash -u` first, or name the files to restore"

// gitLosses reports the commands that lose work for good.
func gitLosses(c *tool.Call, verb string) {
	if isOn(c, "dry-run") || c.Has("patch") {
		return
	}
	force := isOn(c, "force")
	switch {
	case verb == "reset" && c.Has("hard"), verb == "read-tree" && c.Has("reset") && c.Has("u"):
		c.Advise(gitResetHard, "throws away every uncommitted change",
			"`git stash -u` keeps the changes, and `git reset --keep` moves the branch without losing any")
	case verb == "clean" && !c.Has("interactive") && (force || isFalse(wholeConfig(c).get("clean.requireForce"))):
		c.Advise(gitClean, "deletes untracked files, which git cannot bring back",
			"see what would go with `git clean -n`, or put it aside with `git stash -u`")
	case discardsTree(c, verb, force):
		c.Advise(gitDiscardTree, "throws away the uncommitted changes in the whole tree", stashFirst)
	case force && (verb == "switch" || verb == "checkout" && len(c.Operands) < 2 && len(afterDashes(c)) == 0 && c.Stat(c.Operand(0)) != tool.Regular):
		c.Advise(gitDiscardSwitch, "switches by force, throwing away every uncommitted change", stashFirst)
	case verb == "push" || verb == "send-pack":
		gitPush(c, force)
	case verb == "stash" && c.Verb("clear"), verb == "update-ref" && c.Has("d") && c.Verb("refs/stash"):
		c.Advise(gitStashClear, "deletes every stash", "look at `git stash list`, and drop one entry with `git stash drop`")
	case verb == "reflog" && c.Verb("expire|drop") && !keepsReflog(c), verb == "gc" && shortensReflog(c):
		c.Advise(gitReflogExpire, "empties the reflog, the only way back to commits that no branch holds",
			"leave it to expire by itself; plain `git gc` is safe")
	case force && tool.In(verb, "filter-branch filter-repo") && !c.Has("analyze"):
		c.Advise(gitRewrite, "rewrites history by force, with no backup of the old commits", "run it in a fresh clone, without --force")
	}
}

// isOn reports whether a flag was given and not taken back by its --no- form.
func isOn(c *tool.Call, flag string) bool {
	for _, option := range slices.Backward(c.Options) {
		if option.Is(flag) || option.Is("no-"+flag) {
			return option.Is(flag)
		}
	}
	return false
}

func isFalse(value string) bool { return tool.In(strings.ToLower(value), "false no off 0") }

func keepsReflog(c *tool.Call) bool {
	return tool.In(c.Value("expire"), "never false") && tool.In(c.Value("expire-unreachable"), "never false")
}

func shortensReflog(c *tool.Call) bool {
	return slices.ContainsFunc(givenConfig(c), func(s gitSetting) bool {
		return strings.HasPrefix(s.key, "gc.reflogexpire") && !tool.In(s.value, "never false")
	})
}

func discardsTree(c *tool.Call, verb string, force bool) bool {
	switch verb {
	case "checkout":
		return coversTree(c, c.Operands) || c.Dashes > 0 && coversTree(c, afterDashes(c))
	case "restore":
		return (c.Has("worktree") || !c.Has("staged")) && coversTree(c, c.Operands)
	case "rm":
		return force && !c.Has("cached") && coversTree(c, c.Operands)
	case "checkout-index":
		return force && c.Has("all") && !c.Has("prefix")
	case "submodule":
		sub := tool.Parse("f|force", 0, c.From(1))
		return c.Verb("deinit") && sub.Has("force") && (sub.Has("all") || coversTree(c, sub.Operands))
	}
	return false
}

// coversTree reports whether pathspecs take in the whole working folder.
func coversTree(c *tool.Call, pathspecs []string) bool {
	exclusions := 0
	for _, spec := range pathspecs {
		spec = word.Plain(spec)
		if magic, ok := strings.CutPrefix(spec, ":"); ok {
			spec = strings.TrimLeft(magic, "/!^:")
			if strings.HasPrefix(magic, "(") {
				_, spec, _ = strings.Cut(magic, ")")
			}
			if magic = strings.TrimSuffix(magic, spec); strings.ContainsAny(magic, "!^") || strings.Contains(magic, "exclude") {
				exclusions++
				continue
			}
		} else if spec == "" {
			continue
		}
		// Elements that are only stars take in all that is below them.
		if folder := strings.TrimRight(spec, "*/"); folder == "" || strings.HasPrefix(spec[len(folder):], "/") {
			spec = folder
		}
		if spec == ".*" { // shells without globskipdots expand it to . and ..
			spec = "."
		}
		spec = path.Clean(spec)
		folder := strings.TrimSuffix(path.Clean(c.Resolve(spec)), "/")
		if spec == "." || path.Base(spec) == ".." || word.Known(folder) && strings.HasPrefix(path.Clean(c.Dir)+"/", folder+"/") {
			return true
		}
	}
	return exclusions > 0 && exclusions == len(pathspecs)
}

func gitPush(c *tool.Call, force bool) {
	remote, refspecs := cmp.Or(c.Operand(0), c.Value("repo"), "origin"), c.From(1)
	mirror := c.Has("mirror")
	if len(refspecs) == 0 {
		config := wholeConfig(c)
		refspecs = strings.Fields(config.get("remote." + remote + ".push"))
		mirror = mirror || config.get("remote."+remote+".mirror") == "true"
	}
	deleted := 0
	for _, refspec := range refspecs {
		// A leading + overrides a lease, as --force does.
		refspec, plus := strings.CutPrefix(refspec, "+")
		branch, deletes := strings.CutPrefix(refspec, ":")
		if !c.Has("delete") && (!deletes || branch == "") {
			force = force || plus
			continue
		}
		deleted++
		if isDefaultBranch(c, remote, branch) {
			c.Advise(gitPushDelete, "deletes "+branch+", the default branch of "+remote,
				"make another branch the default first, or delete only merged topic branches")
		}
	}
	switch {
	case deleted > 0 && deleted == len(refspecs):
		return
	case mirror:
		c.Advise(gitPushMirror, "overwrites and deletes the refs of "+remote+" to match this clone", "push with --all and --tags")
	case force:
		c.Advise(gitPushForce, "overwrites history on "+remote+", with any commits that others have pushed",
			"use --force-with-lease, without --force or a leading +")
	}
	// Hosts such as Heroku and Dokku deploy what is pushed to them.
	if !strings.ContainsAny(remote, ":/") {
		deploysTo(c, production(c, remote))
	}
}

func isDefaultBranch(c *tool.Call, remote, branch string) bool {
	branch = strings.TrimPrefix(strings.TrimPrefix(branch, "refs/"), "heads/")
	_, gitDir := findRepository(c)
	head := strings.TrimSpace(c.Content(gitDir + "/refs/remotes/" + remote + "/HEAD").Text())
	if name, ok := strings.CutPrefix(head, "ref: refs/remotes/"+remote+"/"); ok {
		return branch == name || branch == "HEAD"
	}
	return tool.In(branch, usualDefaultBranches+" HEAD")
}
