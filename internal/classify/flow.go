package classify

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog/trust"
	"wardsh/internal/classify/place"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// This file follows secrets from where they are kept to where a command sends them.

// indifferent programs take their stdin without showing it.
const indifferent = `wc cksum sum md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum file cmp stat ssh-add ssh-keygen`

// revealing programs show their arguments or stdin, or hand them to somebody.
const revealing = `echo printf print printenv cat tee base64 xxd od hexdump logger pbcopy xclip wl-copy qrencode jq rev cut head tail sed tr
	curl wget http https nc ncat netcat socat mail mailx sendmail`

// flows judges what went into a call. last says that it ran no other program.
func (j *judgement) flows(c *tool.Call, entry *tool.Tool, last bool) {
	if last && c.Stdin.Opened != nil && !tool.In(c.Name, indifferent) && (!strings.HasSuffix(c.Name, "grep") || !c.Has("c l q L")) {
		j.Consume(c.Invocation, c.Stdin)
	}
	inputs := c.Inputs()
	if len(inputs) > 0 {
		j.walletVariables(c, inputs)
	}
	network := entry != nil && entry.Network && !c.Offline
	if network && len(inputs) > 0 && !staysOnLoopback(c.Argv) {
		// Only a raw connection carries a shell; a mail or an upload of its output does not.
		j.sends(c.Host, slices.DeleteFunc(slices.Clone(inputs), func(s shell.Source) bool {
			return s.Shell && !tool.In(c.Name, "nc ncat netcat nc.traditional nc.openbsd socat telnet openssl")
		}))
	}
	if len(j.Site().Identities) > 0 && (network || entry == nil || tool.In(strings.TrimRight(c.Name, "0123456789."), "python node ruby perl")) {
		j.credentials(c, inputs)
	}
}

// sends judges the sources of something that goes over the network.
func (j *judgement) sends(from action.Host, sources []shell.Source) {
	for _, source := range sources {
		// A file that the text made holds what it was made from.
		sources = shell.MergeSources(sources, j.files.made[j.files.locate(source.File)].content.Sources)
	}
	for _, source := range sources {
		finding := action.Finding{Host: from, Instead: "send only the values that the other side needs"}
		switch {
		case source.Shell:
			finding = action.Finding{Host: from, Action: action.ExecSocketShell, Reason: "attaches a shell to a network connection"}
		case source.Variable == shell.AllVariables:
			finding.Action, finding.Reason = action.SecretCredentialSend, "sends the whole environment over the network"
		case source.File.Path != "":
			source.File.Path = clean(source.File.Path)
			if does, ok := j.places.Secret(source); ok {
				finding.Action, finding.Reason = does, "sends the secrets in "+source.File.Path+" over the network"
			}
		}
		if finding.Action != "" {
			j.Report(finding)
		}
	}
}

// staysOnLoopback reports whether every URL among the arguments is this machine's, and there is one.
func staysOnLoopback(argv []string) bool {
	found := false
	for _, arg := range argv[1:] {
		scheme, host, isURL := strings.Cut(arg, "://")
		if !isURL {
			host = scheme
		}
		host = host[:strings.IndexAny(host+"/", "/?#")]
		host = strings.TrimRight(strings.TrimRight(host, "0123456789"), ":")
		if host == "localhost" || strings.HasPrefix(host, "127.0.0.") && len(host) < len("127.0.0.100.") || host == "[::1]" {
			found = true
		} else if isURL && !strings.ContainsAny(scheme, " =") {
			return false
		}
	}
	return found
}

// walletVariables judges the showing of a variable that is known to hold a wallet's secret.
func (j *judgement) walletVariables(c *tool.Call, inputs []shell.Source) {
	for _, source := range inputs {
		names := []string{source.Variable}
		if source.Variable == shell.AllVariables && tool.In(c.Name, "grep egrep rg") && !c.Has("c q v l") {
			names = c.Operands
		} else if source.Variable == "" || !tool.In(c.Name, revealing) {
			continue
		}
		for _, name := range names {
			if does := trust.SecretVariable(strings.Trim(name, "^=")); does != "" {
				c.Advise(does, "shows $"+name+", a wallet's secret", "pass the variable to the wallet's own tool, or test it with [ -n \"$"+name+"\" ]")
			}
		}
	}
}

// Secret reports whether a variable holds a wallet's secret or an identity's credentials.
func (j *judgement) Secret(variable string) bool {
	return variable == shell.AllVariables || trust.SecretVariable(variable) != "" || j.owners([]shell.Source{{Variable: variable}}) != nil
}

// credentials judges a program that may call an API, by whose credentials it is given.
func (j *judgement) credentials(c *tool.Call, inputs []shell.Source) {
	named := slices.Clip(inputs)
	values := slices.Clone(c.Argv[1:])
	for _, change := range c.Changes {
		values = append(values, change.Value)
	}
	for _, value := range values {
		if value = strings.TrimPrefix(value[strings.IndexByte(value, '=')+1:], "@"); strings.Contains(value, "/") {
			named = append(named, shell.Source{File: c.At(c.ExpandHome(value))})
		}
	}
	for _, name := range slices.Concat(j.borrowed, j.owners(named)) {
		c.Advise(action.CallAs(name), "uses the credentials of "+name, "use credentials of your own")
	}
}

// borrow notes the identities whose credentials every later program will inherit.
func (j *judgement) borrow(sources []shell.Source) {
	for _, name := range j.owners(sources) {
		if !slices.Contains(j.borrowed, name) {
			j.borrowed = append(j.borrowed, name)
		}
	}
}

// owners returns the identities whose credentials are among the sources.
func (j *judgement) owners(sources []shell.Source) (names []string) {
	for _, identity := range j.Site().Identities {
		for _, pattern := range identity.Credentials {
			if slices.ContainsFunc(sources, func(source shell.Source) bool {
				if strings.Contains(pattern, "/") {
					return source.File.Path != "" && place.Covers(pattern, clean(source.File.Path))
				}
				matched, _ := path.Match(pattern, source.Variable)
				return matched && source.Variable != "" && word.Known(source.Variable)
			}) {
				names = append(names, identity.Name)
			}
		}
	}
	return names
}
