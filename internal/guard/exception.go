package guard

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"wardsh/internal/action"
	"wardsh/internal/paths"
	"wardsh/internal/store"
)

// Localhost is the exception's name for this machine, reached without any hop.
const Localhost = "localhost"

// An exception lifts the host taboos toward one host.
type exception struct {
	named  string // by the variable
	window string // the stamp of root's window, for a login that began in it
	fault  error  // why the variable was refused
}

func openException(config Config) (e exception) {
	if value := os.Getenv(paths.VarException); value != "" {
		var err error
		if e.named, err = ExceptionHost(value); err != nil {
			e.fault = fmt.Errorf("%s=%q is refused, and the guard stays on: %w", paths.VarException, value, err)
		}
		return e
	}
	e.window = joinWindow(config)
	return e
}

// host returns the host toward which taboos are lifted now, or "".
func (e exception) host() string {
	if e.window != "" {
		if stamp, _ := readWindow(); stamp == e.window {
			return Localhost
		}
	}
	return e.named
}

// Exception returns the host toward which the host taboos are lifted, or "".
func (g *Guard) Exception() string { return g.exception.host() }

func toward(host action.Host, excepted string) bool {
	if excepted == Localhost {
		return host.Local()
	}
	return excepted != "" && host.Hops == 1 && !host.Guest && host.Name == excepted
}

// ExceptionHost returns value as a host's name, or says why it is not exactly one.
func ExceptionHost(value string) (string, error) {
	name := action.Host{}.Login(value).Name
	if address, err := netip.ParseAddr(name); err == nil && !address.IsUnspecified() {
		return name, nil
	}
	switches := []string{"true", "false", "yes", "no", "y", "n", "on", "off", "all", "any"}
	var fault string
	switch {
	case strings.ContainsAny(name, ",; \t\n|"):
		fault = "a list"
	case strings.ContainsAny(name, "*?[]{}/") || strings.HasPrefix(name, "."):
		fault = "a pattern"
	case strings.Trim(name, "0123456789.") == "" || slices.Contains(switches, name):
		fault = "a switch"
	case strings.ContainsAny(name, "@:"):
		fault = "a user or port"
	case name[0] == '-' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "":
		fault = "other text"
	default:
		return name, nil
	}
	return "", errors.New("the exception takes the name of the one host that the writes run on, or localhost; not " + fault)
}

// windowFile holds the time until which new logins have the exception for localhost.
var windowFile = paths.SystemConfig + "/exception"

// loggedIn says that this process has opened a guard before, and so is no new login.
var loggedIn atomic.Bool

// readWindow returns the end of the window, and that as the file spells it; "" when none is open.
func readWindow() (stamp string, until time.Time) {
	text, info, err := store.Read(windowFile, 1<<20)
	if err != nil || info.Owner != 0 {
		return "", until
	}
	stamp = strings.TrimSpace(string(text))
	if until, err = time.Parse(time.RFC3339, stamp); err != nil || time.Now().After(until) {
		return "", until
	}
	return stamp, until
}

// joinWindow returns the window's stamp, if this is a login that began in it, or
// a process below one. Sessions and agents that were there before stay guarded.
func joinWindow(config Config) string {
	isLogin := !loggedIn.Swap(true) && config.Agent == "" && config.Door != DoorHook
	stamp, until := readWindow()
	if stamp == "" || !isLogin && os.Getenv(paths.VarWindow) != stamp {
		return ""
	}
	os.Setenv(paths.VarWindow, stamp)
	os.Setenv(paths.VarPromptNote, PromptNote(Localhost+" until "+until.Local().Format("15:04")))
	return stamp
}

// SetWindow opens localhost for this machine's new logins until a time. One that has passed closes the window.
func SetWindow(until time.Time) error {
	if until.After(time.Now()) {
		return store.Replace(windowFile, []byte(until.UTC().Format(time.RFC3339Nano)+"\n"), 0o644)
	}
	if err := os.Remove(windowFile); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// PromptNote is what the prompt shows while the exception is open.
func PromptNote(host string) string { return "exception: " + host }
