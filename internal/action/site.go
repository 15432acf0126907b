package action

import (
	"path"
	"strings"
)

// Site holds what the policy files say about this place. They are facts that
// change which action a command amounts to; verdicts stay with policy.
type Site struct {
	Production   []string // hosts, databases and contexts, as glob patterns
	KnownDaemons []string // nil when the site keeps no such list
	TokenBroker  string
	DeployTest   string
	Identities   []Identity
	Protected    []Protected
	Commands     []Command

	// GuardFiles are the absolute paths of wardsh's own program, policy files and state folder.
	GuardFiles []string
}

// Identity is somebody in whose name nothing may be done.
type Identity struct {
	Name        string
	Addresses   []string
	Credentials []string // patterns for variable names, or for paths when they hold a slash
}

// Protected yields Action.modify, .write or .delete for a change to one of its paths.
type Protected struct {
	Action  Name
	Paths   []string // absolute glob patterns, in which ** spans folders
	Reason  string
	Instead string
}

// Command gives an action to one of the site's own commands.
type Command struct {
	Action  Name
	Run     []string // the program, then words that must appear in this order; each may be a glob
	Reason  string
	Instead string
}

// IsProduction reports whether a host, database, context or environment is
// listed as production, or has prod or production as a word of its name.
func (s *Site) IsProduction(name string) bool {
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	for _, pattern := range s.Production {
		if ok, _ := path.Match(strings.ToLower(pattern), name); ok {
			return true
		}
	}
	previous := ""
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		if (part == "prod" || part == "production") && previous != "non" && previous != "pre" && previous != "not" {
			return true
		}
		previous = part
	}
	return false
}

// IdentityOf returns the name of the identity that who stands for: a user name,
// an address, or "Name <address>".
func (s *Site) IdentityOf(who string) (name string, ok bool) {
	display, address, _ := strings.Cut(who, "<")
	display = strings.Trim(display, "\"' \t@")
	address = strings.Trim(address, "> \t\r")
	for _, identity := range s.Identities {
		if strings.EqualFold(display, identity.Name) {
			return identity.Name, true
		}
		for _, known := range identity.Addresses {
			if strings.EqualFold(known, display) || strings.EqualFold(known, address) {
				return identity.Name, true
			}
		}
	}
	return "", false
}

// Daemon returns the action for creating or changing the job with this label.
// It returns false for a job that the site knows.
func (s *Site) Daemon(label string, exists bool) (Name, bool) {
	for _, pattern := range s.KnownDaemons {
		if ok, _ := path.Match(pattern, label); ok {
			return "", false
		}
	}
	switch listed := s.KnownDaemons != nil; {
	case listed && exists:
		return DaemonModifyUnknown, true
	case listed:
		return DaemonCreateUnknown, true
	case exists:
		return DaemonModify, true
	default:
		return DaemonCreate, true
	}
}

// Minting returns the action for creating an auth token here.
func (s *Site) Minting() Name {
	if s.TokenBroker != "" {
		return TokenCreateWithoutBroker
	}
	return TokenCreate
}
