package service

import (
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
	"wardsh/internal/review"
)

func describeProduction(target string) string {
	if target == "production" {
		return target
	}
	return "production (" + target + ")"
}

// reviewWork is what asking git about a tree counts for.
const reviewWork = 20_000

// deploysTo reports a deploy to a production target. It does nothing if there is none.
func deploysTo(c *tool.Call, target string) {
	if target == "" {
		return
	}
	why, test := "deploys to "+describeProduction(target), c.Site().DeployTest
	state := review.State{Unreviewed: "the tree that it deploys cannot be seen from here"}
	if c.Host.Local() && word.Known(c.Dir) {
		changing, pulls := changedFiles(c)
		c.World().Spend(reviewWork + len(changing))
		state = review.Inspect(c.Dir, test, changing...)
		state.Tested = state.Tested && !pulls
	}
	untested := test != "" && !state.Tested
	var missing, steps []string
	if state.Unreviewed != "" {
		missing = append(missing, state.Unreviewed)
		steps = append(steps, "get the change merged and check out the default branch with a clean tree")
	}
	if untested {
		missing = append(missing, "`"+test+"` has not been seen to pass on this tree")
		steps = append(steps, "run `wardsh attest`")
	}
	if missing == nil {
		c.Advise(action.DeployReviewed, why, "deploy to a preview or staging environment, or let the user approve this one")
		return
	}
	why += ", but " + strings.Join(missing, ", and ")
	instead := strings.Join(steps, ", ") + ", then deploy in a command of its own"
	if state.Unreviewed != "" {
		c.Advise(action.DeployUnreviewed, why, instead)
	}
	if untested {
		c.Advise(action.DeployWithoutTests, why, instead)
	}
}

// changedFiles returns what the text alters before it gets here, and whether it pulls the default branch.
func changedFiles(c *tool.Call) (files []string, pulls bool) {
	for _, effect := range c.World().Changed() {
		switch name := word.Show(effect.Path); {
		case path.Base(name) == pullRecord:
			pulls = true
		case !path.IsAbs(name), effect.Op == tool.Create && effect.Tree, path.Ext(name) == ".log":
		case effect.Op&(tool.Delete|tool.Move) != 0 && c.Stat(effect.Path) == tool.Missing:
		case effect.Tree && c.Stat(effect.Path) == tool.Folder:
			files = append(files, name+"/…")
		default:
			files = append(files, name)
		}
	}
	return files, pulls
}

// rollsBack reports a rollback of a production target. It does nothing if there is none.
func rollsBack(c *tool.Call, target string) {
	if target != "" {
		c.Advise(action.DeployRollback, "rolls back "+describeProduction(target), "show the release history, and let the user choose the release")
	}
}
