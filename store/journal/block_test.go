package journal

import "testing"

func TestABlockThatCannotBeReadIsNotTakenForTorn(t *testing.T) {
	// A folder can be opened, and fails each read.
	if left, err := walkBlock(t.TempDir(), func(blockEntry) bool { return true }); err == nil {
		t.Errorf("it is said to end in %d torn bytes", left)
	}
}
