package load

// This file finds the rows of a table that changed since the last load, without
// reading any row back from the database.
//
// The sorted rows are cut into chunks. A chunk starts at each key whose hash is
// a multiple of the mean chunk length, so the cuts depend on the keys and not on
// their positions: a new row joins one chunk, or splits it, and moves no other
// cut. A chunk is known by the digest of its rows. The database has the list of
// the digests that it holds, so the chunks to insert are those missing from that
// list, and the chunks to delete are those on it that the table no longer has.
//
// For example, let the keys C and F start chunks. If the table A B | C D E | F G
// gains the row D2, only the chunk C D E is deleted, and C D D2 E inserted.

import (
	"context"
	"slices"
)

// A chunkStore holds one repository's part of one packed table.
type chunkStore interface {
	// digests returns those of the chunks that it holds, sorted.
	digests(ctx context.Context) ([]int64, error)
	apply(ctx context.Context, e edit) error
}

// An edit changes a packed table. Its deletions come before its insertions.
type edit struct {
	deleteChunks []int64
	deleteIDs    []int64
	// rows is in the binary format of COPY, and count is how many they are.
	rows  []byte
	count int
	// The last edit has the new list of digests.
	last    bool
	digests []int64
}

const (
	// editBytes is the size at which packed rows are handed to the store.
	editBytes = 1 << 20
	// mostChunks bounds the memory of the digests. A larger table gets longer chunks.
	mostChunks = 1 << 18
	// A chunk is cut off at this many times the mean length, in case one key has very many rows.
	longestChunk = 16
)

// A differ takes a table's rows in order, and brings a store up to date with them.
type differ struct {
	layout       *layout
	store        chunkStore
	keysPerChunk uint64

	before, after []int64 // The digests at the last load, sorted, and those so far.
	packer        *packer
	ids           []int64 // Those of the rows in the packer, if the layout has them.

	// The chunk that is open.
	digest  uint64
	length  uint64
	lastKey uint64
	firstID int // Where its part of ids starts.

	keys, hashes []uint64 // Of each row in the current batch.
}

// newDiffer returns a differ for a table of about so many rows.
func newDiffer(ctx context.Context, repo string, l *layout, rows int64, store chunkStore) (*differ, error) {
	d := &differ{layout: l, store: store, keysPerChunk: l.keysPerChunk, packer: newPacker(repo, l)}
	for uint64(rows)/d.keysPerChunk > mostChunks {
		d.keysPerChunk *= 2
	}
	var err error
	d.before, err = store.digests(ctx)
	return d, err
}

// add takes the table's next rows.
func (d *differ) add(ctx context.Context, b batch) error {
	d.hashRows(b)
	start := 0
	for row, key := range d.keys {
		startsChunk := key&(d.keysPerChunk-1) == 0 && key != d.lastKey
		if d.length > 0 && (startsChunk || d.length == longestChunk*d.keysPerChunk) {
			digest := d.digest
			if err := d.endChunk(ctx, b, start, row); err != nil {
				return err
			}
			start = row
			if !startsChunk {
				// The next chunk may have the very same rows, and still needs a digest of its own.
				d.digest = mix(digest)
			}
		}
		d.digest += d.hashes[row]
		d.length++
		d.lastKey = key
	}
	// The batch will be gone before it is known whether the open chunk is new.
	d.pack(b, start, len(d.keys))
	return nil
}

// hashRows hashes the key of each row, and the whole of it.
func (d *differ) hashRows(b batch) {
	const seed = 0x9e3779b97f4a7c15 // It keeps a row of zeros from hashing to zero.
	rows := len(b[d.layout.fields[0].name].codes)
	d.keys = resize(d.keys, rows)
	d.hashes = resize(d.hashes, rows)
	hashes := d.hashes
	for row := range hashes {
		hashes[row] = seed
	}
	for _, f := range d.layout.fields {
		if v := b[f.name]; v != nil {
			for row, code := range v.codes[:rows] {
				hashes[row] = mix(hashes[row] ^ uint64(code))
			}
		}
		if f.key {
			copy(d.keys, hashes)
		}
	}
}

func (d *differ) pack(b batch, from, to int) {
	if from == to {
		return
	}
	d.packer.add(b, from, to)
	if d.layout.hasID && len(d.before) > 0 {
		d.ids = append(d.ids, b["id"].codes[from:to]...)
	}
}

// endChunk ends the open chunk, whose last rows are those of b in a range.
func (d *differ) endChunk(ctx context.Context, b batch, from, to int) error {
	digest := int64(d.digest)
	d.after = append(d.after, digest)
	if _, held := slices.BinarySearch(d.before, digest); held {
		d.packer.dropChunk()
		d.ids = d.ids[:d.firstID]
	} else {
		d.pack(b, from, to)
		d.packer.endChunk(digest)
	}
	d.digest = 0
	d.length = 0
	d.firstID = len(d.ids)
	if d.packer.size() < editBytes {
		return nil
	}
	// Which chunks are obsolete is known only at the end, but a row must go before another takes its id.
	return d.send(ctx, edit{deleteIDs: d.ids})
}

// send adds the packed rows to an edit, and applies it.
func (d *differ) send(ctx context.Context, e edit) error {
	e.rows, e.count = d.packer.take()
	d.ids = d.ids[:0]
	d.firstID = 0
	return d.store.apply(ctx, e)
}

// finish sends the last rows, and deletes the chunks that the table no longer has.
func (d *differ) finish(ctx context.Context) error {
	if d.length > 0 {
		if err := d.endChunk(ctx, nil, 0, 0); err != nil {
			return err
		}
	}
	slices.Sort(d.after)
	if slices.Equal(d.before, d.after) {
		return nil
	}
	obsolete := slices.DeleteFunc(d.before, func(digest int64) bool {
		_, kept := slices.BinarySearch(d.after, digest)
		return kept
	})
	return d.send(ctx, edit{deleteChunks: obsolete, last: true, digests: d.after})
}
