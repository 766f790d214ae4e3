package load

import (
	"context"
	"fmt"
	"hash/crc32"

	"tandem/formats/parquet"
)

// totalsColumns are the columns of the pairs table that are stored apart from the pairs.
var totalsColumns = []string{"commits_1", "commits_2", "total_commits"}

// A totals takes the totals of each period and of each file from the first pair
// that has them. It does not use the files table, which a folder may lack. The
// order in which files first appear changes little from night to night, and
// that is all that a [differ] needs of keys that never repeat.
type totals struct {
	periods, files *differ

	// seen has the id of each file of the current period, with a checksum of its name.
	seen   map[int64]uint32
	period int64
	sides  [2]side
	out    batch
}

// A side remembers which strings of the column file_1 or file_2 have been seen.
// That spares nearly every pair a look-up in a map.
type side struct {
	files, commits *vector
	strings        *parquet.Strings
	seen           []bool
}

func newTotals(periods, files *differ) *totals {
	return &totals{periods: periods, files: files, out: newBatch(append(periodTotals.columns(), fileTotals.columns()...))}
}

func (t *totals) add(ctx context.Context, b batch) error {
	t.sides[0].use(b["file_1"], b["commits_1"])
	t.sides[1].use(b["file_2"], b["commits_2"])
	periods := b["period"]
	var ids, names, commits, periodIndexes []int64
	text := &parquet.Strings{Offsets: []uint32{0}}
	for row, period := range periods.codes {
		if t.seen == nil || period != t.period {
			if err := t.startPeriod(ctx, b, row); err != nil {
				return err
			}
		}
		for i := range t.sides {
			s := &t.sides[i]
			index := s.files.column.Values[row]
			if s.seen[index] {
				continue
			}
			s.seen[index] = true
			name := s.files.column.Text(row)
			id := idOf(period, s.files.codes[row])
			checksum := crc32.ChecksumIEEE(name)
			if known, ok := t.seen[id]; ok {
				// Among a million files, the chance that two have one id is 1 in 37 million.
				if known != checksum {
					return fmt.Errorf("%q has the same hash as another file; leave it out with tandem run --exclude", name)
				}
				continue
			}
			t.seen[id] = checksum
			ids = append(ids, id)
			names = append(names, int64(text.Len()))
			commits = append(commits, s.commits.codes[row])
			periodIndexes = append(periodIndexes, periods.column.Values[row])
			text.Data = append(text.Data, name...)
			text.Offsets = append(text.Offsets, uint32(len(text.Data)))
		}
	}
	t.out["id"].set(parquet.Column{Values: ids})
	t.out["period"].set(parquet.Column{Values: periodIndexes, Strings: periods.column.Strings})
	t.out["file"].set(parquet.Column{Values: names, Strings: text})
	t.out["commits"].set(parquet.Column{Values: commits})
	return t.files.add(ctx, t.out)
}

func (s *side) use(files, commits *vector) {
	s.files = files
	s.commits = commits
	if s.strings != files.column.Strings {
		s.strings = files.column.Strings
		s.seen = make([]bool, s.strings.Len())
	}
}

// startPeriod takes the total of the period that starts at a row.
func (t *totals) startPeriod(ctx context.Context, b batch, row int) error {
	periods := b["period"]
	t.period = periods.codes[row]
	t.seen = map[int64]uint32{}
	for _, s := range t.sides {
		clear(s.seen)
	}
	t.out["id"].set(parquet.Column{Values: []int64{t.period}})
	t.out["period"].set(parquet.Column{Values: periods.column.Values[row : row+1], Strings: periods.column.Strings})
	t.out["total_commits"].set(parquet.Column{Values: b["total_commits"].codes[row : row+1]})
	return t.periods.add(ctx, t.out)
}

func (t *totals) finish(ctx context.Context) error {
	if err := t.periods.finish(ctx); err != nil {
		return err
	}
	return t.files.finish(ctx)
}
