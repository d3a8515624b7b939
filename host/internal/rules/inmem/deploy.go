package inmem

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Deploy makes a guest's behaviour the next version of a type: of the one that it declares, if name is empty.
func (o *Owner) Deploy(name string, g Guest) (*catalog.Type, error) {
	res := g(&abi.Op{Kind: abi.OpDescribe})
	if res.Status != abi.StatusOK {
		return nil, errors.New(cmp.Or(res.Detail, "it does not describe itself"))
	}
	manifest, err := catalog.ReadManifest(res.Data)
	if err != nil {
		return nil, err
	}
	d := &entry.Deploy{Type: cmp.Or(name, manifest.Type), Version: 1, Manifest: res.Data}
	if err := catalog.CheckName("type", d.Type); err != nil {
		return nil, err
	}
	if old := o.Catalog().Types[d.Type]; old != nil {
		d.Version = old.Version + 1
	}
	d.SHA256 = "native-" + strconv.Itoa(int(d.Version)) // Each version counts as other code.
	err = o.Configure(d)
	return o.Catalog().Types[d.Type], err
}

// Patch lays a JSON merge patch over a type's settings.
func (o *Owner) Patch(name string, patch []byte) error {
	t, missing := o.Catalog().Type(name)
	if missing != nil {
		return missing
	}
	setting, err := t.Patch(patch)
	if err != nil {
		return err
	}
	return o.Configure(setting)
}
