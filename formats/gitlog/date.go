package gitlog

import "time"

const (
	secondsPerDay = 24 * 60 * 60
	// Times are kept within the years 1 to 9999, which every warehouse can hold.
	firstSecond = -62135596800
	lastSecond  = 253402300799
)

// A date is an instant, with the zone that it was written in.
type date struct {
	unix   int64
	offset int64 // Seconds east of UTC.
}

// localDay returns the day on the calendar of the date's own zone.
func (d date) localDay() int32 { return dayOf(clampTime(d.unix + d.offset)) }

func clampTime(unix int64) int64 { return min(max(unix, firstSecond), lastSecond) }

// dayOf counts days from 1970, rounding down also before that year.
func dayOf(unix int64) int32 {
	return int32((unix-firstSecond)/secondsPerDay + firstSecond/secondsPerDay)
}

// parseDate reads a date in one of git's exact styles from the start of b. It
// returns the date and its length, which is 0 for any other style. [time.Parse]
// will not do: it needs to know where the date ends, and it refuses zones that
// real commits have, such as +51800.
func parseDate(b []byte) (d date, n int) {
	var year, month, day, clock int64
	switch {
	case byteAt(b, 3) == ' ' && byteAt(b, 7) == ' ' && !isDigit(b[0]): // Wed Mar 13 11:00:00 2024
		month = monthAt(b, len("Wed "))
		day, n = numberAt(b, len("Wed Mar "))
		clock = clockAt(b, n+1)
		year, n = numberAt(b, n+len(" 11:00:00 "))
	case byteAt(b, 3) == ',': // Wed, 13 Mar 2024 11:00:00
		day, n = numberAt(b, len("Wed, "))
		month = monthAt(b, n+1)
		year, n = numberAt(b, n+len(" Mar "))
		clock = clockAt(b, n+1)
		n += len(" 11:00:00")
	case byteAt(b, 4) == '-' && byteAt(b, 7) == '-': // 2024-03-13, and perhaps T11:00:00
		year, _ = numberAt(b, 0)
		month = twoDigitsAt(b, len("2024-"))
		day = twoDigitsAt(b, len("2024-03-"))
		n = len("2024-03-13")
		if seconds := clockAt(b, n+1); seconds != absent {
			clock = seconds
			n += len("T11:00:00")
		}
	default:
		return parseUnixDate(b)
	}
	if year == absent || month < 1 || month > 12 || day < 1 || day > 31 || clock == absent {
		return date{}, 0
	}
	offset, n := zoneAt(b, n)
	midnight := time.Date(int(min(year, 10000)), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	return date{unix: clampTime(midnight.Unix() + clock - offset), offset: offset}, n
}

// parseUnixDate reads "1710327600" or "1710327600 +0100".
func parseUnixDate(b []byte) (d date, n int) {
	unix, digits := numberAt(b, 0)
	offset, n := zoneAt(b, digits)
	// Alone, a number such as 20240313 is more likely a day than a time in 1970.
	plausible := n > digits || digits <= 3 || digits == 9 || digits == 10
	if unix == absent || !plausible {
		return date{}, 0
	}
	return date{unix: clampTime(unix), offset: offset}, n
}

// absent is what the functions below return where their field is not there.
const absent = -1

// byteAt returns 0 beyond the end.
func byteAt(b []byte, at int) byte {
	if at < len(b) {
		return b[at]
	}
	return 0
}

func numberAt(b []byte, at int) (value int64, end int) {
	const mostDigits = 18
	limit := min(len(b), at+mostDigits)
	for end = at; end < limit && isDigit(b[end]); end++ {
		value = value*10 + int64(b[end]-'0')
	}
	if end == at {
		return absent, at
	}
	return value, end
}

func twoDigitsAt(b []byte, at int) int64 {
	if at+2 > len(b) || !isDigit(b[at]) || !isDigit(b[at+1]) {
		return absent
	}
	return int64(b[at]-'0')*10 + int64(b[at+1]-'0')
}

// clockAt reads "11:00:00" as seconds.
func clockAt(b []byte, at int) int64 {
	hours := twoDigitsAt(b, at)
	minutes := twoDigitsAt(b, at+3)
	seconds := twoDigitsAt(b, at+6)
	if min(hours, minutes, seconds) == absent || b[at+2] != ':' || b[at+5] != ':' {
		return absent
	}
	return hours*3600 + minutes*60 + seconds
}

func monthAt(b []byte, at int) int64 {
	if at+3 > len(b) {
		return absent
	}
	for i, name := range monthNames {
		if name == [3]byte(b[at:]) {
			return int64(i + 1)
		}
	}
	return absent
}

var monthNames = func() (names [12][3]byte) {
	for i := range names {
		copy(names[i][:], (time.January + time.Month(i)).String())
	}
	return names
}()

// zoneAt reads " +0100", "+01:00" or "Z". Without one it returns 0 and at.
func zoneAt(b []byte, at int) (seconds int64, end int) {
	sign := at
	switch byteAt(b, at) {
	case 'Z':
		return 0, at + 1
	case ' ':
		sign++
	}
	if c := byteAt(b, sign); c != '+' && c != '-' {
		return 0, at
	}
	hhmm, end := numberAt(b, sign+1)
	digits := end - sign - 1
	if digits < 4 && byteAt(b, end) == ':' && twoDigitsAt(b, end+1) != absent {
		hhmm = hhmm*100 + twoDigitsAt(b, end+1)
		digits += 2
		end += 3
	}
	if digits < 4 || digits > 7 {
		return 0, at
	}
	seconds = hhmm/100*3600 + hhmm%100*60
	if b[sign] == '-' {
		return -seconds, end
	}
	return seconds, end
}
