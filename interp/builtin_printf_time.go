package interp

import (
	"cmp"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
)

// time is %(layout)T. -1 is now, and -2 is when the shell started.
func (f *formatter) time(layout string) string {
	seconds := int64(-1)
	if len(f.args) > 0 {
		seconds = f.integer(true)
	}
	switch seconds {
	case -1:
		seconds = time.Now().Unix()
	case -2:
		seconds = f.sh.epoch
	}
	return f.sh.formatTime(layout, time.Unix(seconds, 0))
}

func (sh *Shell) formatTime(layout string, t time.Time) string {
	if v := sh.lookup("TZ"); v.set && v.has(attrExported) {
		// Like the C library, take a zone that cannot be found for UTC.
		zone, _ := time.LoadLocation(strings.TrimPrefix(v.text, ":"))
		t = t.In(cmp.Or(zone, time.UTC))
	}
	return strftime.Format(cmp.Or(layout, "%X"), t)
}
