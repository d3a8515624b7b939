package replica

import (
	"errors"

	"github.com/wasmactor/wasmactor/store/disk"
	"github.com/wasmactor/wasmactor/store/record"
)

// Examine reads all of a folder that no host has open, and changes nothing. It gives put each row, and returns
// where a replay would go on from: the mark, and the last entry's position. cfg needs no stream.
func Examine(cfg Config, put func(key, value []byte) error) (_ record.Mark, position uint64, err error) {
	r := &Replica{Config: cfg}
	if r.Disk, err = disk.OpenToExamine(cfg.Dir, cfg.Logger); err != nil {
		return record.Mark{}, 0, err
	}
	if err = r.load(); err == nil {
		position, err = r.State.Position(), r.Disk.Examine(put)
	}
	return r.written, position, errors.Join(err, r.Disk.Close())
}
