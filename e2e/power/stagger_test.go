package power

import (
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/powerfs"
)

// The cluster goes on with the host that fell first and one other, which alone has what was acknowledged in between.
func TestHostsLosePowerOneAfterAnother(t *testing.T) {
	Parallel(t)
	random := Random(t)
	s := busySite(t, 3)
	for range max(1, *cuts) {
		order := random.Perm(3)
		s.cut(powerfs.RandomLoss(random), order[0])
		s.write(2)
		s.cut(powerfs.Loss{}, order[1])
		s.cut(powerfs.RandomLoss(random), order[2])
		s.hosts[order[0]].Start(t)
		s.hosts[order[1]].Start(t)
		s.write(2)
		s.start()
	}
	s.check()
}
