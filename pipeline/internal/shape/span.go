package shape

import (
	"fmt"
	"strconv"
	"strings"

	"tandem/formats/table"
)

// A Span is one entry of --period: all, a number of days such as 30d, or year,
// quarter or month.
type Span string

// All is the whole history.
const All Span = "all"

// ParseSpan checks an entry of --period.
func ParseSpan(text string) (Span, error) {
	s := Span(strings.TrimSpace(text))
	if days, ok := s.Window(); ok {
		return Span(fmt.Sprintf("%dd", days)), nil
	}
	if s != All && !s.Calendar() {
		return "", fmt.Errorf("%q is not all, a number of days such as 30d, year, quarter or month", text)
	}
	return s, nil
}

// Window returns the days of a span such as 30d.
func (s Span) Window() (days int32, ok bool) {
	digits, ok := strings.CutSuffix(string(s), "d")
	if !ok {
		return 0, false
	}
	n, err := strconv.ParseUint(digits, 10, 24)
	return int32(n), err == nil
}

// Calendar reports whether the span gives a period for each year, quarter or month.
func (s Span) Calendar() bool { return s == "year" || s == "quarter" || s == "month" }

// period returns the name of the span's period that holds a day, or "".
func (s Span) period(day, asOf int32) string {
	if days, ok := s.Window(); ok && (day < asOf-days || day > asOf) {
		return ""
	}
	if !s.Calendar() {
		return string(s)
	}
	date := table.Midnight(day)
	switch s {
	case "year":
		return date.Format("2006")
	case "quarter":
		return date.Format("2006-Q") + strconv.Itoa(int(date.Month()+2)/3)
	}
	return date.Format("2006-01")
}
