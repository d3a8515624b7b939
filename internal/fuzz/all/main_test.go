package main

import "testing"

func TestOnlyGosOwnDeadlineEarnsASecondRun(t *testing.T) {
	const before, after = "fuzz: elapsed: 20s, execs: 9 (1/sec)\n--- FAIL: FuzzA (20.05s)\n", "FAIL\nexit status 1\n"
	for failure, want := range map[string]bool{
		"    context deadline exceeded\n": true,
		"    --- FAIL: FuzzA (0.00s)\n        a_test.go:9: context deadline exceeded\n    \n    Failing input written to testdata/fuzz/FuzzA/1\n": false,
		"    a_test.go:9: context deadline exceeded\n":                         false,
		"    fuzzing process hung or terminated unexpectedly: exit status 2\n": false,
	} {
		if got := ownDeadline.MatchString(before + failure + after); got != want {
			t.Errorf("%q: got %v, want %v", failure, got, want)
		}
	}
}
