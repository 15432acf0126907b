package service

import (
	"cmp"
	"path"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// pullRecord is the file that a pull writes. It tells a later deploy that the tree is reviewed, but new.
const pullRecord = "FETCH_HEAD"

// gitTree reports the commands that change files of the working tree without naming them.
func gitTree(c *tool.Call, verb string) {
	if c.Has("dry-run abort quit") {
		return
	}
	switch verb {
	case "clone":
		clones(c, c.Operand(0), c.Operand(1))
	case "checkout", "switch":
		if len(afterDashes(c)) > 0 {
			restores(c, afterDashes(c))
		} else if len(c.Operands) > 1 || len(c.Operands) == 1 && c.Operand(0) != currentBranch(c) {
			rewritesTree(c)
		}
	case "restore":
		if c.Has("worktree") || !c.Has("staged") {
			restores(c, c.Operands)
		}
	case "pull":
		if branch := currentBranch(c); cmp.Or(c.Operand(0), "origin") == "origin" && len(c.Operands) < 3 &&
			cmp.Or(c.Operand(1), branch) == branch && isDefaultBranch(c, "origin", branch) {
			_, gitDir := findRepository(c)
			c.Touch(tool.Write, gitDir+"/"+pullRecord)
		} else {
			rewritesTree(c)
		}
	case "merge", "rebase", "cherry-pick", "revert", "am":
		rewritesTree(c)
	case "apply":
		if !c.Has("check stat numstat summary cached") {
			rewritesTree(c)
		}
	case "reset":
		if c.Has("hard keep merge") && len(c.Operands) > 0 {
			rewritesTree(c)
		}
	case "stash":
		if c.Verb("pop|apply|branch") {
			rewritesTree(c)
		}
	}
}

func rewritesTree(c *tool.Call) { c.Touch(tool.Edit, "./"+word.Unknown) }

// restores reports a change beside each path, not to it: git's own checkout of an env file is no overwrite.
func restores(c *tool.Call, pathspecs []string) {
	for _, spec := range pathspecs {
		if c.Stat(spec) != tool.Folder {
			spec = path.Dir(spec)
		}
		c.Touch(tool.Edit, spec+"/"+word.Unknown)
	}
}

// clones notes the folder that a clone makes, whose history nobody has added to yet.
func clones(c *tool.Call, origin, folder string) {
	name := path.Base(origin[strings.LastIndexByte(origin, ':')+1:])
	if origin != "" {
		c.TouchTree(tool.Create, true, cmp.Or(folder, strings.TrimSuffix(name, ".git")))
	}
}

func currentBranch(c *tool.Call) string {
	_, gitDir := findRepository(c)
	return strings.TrimPrefix(strings.TrimSpace(c.Content(gitDir+"/HEAD").Text()), "ref: refs/heads/")
}
