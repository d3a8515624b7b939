package bucket

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/wasmactor/wasmactor/store/backup"
)

// One part is in memory. S3 takes maxParts, so after smallParts they are large, which allows for 1.2 TB.
const (
	smallPart, largePart = 8 << 20, 128 << 20
	smallParts, maxParts = 1000, 10_000
)

// upload sends what is written to it part by part. The first holds the manifest, which names the object.
type upload struct {
	*Folder
	ctx    context.Context
	object Object
	latest time.Time // Of the backups that were there before.
	buffer []byte
	id     string // Empty until there is more than one part.
	parts  []minio.CompletePart
	err    error
}

// Save stores the backup that write makes. There is no object unless write returns nil.
func (f *Folder) Save(ctx context.Context, series string, write func(io.Writer) error) (Object, error) {
	u := &upload{Folder: f, ctx: ctx, object: Object{Series: series}}
	if all, _ := f.List(ctx); len(all) > 0 { // Whoever may only write can still make backups.
		u.latest = all[len(all)-1].Time
	}
	err := write(u)
	if u.err != nil {
		err = u.err
	} else if err == nil {
		err = u.send(true)
	}
	if err != nil && u.id != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		_ = f.core.AbortMultipartUpload(ctx, f.config.Bucket, f.prefix+u.object.Name(), u.id) // Or else a later Sweep does.
	}
	return u.object, err
}

func (u *upload) Write(b []byte) (written int, _ error) {
	for u.err == nil && written < len(b) {
		size := smallPart
		if len(u.parts) >= smallParts {
			size = largePart
		}
		if len(u.buffer) == size {
			u.err = u.send(false)
			continue
		}
		n := min(len(b)-written, size-len(u.buffer))
		u.buffer, written = append(u.buffer, b[written:written+n]...), written+n
	}
	return written, u.err
}

// send empties the buffer.
func (u *upload) send(last bool) error {
	if u.object.ID == "" {
		m, err := backup.ReadManifest(bytes.NewReader(u.buffer))
		if err != nil {
			return err
		}
		u.object.Time, u.object.ID, u.object.Parent = m.Time.Truncate(time.Millisecond), m.ID, m.Parent
		if !u.object.Time.After(u.latest) { // A restore takes the last name, so that must be the last backup whatever the clocks have said.
			u.object.Time = u.latest.Add(time.Millisecond)
		}
		if _, ok := ParseName(u.object.Name()); !ok {
			return fmt.Errorf("%.300q cannot be a backup's name", u.object.Name())
		}
	}
	if len(u.parts) == maxParts {
		return fmt.Errorf("the backup is larger than the %d bytes that fit in one object; write it to a file", u.object.Size)
	}
	err := u.put(last)
	u.object.Size, u.buffer = u.object.Size+int64(len(u.buffer)), u.buffer[:0]
	return u.explain("writing", u.object.Name(), err)
}

func (u *upload) put(last bool) (err error) {
	ctx, cancel := context.WithTimeout(u.ctx, patience)
	defer cancel()
	// MD5 is the one checksum that every server checks, and buckets with Object Lock want one.
	sum := md5.Sum(u.buffer)
	bucket, key, checksum := u.config.Bucket, u.prefix+u.object.Name(), base64.StdEncoding.EncodeToString(sum[:])
	data, options := bytes.NewReader(u.buffer), minio.PutObjectOptions{DisableContentSha256: true}
	if u.id == "" && last {
		_, err = u.core.PutObject(ctx, bucket, key, data, data.Size(), checksum, "", options)
		return err
	}
	if u.id == "" {
		if u.id, err = u.core.NewMultipartUpload(ctx, bucket, key, options); err != nil {
			return err
		}
	}
	part, err := u.core.PutObjectPart(ctx, bucket, key, u.id, len(u.parts)+1, data, data.Size(), minio.PutObjectPartOptions{Md5Base64: checksum, DisableContentSha256: true})
	if u.parts = append(u.parts, minio.CompletePart{PartNumber: part.PartNumber, ETag: part.ETag}); err == nil && last {
		_, err = u.core.CompleteMultipartUpload(ctx, bucket, key, u.id, u.parts, options)
	}
	return err
}
