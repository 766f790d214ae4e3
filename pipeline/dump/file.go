package dump

// A dump is a series of zstd frames. Any decoder passes over the skippable ones,
// here called notes, and gives just the log:
//
//	a note     the header, as JSON
//	a note     the index of the commits, since format version 2
//	a note     the size of the next frame, in 4 bytes   } repeated
//	a frame    some of the log                          }
//	a note     the XXH3 hash of all before it, in 8 bytes
//
// The frames are independent and their sizes are known, so a reader can decode
// them in parallel, and a refresh copies them without decoding any.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"tandem/formats/manifest"
	"tandem/formats/state"
	"tandem/pipeline/internal/publish"
	"tandem/pipeline/internal/store"
)

const (
	formatVersion = 2
	noteMagic     = 0x184D2A54
)

var (
	errForeign = errors.New("the old dump was not written for this clone")
	errDamaged = errors.New("the old dump was damaged")
)

// A header is what a dump says of itself.
type header struct {
	Version int `json:"tandem_dump"`
	// Key is the [manifest.Key] of the dump's name.
	Key    string `json:"key"`
	Source source `json:"source"`
	// LastCommit is the day of the head, as in a [state.Record].
	LastCommit string `json:"last_commit"`
	// Mailmap is the id of the head's .mailmap, if it has one that could be read.
	Mailmap string `json:"mailmap"`
	// Files and Codeowners are the checksums of the files beside the dump. The
	// second is empty if there is no such file.
	Files      string `json:"files"`
	Codeowners string `json:"codeowners"`
	// FellBack is set if a partial clone allowed only exact renames.
	FellBack bool `json:"fell_back"`
	// Incomplete is set if a partial clone lacked its .mailmap or CODEOWNERS.
	Incomplete bool `json:"incomplete"`
}

func checksum(data []byte) string { return fmt.Sprintf("%016x", xxh3.Hash(data)) }

// A dumpWriter writes a dump. Its buffer keeps the first error for close.
type dumpWriter struct {
	buffer *bufio.Writer
	digest publish.Digest
}

func newDumpWriter(w io.Writer, h header, index commitIndex) (*dumpWriter, error) {
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	d := &dumpWriter{buffer: bufio.NewWriter(w)}
	d.writeNote(text)
	d.writeNote(index)
	return d, nil
}

func (d *dumpWriter) write(data []byte) error {
	_, _ = d.digest.Write(data)
	_, err := d.buffer.Write(data)
	return err
}

func (d *dumpWriter) writeNote(payload []byte) {
	head := binary.LittleEndian.AppendUint32(nil, noteMagic)
	_ = d.write(binary.LittleEndian.AppendUint32(head, uint32(len(payload))))
	_ = d.write(payload)
}

func (d *dumpWriter) writeFrame(frame []byte) error {
	d.writeNote(binary.LittleEndian.AppendUint32(nil, uint32(len(frame))))
	return d.write(frame)
}

// close ends the dump and returns its checksum.
func (d *dumpWriter) close() (string, error) {
	d.writeNote(d.digest.Sum64())
	return d.digest.Checksum(), d.buffer.Flush()
}

// A storedDump is a dump that an earlier run left, open just before its first
// frame. Only [storedDump.readFrames] shows whether it is whole.
type storedDump struct {
	header header
	index  commitIndex
	empty  bool

	file   io.Closer
	parts  noteReader
	digest publish.Digest
	// nextSize is that of the frame that comes next, or 0 at the end of a whole dump.
	nextSize uint32
}

// openDump opens the dump of a repository. The error is [errForeign] or
// [errDamaged] if the file does not start as Tandem's own do.
func openDump(ctx context.Context, out store.Store, repo string) (*storedDump, error) {
	file, err := out.Open(ctx, repo+state.LogSuffix)
	if err != nil {
		return nil, err
	}
	dump := &storedDump{file: file}
	dump.parts.from = io.TeeReader(bufio.NewReader(file), &dump.digest)
	if err := dump.readStart(repo); err != nil {
		_ = file.Close()
		return nil, err
	}
	return dump, nil
}

func (d *storedDump) readStart(repo string) error {
	var err error
	d.header, err = d.parts.header(repo)
	if err != nil {
		return err
	}
	if d.header.Version >= 2 {
		index, err := d.parts.note()
		if err != nil {
			return err
		}
		d.index = bytes.Clone(index)
	}
	err = d.readSize()
	d.empty = d.nextSize == 0
	return err
}

// readSize reads the note before a frame, or checks the one that ends the dump.
func (d *storedDump) readSize() error {
	hashSoFar := d.digest.Sum64()
	note, err := d.parts.note()
	if err != nil {
		return err
	}
	if len(note) == 4 && binary.LittleEndian.Uint32(note) > 0 {
		d.nextSize = binary.LittleEndian.Uint32(note)
		return nil
	}
	d.nextSize = 0
	if !bytes.Equal(note, hashSoFar) {
		return errDamaged
	}
	more, err := io.Copy(io.Discard, d.parts.from)
	if more > 0 {
		return errDamaged
	}
	return err
}

// readFrames hands each frame to visit, which must not keep it, and returns the
// checksum of the dump. The error is [errDamaged] if that was not whole.
func (d *storedDump) readFrames(visit func(frame []byte) error) (string, error) {
	for d.nextSize > 0 {
		frame, err := d.parts.next(d.nextSize)
		if err != nil {
			return "", err
		}
		if err := cmp.Or(visit(frame), d.readSize()); err != nil {
			return "", err
		}
	}
	return d.digest.Checksum(), nil
}

// readHeader reads only as far as the header, which says whose dump it is.
func readHeader(ctx context.Context, out store.Store, repo string) (header, error) {
	file, err := out.Open(ctx, repo+state.LogSuffix)
	if err != nil {
		return header{}, err
	}
	defer file.Close()
	return (&noteReader{from: file}).header(repo)
}

// A noteReader reads the parts of a dump. Each is valid until the next.
type noteReader struct {
	from io.Reader
	part bytes.Buffer
}

// next allocates only as it reads, since size may be garbage.
func (r *noteReader) next(size uint32) ([]byte, error) {
	r.part.Reset()
	r.part.Grow(int(min(size, frameSize)) + bytes.MinRead)
	_, err := io.CopyN(&r.part, r.from, int64(size))
	if errors.Is(err, io.EOF) {
		return nil, errDamaged
	}
	return r.part.Bytes(), err
}

func (r *noteReader) note() ([]byte, error) {
	head, err := r.next(8)
	if err != nil {
		return nil, err
	}
	if binary.LittleEndian.Uint32(head) != noteMagic {
		return nil, errDamaged
	}
	return r.next(binary.LittleEndian.Uint32(head[4:]))
}

func (r *noteReader) header(repo string) (header, error) {
	text, err := r.note()
	if errors.Is(err, errDamaged) {
		return header{}, errForeign
	}
	if err != nil {
		return header{}, err
	}
	// A later version may give other fields other types, which spoils only those.
	var h header
	err = json.Unmarshal(text, &h)
	switch {
	case h.Version > formatVersion:
		return header{}, fmt.Errorf("%s was %w (format version %d, and this one knows %d): upgrade Tandem",
			repo+state.LogSuffix, manifest.ErrNewer, h.Version, formatVersion)
	case err != nil || h.Version < 1 || h.Key != manifest.Key(repo):
		return header{}, errForeign
	}
	return h, nil
}
