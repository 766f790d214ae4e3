package gitlog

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
func (d date) localDay() int32 { return dayOf(min(max(d.unix+d.offset, firstSecond), lastSecond)) }

// dayOf counts days from 1970, rounding down also before that year.
func dayOf(unix int64) int32 {
	return int32((unix-firstSecond)/secondsPerDay + firstSecond/secondsPerDay)
}

// parseDate reads a date in one of git's exact styles from the start of b. It
// returns the time and the bytes used, or 0 bytes for any other style.
// Package time is slower by far, and refuses zones that git prints.
func parseDate(b []byte) (d date, n int) {
	var unix, year, month, day, clock int64
	switch at := func(i int, c byte) bool { return i < len(b) && b[i] == c }; {
	case at(3, ' ') && at(7, ' ') && !isDigit(b[0]): // Wed Mar 13 11:00:00 2024
		day, n = number(b, 8)
		month, clock = monthAt(b, 4), clockAt(b, n+1)
		year, n = number(b, n+10)
	case at(3, ','): // Wed, 13 Mar 2024 11:00:00
		day, n = number(b, 5)
		month = monthAt(b, n+1)
		year, n = number(b, n+5)
		clock, n = clockAt(b, n+1), n+9
	case at(4, '-') && at(7, '-') && len(b) >= 10: // 2024-03-13, and perhaps T11:00:00
		year, _ = number(b, 0)
		month, day, n = twoDigits(b[5:]), twoDigits(b[8:]), 10
		if clock = clockAt(b, 11); clock >= 0 {
			n += 9
		}
		clock = max(clock, 0)
	default: // 1710327600
		unix, n = number(b, 0)
		// Alone, a number such as 20240313 is more likely a day than a time in 1970.
		offset, end := zoneAt(b, n)
		if unix < 0 || end == n && n > 3 && n != 9 && n != 10 {
			return date{}, 0
		}
		return date{min(unix, lastSecond), offset}, end
	}
	if year < 0 || month < 1 || month > 12 || day < 1 || day > 31 || clock < 0 {
		return date{}, 0
	}
	offset, n := zoneAt(b, n)
	unix = civilDay(min(year, 10000), month, day)*secondsPerDay + clock - offset
	return date{min(max(unix, firstSecond), lastSecond), offset}, n
}

// civilDay counts from 1970, in years that start in March so that leap days come last.
func civilDay(year, month, day int64) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	return year*365 + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + day - 719469
}

// The functions below return a negative number where their field is not there.

func number(b []byte, at int) (value int64, end int) {
	const mostDigits = 18
	for end = at; end < len(b) && end < at+mostDigits && isDigit(b[end]); end++ {
		value = value*10 + int64(b[end]-'0')
	}
	if end == at {
		return -1, at
	}
	return value, end
}

func twoDigits(b []byte) int64 {
	tens, ones := b[0]-'0', b[1]-'0'
	if tens > 9 || ones > 9 {
		return -1 << 20
	}
	return int64(tens)*10 + int64(ones)
}

func clockAt(b []byte, at int) int64 {
	if at+8 > len(b) || b[at+2] != ':' || b[at+5] != ':' {
		return -1
	}
	b = b[at : at+8]
	return twoDigits(b)*3600 + twoDigits(b[3:])*60 + twoDigits(b[6:])
}

func monthAt(b []byte, at int) int64 {
	const names = "JanFebMarAprMayJunJulAugSepOctNovDec"
	for i := 0; i < len(names) && at+3 <= len(b); i += 3 {
		if names[i] == b[at] && names[i+1] == b[at+1] && names[i+2] == b[at+2] {
			return int64(i/3 + 1)
		}
	}
	return -1
}

// zoneAt reads " +0100", "+01:00" or "Z". Without one it returns 0 and at.
func zoneAt(b []byte, at int) (seconds int64, end int) {
	sign := at
	if at < len(b) && b[at] == 'Z' {
		return 0, at + 1
	} else if at < len(b) && b[at] == ' ' {
		sign++
	}
	if sign >= len(b) || b[sign]-'+' > 2 || b[sign] == ',' {
		return 0, at
	}
	hhmm, end := number(b, sign+1)
	if end-sign != 5 && end+3 <= len(b) && b[end] == ':' {
		hhmm, end = hhmm*100+twoDigits(b[end+1:]), end+3
	}
	if end-sign < 5 || end-sign > 8 || hhmm < 0 {
		return 0, at
	}
	// A comma lies between the two signs.
	return (hhmm/100*3600 + hhmm%100*60) * (',' - int64(b[sign])), end
}
