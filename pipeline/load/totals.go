package load

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"tandem/formats/parquet"
)

// totalsColumns are the columns of the pairs table that are stored apart from the pairs.
var totalsColumns = []string{"commits_1", "commits_2", "total_commits"}

// A totals gathers the totals of each period and of each file as the pairs go
// by. It does not take them from the files table, which a folder may lack. It
// holds one period at a time.
type totals struct {
	periods, files *differ

	// The period that is being gathered, if commits has any files.
	period       parquet.Strings
	periodCode   int64
	totalCommits int64
	names        parquet.Strings
	commits      []int64         // For each of names.
	byID         map[int64]int64 // The index in names.

	sides [2]side
}

// A side remembers which strings of the column file_1 or file_2 have been
// gathered. That spares nearly every pair a look-up in a map.
type side struct {
	strings  *parquet.Strings
	gathered []bool
}

func (t *totals) add(ctx context.Context, b batch) error {
	periods := b["period"]
	for from := 0; from < len(periods.codes); {
		code := periods.codes[from]
		if len(t.commits) == 0 || code != t.periodCode {
			if err := t.endPeriod(ctx); err != nil {
				return err
			}
			t.startPeriod(periods.column.Text(from), code, b["total_commits"].codes[from])
		}
		to := from + 1
		for to < len(periods.codes) && periods.codes[to] == code {
			to++
		}
		if err := t.gather(&t.sides[0], b["file_1"], b["commits_1"], from, to); err != nil {
			return err
		}
		if err := t.gather(&t.sides[1], b["file_2"], b["commits_2"], from, to); err != nil {
			return err
		}
		from = to
	}
	return nil
}

func (t *totals) startPeriod(name []byte, code, totalCommits int64) {
	t.period = parquet.Strings{Data: bytes.Clone(name), Offsets: []uint32{0, uint32(len(name))}}
	t.periodCode = code
	t.totalCommits = totalCommits
	t.names = parquet.Strings{Data: t.names.Data[:0], Offsets: []uint32{0}}
	t.commits = t.commits[:0]
	t.byID = map[int64]int64{}
	for i := range t.sides {
		clear(t.sides[i].gathered)
	}
}

func (t *totals) gather(s *side, files, commits *vector, from, to int) error {
	if s.strings != files.column.Strings {
		s.strings = files.column.Strings
		s.gathered = make([]bool, s.strings.Len())
	}
	for row := from; row < to; row++ {
		index := files.column.Values[row]
		if s.gathered[index] {
			continue
		}
		s.gathered[index] = true
		name := files.column.Text(row)
		id := idOf(t.periodCode, files.codes[row])
		if known, ok := t.byID[id]; ok {
			// Among a million files, the chance of this is 1 in 37 million.
			if other := t.names.At(int(known)); !bytes.Equal(name, other) {
				return fmt.Errorf("%q and %q have the same hash; leave one out with tandem run --exclude", name, other)
			}
			continue
		}
		t.byID[id] = int64(len(t.commits))
		t.commits = append(t.commits, commits.codes[row])
		t.names.Data = append(t.names.Data, name...)
		t.names.Offsets = append(t.names.Offsets, uint32(len(t.names.Data)))
	}
	return nil
}

// endPeriod hands the period's totals to the differs.
func (t *totals) endPeriod(ctx context.Context) error {
	if len(t.commits) == 0 {
		return nil
	}
	b := newBatch([]string{"id", "period", "total_commits", "file", "commits"})
	b["id"].set(parquet.Column{Values: []int64{t.periodCode}})
	b["period"].set(parquet.Column{Values: []int64{0}, Strings: &t.period})
	b["total_commits"].set(parquet.Column{Values: []int64{t.totalCommits}})
	if err := t.periods.add(ctx, b); err != nil {
		return err
	}

	const batchRows = 8192
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(t.byID)), batchRows) {
		indexes := make([]int64, len(ids))
		commits := make([]int64, len(ids))
		for i, id := range ids {
			indexes[i] = t.byID[id]
			commits[i] = t.commits[indexes[i]]
		}
		b["id"].set(parquet.Column{Values: ids})
		b["period"].set(parquet.Column{Values: make([]int64, len(ids)), Strings: &t.period})
		b["file"].set(parquet.Column{Values: indexes, Strings: &t.names})
		b["commits"].set(parquet.Column{Values: commits})
		if err := t.files.add(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

func (t *totals) finish(ctx context.Context) error {
	if err := t.endPeriod(ctx); err != nil {
		return err
	}
	if err := t.periods.finish(ctx); err != nil {
		return err
	}
	return t.files.finish(ctx)
}
