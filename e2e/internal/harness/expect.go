package harness

import (
	"fmt"
	"testing"
	"time"
)

// Patience bounds every wait. Only a failing test spends it.
const Patience = 90 * time.Second

func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually polls until the condition returns nil.
func Eventually(t *testing.T, condition func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := condition()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", Patience, err)
		}
		time.Sleep(pause)
	}
}

func Unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// NotBefore allows for the host's clock having whole milliseconds.
func NotBefore(t *testing.T, got, due time.Time) {
	t.Helper()
	if got.Before(due.Truncate(time.Millisecond)) {
		t.Fatalf("it happened at %s, %s early", got, due.Sub(got))
	}
}
