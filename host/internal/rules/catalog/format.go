package catalog

import (
	"fmt"
	"strconv"

	"github.com/wasmactor/wasmactor/host/internal/rules/problem"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
)

const (
	feedsFormat  = 3
	feedsSetting = "feeds"
	// formatSetting holds the formats after that. The space keeps an older host from taking it for a type's name.
	formatSetting = "data format"
)

// Format is the data format that every host can read, so that its entries may be written.
func (c *Catalog) Format() int {
	if !c.Feeds {
		return feedsFormat - 1
	}
	return max(c.format, feedsFormat)
}

// EnableFeeds returns the entry that sets [Catalog.Feeds].
func EnableFeeds() *entry.Setting { return &entry.Setting{Name: feedsSetting, Value: []byte("true")} }

// Upgrade returns the entries that raise [Catalog.Format] to format, if it is lower.
func (c *Catalog) Upgrade(format int) (changes []entry.Entry) {
	if !c.Feeds && format >= feedsFormat {
		changes = append(changes, EnableFeeds())
	}
	if format > max(c.format, feedsFormat) {
		changes = append(changes, &entry.Setting{Name: formatSetting, Value: strconv.AppendInt(nil, int64(format), 10)})
	}
	return changes
}

func (c *Catalog) setFormat(value []byte) (err error) {
	if c.format, err = strconv.Atoi(string(value)); err == nil && c.format > entry.DataFormat {
		err = fmt.Errorf("data format %d: %w", c.format, record.ErrNewer)
	}
	return err
}

// NeedFormat refuses what would halt a host of a release before that data format.
func (c *Catalog) NeedFormat(format int) *problem.Problem {
	if c.Format() >= format {
		return nil
	}
	return problem.New(problem.Unavailable, "upgrade_unfinished",
		"this needs data format %d, which starts once all hosts are up and run this release; upgrade or remove the others", format)
}

// NeedFeeds is [Catalog.NeedFormat] for the format that brought feeds.
func (c *Catalog) NeedFeeds() *problem.Problem { return c.NeedFormat(feedsFormat) }
