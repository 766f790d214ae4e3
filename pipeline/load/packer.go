package load

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"tandem/formats/parquet"
)

// A packer turns a table's rows into those of its packed table, in the binary
// format of COPY. Successive rows of a chunk become one packed row for as long
// as their scalar fields are equal.
//
// The format is big-endian. A row is its number of fields and then each field. A
// field, like an element of an array, is its length and its bytes, or -1 for a null.
type packer struct {
	repo   []byte
	fields []field

	out        []byte
	count      int   // The packed rows in out, but for those of the open chunk.
	chunkStart int   // Where the open chunk starts in out.
	blanks     []int // Where its digest is to go, once in each of its packed rows.

	// The packed row that is open.
	length int
	cells  []cell
}

// A cell is one field of a packed row.
type cell struct {
	code     int64 // That of a scalar.
	elements []byte
}

func newPacker(repo string, l *layout) *packer {
	return &packer{repo: []byte(repo), fields: l.fields, cells: make([]cell, len(l.fields))}
}

// add puts a range of a batch's rows in the open chunk.
func (p *packer) add(b batch, from, to int) {
	for from < to {
		end := to
		for i, f := range p.fields {
			if !f.scalar {
				continue
			}
			codes := b[f.name].codes
			if codes[from] != p.cells[i].code {
				p.endRow()
			}
			if n := slices.IndexFunc(codes[from:end], func(code int64) bool { return code != codes[from] }); n >= 0 {
				end = from + n
			}
		}
		for i, f := range p.fields {
			c := &p.cells[i]
			if !f.scalar {
				c.elements = appendValues(c.elements, f, b, from, end)
			} else if p.length == 0 {
				c.code = b[f.name].codes[from]
				c.elements = appendValues(c.elements, f, b, from, from+1)
			}
		}
		p.length += end - from
		from = end
	}
}

func (p *packer) endRow() {
	if p.length == 0 {
		return
	}
	p.out = binary.BigEndian.AppendUint16(p.out, uint16(2+len(p.fields)))
	p.out = appendBigint(p.out, 0)
	p.blanks = append(p.blanks, len(p.out)-8)
	p.out = appendText(p.out, p.repo)
	for i, f := range p.fields {
		if f.scalar {
			p.out = append(p.out, p.cells[i].elements...)
		} else {
			p.out = appendArray(p.out, f.kind, p.length, p.cells[i].elements)
		}
	}
	p.dropRow()
}

func (p *packer) dropRow() {
	p.length = 0
	for i := range p.cells {
		p.cells[i].elements = p.cells[i].elements[:0]
	}
}

// endChunk keeps the open chunk, under a digest.
func (p *packer) endChunk(digest int64) {
	p.endRow()
	for _, at := range p.blanks {
		binary.BigEndian.PutUint64(p.out[at:], uint64(digest))
	}
	p.count += len(p.blanks)
	p.chunkStart = len(p.out)
	p.blanks = p.blanks[:0]
}

// dropChunk forgets the open chunk.
func (p *packer) dropChunk() {
	p.dropRow()
	p.out = p.out[:p.chunkStart]
	p.blanks = p.blanks[:0]
}

func (p *packer) size() int { return len(p.out) }

// take gives up the packed rows and their number. No chunk may be open, and the
// bytes are valid until the next call of add.
func (p *packer) take() ([]byte, int) {
	rows := p.out
	count := p.count
	p.out = p.out[:0]
	p.count = 0
	p.chunkStart = 0
	return rows, count
}

const (
	// copyHeader has the format's signature, no flags and no extension.
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
	copyNull    = "\xff\xff\xff\xff"
	// postgresEpoch is 2000-01-01, from which PostgreSQL counts days, in days since 1970.
	postgresEpoch = 10957
)

// appendValues encodes a field's values in a range of rows.
func appendValues(out []byte, f field, b batch, from, to int) []byte {
	v := b[f.name]
	if v == nil {
		return out
	}
	usual := b[f.usually]
	var period int64
	if f.kind == fileID {
		period = b["period"].codes[from] // It is a scalar, so the range has only one.
	}
	for row := from; row < to; row++ {
		code := v.codes[row]
		switch {
		case code == parquet.Null:
			out = append(out, copyNull...)
		case usual != nil && usual.codes[row] == code:
			out = appendText(out, nil)
		case f.kind == text:
			out = appendText(out, v.column.Text(row))
		case f.kind == integer:
			out = appendInteger(out, code)
		case f.kind == date:
			out = appendInteger(out, code-postgresEpoch)
		case f.kind == fileID:
			out = appendBigint(out, idOf(period, code))
		default: // A bigint, or the bits of a double.
			out = appendBigint(out, code)
		}
	}
	return out
}

func appendInteger(out []byte, n int64) []byte {
	out = binary.BigEndian.AppendUint32(out, 4)
	return binary.BigEndian.AppendUint32(out, uint32(n))
}

func appendBigint(out []byte, n int64) []byte {
	out = binary.BigEndian.AppendUint32(out, 8)
	return binary.BigEndian.AppendUint64(out, uint64(n))
}

func appendText(out, s []byte) []byte {
	s = withoutNUL(s)
	out = binary.BigEndian.AppendUint32(out, uint32(len(s)))
	return append(out, s...)
}

// withoutNUL replaces the one character that PostgreSQL cannot store.
func withoutNUL(s []byte) []byte {
	if bytes.IndexByte(s, 0) < 0 {
		return s
	}
	return bytes.ReplaceAll(s, []byte{0}, []byte("\uFFFD"))
}

var elementTypes = [...]uint32{
	text:    pgtype.TextOID,
	integer: pgtype.Int4OID,
	bigint:  pgtype.Int8OID,
	date:    pgtype.DateOID,
	double:  pgtype.Float8OID,
	fileID:  pgtype.Int8OID,
}

// appendArray encodes an array of so many encoded elements, or a null if all of them are null.
func appendArray(out []byte, k kind, length int, elements []byte) []byte {
	if bytes.Count(elements, []byte{0xff}) == len(elements) {
		return append(out, copyNull...)
	}
	const dimensions, mayHaveNulls, firstIndex = 1, 1, 1
	header := [...]uint32{dimensions, mayHaveNulls, elementTypes[k], uint32(length), firstIndex}
	out = binary.BigEndian.AppendUint32(out, uint32(4*len(header)+len(elements)))
	for _, word := range header {
		out = binary.BigEndian.AppendUint32(out, word)
	}
	return append(out, elements...)
}
