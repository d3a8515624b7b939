package sink

import (
	"cmp"
	"fmt"

	"github.com/wasmactor/wasmactor/host/internal/rules/schema"
)

// maxBatch bounds the setting "batch", since a delivery is held in memory.
const maxBatch = 10_000

// Decode reads a sink's settings strictly. Its error shows their form, and quotes no value.
func Decode(settings []byte, into any, form string) error {
	if err := schema.ReadSettings(settings, into); err != nil {
		return fmt.Errorf("%s; the settings are %s", schema.Cause(err), form)
	}
	return nil
}

// BatchOf checks the setting "batch", and gives it its default if it is zero.
func BatchOf(setting int) (int, error) {
	if setting < 0 || setting > maxBatch {
		return 0, fmt.Errorf("batch is %d, and must be from 1 to %d", setting, maxBatch)
	}
	return cmp.Or(setting, 1000), nil
}
