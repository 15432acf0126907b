package redact

import "strings"

// secretOperand returns where the secret stands in the arguments of a program that
// takes one with no option before it. from equals to if there is none.
func secretOperand(program, args string) (from, to int) {
	switch program {
	case "htpasswd": // -b makes the last operand the password
		args = strings.TrimRight(args[:strings.IndexAny(args+"\n", ";&|<>\n")], " ")
		options, _, _ := strings.Cut(strings.TrimLeft(args, " "), " ")
		if !strings.HasPrefix(options, "-") || !strings.Contains(options, "b") && !strings.Contains(args, " -b ") {
			return 0, 0
		}
		if last := args[len(args)-1]; isQuote(last) {
			return strings.LastIndexByte(args[:len(args)-1], last) + 1, len(args) - 1
		}
		return strings.LastIndexByte(args, ' ') + 1, len(args)
	case "sqlplus", "expdp", "impdp", "sqlldr": // USER/PASSWORD@DATABASE
		args = args[:strings.IndexAny(args+"\n", ";&|<>\n")]
		if slash := strings.IndexByte(args, '/'); slash > 0 && isNameByte(args[slash-1]) && !strings.Contains(args[:slash], "@") {
			return slash + 1, slash + 1 + strings.IndexAny(args[slash+1:]+"@", "@ ")
		}
	}
	return 0, 0
}
