package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Setting is one thing that a file says, as `wardsh policy show` lists it.
type Setting struct{ Key, Value string }

// Settings returns the file's rules and facts that are in force.
func (f *File) Settings() (all []Setting) {
	ignored := f.Ignored()
	add := func(key string, values ...string) {
		for _, value := range values {
			if value != "" && !slices.Contains(ignored, key) {
				all = append(all, Setting{key, value})
			}
		}
	}
	add("block", f.Block...)
	add("ask", f.Ask...)
	add("allow", f.Allow...)
	add("production", f.Site.Production...)
	add("known_daemons", f.Site.KnownDaemons...)
	if f.Site.KnownDaemons != nil && len(f.Site.KnownDaemons) == 0 {
		add("known_daemons", "(none)")
	}
	add("token_broker", f.Site.TokenBroker)
	add("deploy_test", f.Site.DeployTest)
	for _, identity := range f.Site.Identities {
		add("identity", identity.Name+": "+strings.Join(slices.Concat(identity.Addresses, identity.Credentials), " "))
	}
	for _, protected := range f.Site.Protected {
		add("protect", fmt.Sprintf("%s: %s", protected.Action, strings.Join(protected.Paths, " ")))
	}
	for _, command := range f.Site.Commands {
		add("command", fmt.Sprintf("%s: %s", command.Action, strings.Join(command.Run, " ")))
	}
	add("shell", f.Shell)
	add("syslog", f.Syslog)
	if f.Watch != nil {
		add("watch", strconv.FormatBool(*f.Watch))
	}
	if !f.LastReviewed.IsZero() {
		add("last_reviewed", f.LastReviewed.Format(time.DateOnly))
	}
	return all
}
