package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"time"

	"wardsh/internal/action"
)

// Tickets outlast approvals, since a client's own prompt may wait long for its user.
var tickets = shelf{"tickets", time.Hour}

// A Ticket goes from the hook, which let a command through and recorded it, to
// the shell that the client then starts for the same command.
type Ticket struct {
	Approved    Subject // has no Asks for a command that needed no approval
	Fingerprint string
	// Question is the ID of the record of an ask that was left to the client.
	Question string
}

// TicketName identifies a command between two doors of one run.
func TicketName(run, dir, command string) string {
	sum := sha256.Sum256([]byte(run + "\x00" + dir + "\x00" + command))
	return hex.EncodeToString(sum[:16])
}

// Leave stores the ticket. If that fails, the next door just treats the command as new.
func (t Ticket) Leave(name string) {
	const sweepOneIn = 64
	if rand.N(sweepOneIn) == 0 {
		tickets.sweep()
	}
	if len(t.Approved.Asks) == 0 {
		_ = tickets.put(name, nil)
	} else {
		_ = tickets.put(name, t)
	}
}

// TakeTicket uses up the ticket of that name.
func TakeTicket(name string) (ticket Ticket, ok bool) {
	ok = tickets.take(name, &ticket)
	return ticket, ok
}

// Covers reports whether the first door settled all of asks, and no script has changed since.
// Reasons are not compared: the two doors may know different variables.
func (t Ticket) Covers(asks []action.Finding) bool {
	return covers(t.Approved.Asks, asks, kindOf) && (len(asks) == 0 || t.Approved.Fingerprint() == t.Fingerprint)
}

type askKey struct{ action, host, reason string }

func kindOf(f action.Finding) askKey { return askKey{action: string(f.Action), host: f.Host.Name} }

func keyOf(f action.Finding) askKey { return askKey{string(f.Action), f.Host.Name, f.Reason} }

func covers(approved, asks []action.Finding, key func(action.Finding) askKey) bool {
	known := map[askKey]bool{}
	for _, finding := range approved {
		known[key(finding)] = true
	}
	return !slices.ContainsFunc(asks, func(ask action.Finding) bool { return !known[key(ask)] })
}
