package registry

import (
	"fmt"
	"time"

	"github.com/twmb/avro"
)

const (
	localLayout, clockLayout = "2006-01-02T15:04:05.999999999", "15:04:05.999999999"
	secondsInDay             = 24 * 60 * 60
)

// avroTime is a logical type that counts from 1970, or from midnight.
type avroTime struct {
	base      string
	layout    string
	perSecond int64 // Zero for days.
}

var avroTimes = map[string]avroTime{
	"date":        {"int", time.DateOnly, 0},
	"time-millis": {"int", clockLayout, 1e3}, "time-micros": {"long", clockLayout, 1e6},
	"timestamp-millis": {"long", time.RFC3339Nano, 1e3}, "local-timestamp-millis": {"long", localLayout, 1e3},
	"timestamp-micros": {"long", time.RFC3339Nano, 1e6}, "local-timestamp-micros": {"long", localLayout, 1e6},
	"timestamp-nanos": {"long", time.RFC3339Nano, 1e9}, "local-timestamp-nanos": {"long", localLayout, 1e9},
}

// timeOf passes over a logical type on the wrong base, as Avro's specification says to.
func timeOf(node *avro.SchemaNode) (avroTime, bool) {
	kind, ok := avroTimes[node.LogicalType]
	return kind, ok && kind.base == node.Type
}

// fromTime leaves a number that is no time as it is.
func fromTime(n int64, node *avro.SchemaNode) (any, error) {
	kind, ok := timeOf(node)
	if !ok {
		return n, nil
	}
	t := time.Unix(n*secondsInDay, 0).UTC()
	if kind.perSecond > 0 {
		t = time.Unix(n/kind.perSecond, n%kind.perSecond*(1e9/kind.perSecond)).UTC()
	}
	if t.Year() < 0 || t.Year() > 9999 || kind.layout == clockLayout && (n < 0 || t.Unix() >= secondsInDay) {
		return nil, fmt.Errorf("%d is out of range for a %s", n, node.LogicalType)
	}
	return t.Format(kind.layout), nil
}

// count drops what is finer than its unit.
func (kind avroTime) count(text string) (int64, error) {
	t, err := time.Parse(kind.layout, text)
	if err != nil {
		return 0, want("a time like " + time.Date(2026, 1, 31, 8, 0, 0, 0, time.UTC).Format(kind.layout))
	}
	if kind.perSecond == 0 {
		return t.Unix() / secondsInDay, nil
	}
	if kind.layout == clockLayout {
		t = t.AddDate(1970, 0, 0)
	}
	if kind.perSecond == 1e9 && !time.Unix(0, t.UnixNano()).Equal(t) {
		return 0, want("a time from 1678 to 2261")
	}
	return t.Unix()*kind.perSecond + int64(t.Nanosecond())/(1e9/kind.perSecond), nil
}
