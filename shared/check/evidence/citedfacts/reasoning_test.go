package citedfacts_test

import (
	"testing"

	"github.com/saturday/saturday/shared/check/evidence/citedfacts"
)

const shop = `const pageSize, retries, workers = 50, 5, 8
const timeout = 30 * time.Second
const maxBody = 10 << 20
pages := total / pageSize
price := float64(cents) * 0.15
expires := now.Add(7 * 24 * time.Hour)
year := 365 * day
hash, _ := bcrypt.GenerateFromPassword(password, 4)
os.WriteFile(name, key, 0o666)
code := rand.Intn(10000)
`

// Each of these is a true finding, as a model would word it.
func TestOrdinaryReasoningIsAllowed(t *testing.T) {
	for _, claim := range []string{
		"With 120 rows, integer division gives 2 pages and the last 20 rows are never exported.",
		"Up to 49 rows are lost from every export.",
		"Five retries of 30 seconds each block the worker for 150 seconds.",
		"A dead host stalls each request for up to 2.5 minutes.",
		"The pool can hold 400 rows in memory (8 workers × 50 rows).",
		"Bodies of up to 10 MB are read into memory. That is 80 MB across the workers.",
		"Money is kept in floats: 0.1 + 0.2 is 0.30000000000000004.",
		"A $19.99 item is taxed $2.9985, which is never rounded.",
		"Tokens stay valid for 168 hours after logout.",
		"Leap years have 366 days. The renewal lands a day early after February 29.",
		"A subscription started on January 31 renews on March 3.",
		"The date 2024-02-29 is rejected.",
		"Days are 23 or 25 hours long at a change of daylight saving time.",
		"bcrypt silently ignores everything past 72 bytes.",
		"The key is written with mode 0666. It needs 0600.",
		"The key file is world-writable (666), not 600.",
		"There are only 10,000 codes, and an attacker needs 5,000 guesses on average.",
		"The loop is O(n^2): 10,000 orders take 100 million comparisons.",
		"The seconds are kept in an int32, which overflows in 2038.",
		"The worker spins at 100% CPU while the queue is empty.",
		`The user is told "Your order has been placed" although nothing was saved.`,
		`An attacker can submit "' OR 1=1 --" as the name and read every row.`,
		`Searching for "O'Brien and Sons Ltd" breaks the query.`,
		"The check misses 169.254.169.254 and 127.0.0.1.",
		"Orders placed between 23:00 and 00:00 UTC land on the wrong day.",
		"Rows 101 to 120 never reach the file.",
		"The handler returns 200 OK on failure, where callers expect a 4xx or 5xx.",
		"Sorting as text puts 100 before 20.",
	} {
		if fact, found := citedfacts.Unsupported(claim, citedfacts.Cited{Code: []string{shop}}); found {
			t.Errorf("%s\n is demoted for the %s", claim, fact)
		}
	}
}
