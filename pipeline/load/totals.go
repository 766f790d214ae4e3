package load

import (
	"context"
	"encoding/binary"
	"fmt"

	"tandem/formats/parquet"
	"tandem/pipeline/internal/spill"
)

// totalsColumns are the columns of the pairs table that are stored apart from the pairs.
var totalsColumns = []string{"commits_1", "commits_2", "total_commits"}

// A totals gathers the totals of each period and of each file from the pairs,
// which repeat them. It does not use the files table, which a folder may lack.
type totals struct {
	open func(l *layout, rows int64) (*differ, error)

	periods      parquet.Strings
	periodIDs    []int64
	totalCommits []int64

	files *spill.Set // Each item is a fileTotal.
	item  fileTotal
	sides [2]side
}

func newTotals(open func(*layout, int64) (*differ, error)) *totals {
	const memory = 8 << 20
	return &totals{open: open, files: spill.NewSet(memory)}
}

func (t *totals) close() { t.files.Close() }

// A fileTotal is the number of a period, and then the id, the commits and the
// name of a file. As bytes, they sort by period and id.
type fileTotal []byte

func appendFileTotal(f fileTotal, period int, id, commits int64, name []byte) fileTotal {
	f = binary.BigEndian.AppendUint32(f, uint32(period))
	f = binary.BigEndian.AppendUint64(f, uint64(id))
	f = binary.BigEndian.AppendUint32(f, uint32(commits))
	return append(f, name...)
}

func (f fileTotal) period() int64  { return int64(binary.BigEndian.Uint32(f)) }
func (f fileTotal) id() int64      { return int64(binary.BigEndian.Uint64(f[4:])) }
func (f fileTotal) commits() int64 { return int64(binary.BigEndian.Uint32(f[12:])) }
func (f fileTotal) name() []byte   { return f[16:] }

// A side remembers which strings of the column file_1 or file_2 have been seen
// in the current period. That spares nearly every pair a look-up in the set.
type side struct {
	files, commits *vector
	strings        *parquet.Strings
	seen           []bool
}

func (s *side) use(files, commits *vector) {
	s.files = files
	s.commits = commits
	if s.strings != files.column.Strings {
		s.strings = files.column.Strings
		s.seen = make([]bool, s.strings.Len())
	}
}

func (t *totals) add(_ context.Context, b batch) error {
	t.sides[0].use(b["file_1"], b["commits_1"])
	t.sides[1].use(b["file_2"], b["commits_2"])
	for row, period := range b["period"].codes {
		if len(t.periodIDs) == 0 || period != t.periodIDs[len(t.periodIDs)-1] {
			t.startPeriod(b, row)
		}
		for i := range t.sides {
			s := &t.sides[i]
			index := s.files.column.Values[row]
			if s.seen[index] {
				continue
			}
			s.seen[index] = true
			id := idOf(period, s.files.codes[row])
			t.item = appendFileTotal(t.item[:0], len(t.periodIDs)-1, id, s.commits.codes[row], s.files.column.Text(row))
			if err := t.files.Add(t.item); err != nil {
				return err
			}
		}
	}
	return nil
}

// startPeriod takes the total of the period that starts at a row.
func (t *totals) startPeriod(b batch, row int) {
	appendString(&t.periods, b["period"].column.Text(row))
	t.periodIDs = append(t.periodIDs, b["period"].codes[row])
	t.totalCommits = append(t.totalCommits, b["total_commits"].codes[row])
	for _, s := range t.sides {
		clear(s.seen)
	}
}

func (t *totals) finish(ctx context.Context) error {
	if err := t.writePeriods(ctx); err != nil {
		return err
	}
	return t.writeFiles(ctx)
}

func (t *totals) writePeriods(ctx context.Context) error {
	out, err := t.open(periodTotals, int64(len(t.periodIDs)))
	if err != nil {
		return err
	}
	b := newBatch(periodTotals.columns())
	b["id"].set(parquet.Column{Values: t.periodIDs})
	b["period"].set(columnOf(&t.periods))
	b["total_commits"].set(parquet.Column{Values: t.totalCommits})
	if err := out.add(ctx, b); err != nil {
		return err
	}
	return out.finish(ctx)
}

func (t *totals) writeFiles(ctx context.Context) error {
	out, err := t.open(fileTotals, t.files.MaxLen())
	if err != nil {
		return err
	}
	rows := &fileTotalRows{periodNames: &t.periods, batch: newBatch(fileTotals.columns()), names: new(parquet.Strings)}
	var previous fileTotal
	err = t.files.Each(func(item []byte) error {
		f := fileTotal(item)
		// Among a million files, the chance that two have one id is 1 in 37 million.
		if previous != nil && previous.id() == f.id() {
			return fmt.Errorf("%q has the same hash as %q; leave one out with tandem run --exclude", f.name(), previous.name())
		}
		previous = append(previous[:0], f...)
		rows.add(f)
		const batchRows = 1024
		if len(rows.ids) < batchRows {
			return nil
		}
		return out.add(ctx, rows.take())
	})
	if err != nil {
		return err
	}
	if err := out.add(ctx, rows.take()); err != nil {
		return err
	}
	return out.finish(ctx)
}

// fileTotalRows turns the totals of files into columns.
type fileTotalRows struct {
	periodNames *parquet.Strings
	batch       batch

	ids, periods, commits []int64
	names                 *parquet.Strings
}

func (r *fileTotalRows) add(f fileTotal) {
	r.ids = append(r.ids, f.id())
	r.periods = append(r.periods, f.period())
	r.commits = append(r.commits, f.commits())
	appendString(r.names, f.name())
}

// take gives up the rows so far, as a batch that is valid until it is next called.
func (r *fileTotalRows) take() batch {
	r.batch["id"].set(parquet.Column{Values: r.ids})
	r.batch["period"].set(parquet.Column{Values: r.periods, Strings: r.periodNames})
	r.batch["file"].set(columnOf(r.names))
	r.batch["commits"].set(parquet.Column{Values: r.commits})
	*r = fileTotalRows{periodNames: r.periodNames, batch: r.batch, names: new(parquet.Strings)}
	return r.batch
}

func appendString(list *parquet.Strings, s []byte) {
	if len(list.Offsets) == 0 {
		list.Offsets = append(list.Offsets, 0)
	}
	list.Data = append(list.Data, s...)
	list.Offsets = append(list.Offsets, uint32(len(list.Data)))
}

// columnOf returns a column that has each string of a list once.
func columnOf(list *parquet.Strings) parquet.Column {
	indexes := make([]int64, list.Len())
	for i := range indexes {
		indexes[i] = int64(i)
	}
	return parquet.Column{Values: indexes, Strings: list}
}
