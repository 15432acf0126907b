// Package foreign reads code in other languages for the commands that it runs and the places that it names.
//
// One lexer and one tolerant evaluator serve every language, driven by the tables in
// languages.go. The evaluator goes through the code once, follows strings and lists
// through variables, and then reads the program's own functions again with the
// strings that they were given. What it finds is weighed like this:
//
//   - A command that the code runs is judged as that command.
//   - A known file call has its effect.
//   - Code that can touch files and names a taboo place cannot be shown to be
//     read-only: inline it counts as touching that place, and in a script file it asks.
//   - Words that are only printed, compared or in comments count for nothing.
package foreign

import "wardsh/internal/classify/tool"

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{interpreters}
