package gitlog

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestDatesAgreeWithPackageTime(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		when := time.Unix(dice.Int64N(6e9)-1e9, 0).In(time.FixedZone("", (dice.IntN(100)-48)*900))
		for _, layout := range []string{"Mon Jan 2 15:04:05 2006 -0700", "Mon, 2 Jan 2006 15:04:05 -0700", "2006-01-02 15:04:05 -0700", time.RFC3339} {
			text := when.Format(layout)
			if got, n := parseDate([]byte(text + "|rest")); got.unix != when.Unix() || n != len(text) {
				t.Fatalf("%s: got %d in %d bytes, want %d", text, got, n, when.Unix())
			}
		}
		d, _ := parseDate([]byte(when.Format(time.RFC3339)))
		for day, want := range map[int32]time.Time{dayOf(d.unix): when.UTC(), d.localDay(): when} {
			got := time.Unix(int64(day)*secondsPerDay, 0).UTC().Format(time.DateOnly)
			if got != want.Format(time.DateOnly) {
				t.Fatalf("the day of %v is %v", want, got)
			}
		}
	}
	for text, want := range map[string]string{
		"Thu Sep 29 16:38:25 2011 +51800": "2011-09-08 02:38:25", "1710327600 -0800": "2024-03-13 11:00:00", "1710327600": "2024-03-13 11:00:00",
		"Wed Mar 13 23:00:00 2024": "2024-03-13 23:00:00", "2024-03-13": "2024-03-13 00:00:00", "99999999999999 +0000": "9999-12-31 23:59:59",
		"20240313": "", "3 months ago": "", "Wed Mar 13 11:00": "", "13/03/24": "", "2024-13-03": "",
	} {
		got := ""
		if d, n := parseDate([]byte(text)); n == len(text) {
			got = time.Unix(d.unix, 0).UTC().Format(time.DateTime)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
