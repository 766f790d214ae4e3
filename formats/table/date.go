package table

import (
	"math"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// DayOf returns the [Date] of a time in UTC.
func DayOf(t time.Time) int32 { return int32(math.Floor(float64(t.Unix()) / secondsPerDay)) }

// Midnight returns the start of a [Date].
func Midnight(day int32) time.Time { return time.Unix(int64(day)*secondsPerDay, 0).UTC() }
