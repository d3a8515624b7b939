package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/store/backup"
	"github.com/wasmactor/wasmactor/store/bucket"
)

const (
	s3Scheme = "s3://"
	// manualSeries is that of the backups that no schedule makes, and so none prunes.
	manualSeries = "manual"
)

// s3Flags say how to reach an s3:// address. The keys are not flags, which other users of the machine could see.
type s3Flags struct {
	Endpoint string `name:"s3-endpoint" placeholder:"URL" env:"WASMACTOR_S3_ENDPOINT,AWS_ENDPOINT_URL" help:"The server of an s3:// address. Its keys are AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."`
	Region   string `name:"s3-region" placeholder:"NAME" help:"Its region: by default AWS_REGION, or else the server is asked."`
}

func isS3(address string) bool { return strings.HasPrefix(address, s3Scheme) }

func (f *s3Flags) open(address string) (*bucket.Folder, error) {
	c := bucket.Config{
		Endpoint: f.Endpoint, Region: cmp.Or(f.Region, os.Getenv("AWS_REGION")),
		AccessKey: os.Getenv("AWS_ACCESS_KEY_ID"), SecretKey: os.Getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: os.Getenv("AWS_SESSION_TOKEN"),
	}
	if c.Endpoint == "" || c.AccessKey == "" || c.SecretKey == "" {
		return nil, errors.New("an s3:// address needs --s3-endpoint, and AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment")
	}
	c.Bucket, c.Prefix, _ = strings.Cut(strings.TrimPrefix(address, s3Scheme), "/")
	return bucket.Open(c)
}

// chain returns the latest in a folder up to a time, if that is not zero, or else the one that ends with a named backup.
func (f *s3Flags) chain(ctx context.Context, address string, until time.Time) (chain []backup.Source, _ error) {
	last, named := bucket.ParseName(path.Base(address))
	if named {
		address = strings.TrimSuffix(address, last.Name())
	}
	folder, err := f.open(address)
	if err != nil {
		return nil, err
	}
	all, err := folder.List(ctx)
	if err != nil {
		return nil, err
	}
	var latest bucket.Object // Whether or not its chain is whole.
	for _, o := range all {
		if (!named || o.ID == last.ID) && (until.IsZero() || !o.Time.After(until)) {
			latest = o
		}
	}
	switch {
	case len(all) == 0:
		return nil, fmt.Errorf("there is no backup in %s; check the prefix", folder.Address(""))
	case latest.ID == "":
		return nil, fmt.Errorf("%s has no such backup; its %d are from %s to %s", folder.Address(""), len(all), all[0].Time.Format(time.RFC3339Nano), all[len(all)-1].Time.Format(time.RFC3339Nano))
	}
	for _, o := range all.Latest(func(o bucket.Object) bool { return o.ID == latest.ID }) {
		chain = append(chain, folder.Source(o))
	}
	if chain == nil { // To pass over it would restore older data than its user expects.
		return nil, fmt.Errorf("%s follows a backup that is missing; name an earlier one, or give --until", folder.Address(latest.Name()))
	}
	return chain, nil
}

// save stores a backup, which if incremental follows the last that was stored this way.
func (f *s3Flags) save(ctx context.Context, address string, incremental bool, write func(io.Writer, *backup.Manifest) error) (stored string, size int64, _ error) {
	if _, named := bucket.ParseName(path.Base(address)); named {
		return "", 0, errors.New("give the folder, in which each backup gets a name of its own")
	}
	folder, err := f.open(address)
	if err != nil {
		return "", 0, err
	}
	defer folder.Close()
	var after *backup.Manifest
	if incremental {
		if after, err = folder.Parent(ctx, manualSeries, math.MaxInt); err != nil {
			return "", 0, err
		}
	}
	o, err := folder.Save(ctx, manualSeries, func(w io.Writer) error { return write(w, after) })
	return folder.Address(o.Name()), o.Size, err
}
