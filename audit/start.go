package audit

import (
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"
)

// processName begins the IDs of this process's records.
var processName = strconv.FormatUint(rand.Uint64()>>16|1<<47, 16)

var recordCount atomic.Int64

// Start gives the record an ID and the time, and appends it to each log. done
// appends its end. Neither reports an error, because a command must not fail
// for want of a record; Verify shows the gap.
func Start(r *Record, logs ...*Log) (done func(status int)) {
	r.identify()
	write(logs, r)
	id, started := r.ID, time.Now()
	return func(status int) {
		now := time.Now()
		write(logs, &Record{Time: now, Type: TypeEnd, ID: id, Status: &status, Microseconds: now.Sub(started).Microseconds()})
	}
}

func (r *Record) identify() {
	r.Time = time.Now()
	r.ID = processName + "." + strconv.FormatInt(recordCount.Add(1), 10)
}

func write(logs []*Log, records ...*Record) {
	objects := make([][]byte, len(records))
	for i, r := range records {
		objects[i] = r.encode()
	}
	for _, log := range logs {
		_ = log.append(objects...)
	}
}
