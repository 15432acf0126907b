package main

import (
	"fmt"
	"os"
	"time"

	"wardsh/internal/audit"
)

// reviewMonths is how long a review holds: a quarter.
const reviewMonths = 3

func reviewPolicy() (status int, err error) {
	g, err := inspect()
	if err != nil {
		return 0, err
	}
	now := time.Now()
	var oldest time.Time
	for _, file := range g.Policy.Files {
		if file.LastReviewed.IsZero() {
			printLine(os.Stdout, "%s: no last_reviewed date", file.Path)
			continue
		}
		due, state := file.LastReviewed.AddDate(0, reviewMonths, 0), "the next review is due by"
		if now.After(due.AddDate(0, 0, 1)) {
			status, state = 1, "overdue since"
		}
		printLine(os.Stdout, "%s: last reviewed %s; %s %s", file.Path, file.LastReviewed.Format(time.DateOnly), state, due.Format(time.DateOnly))
		if oldest.IsZero() || file.LastReviewed.Before(oldest) {
			oldest = file.LastReviewed
		}
	}
	if len(g.Policy.Files) == 0 {
		fmt.Println("No policy file holds here, only the built-in rules.")
	} else if oldest.IsZero() {
		status = 1
	}
	if oldest.IsZero() || oldest.After(now) {
		oldest = now.AddDate(0, -reviewMonths, 0)
	}
	review := audit.NewReview(oldest)
	if err := audit.Default().Scan(time.Time{}, review.Add); err != nil {
		fmt.Fprintln(os.Stderr, "wardsh: warning: cannot read the audit log:", err)
	}
	review.Print(os.Stdout, g.Policy.Lifts)
	if status != 0 {
		fmt.Printf("\nReview the list, then set last_reviewed = %s with `wardsh policy edit FILE`.\n", now.Format(time.DateOnly))
	}
	return status, nil
}
