package read

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"

	"tandem/formats/gitlog"
	"tandem/pipeline/internal/work"
	"tandem/scripts/testkit"
)

// describe returns all that was read from a dump, or the error.
func describe(dump []byte, pretty *gitlog.Pretty, blockSize, workers int) string {
	budget := work.NewBudget(workers)
	_ = budget.Acquire(context.Background())
	log := new(Log)
	opts := Options{Parse: everything, Pretty: pretty, BlockSize: blockSize}
	if err := log.Read(context.Background(), "dump", bytes.NewReader(dump), int64(len(dump)), opts, budget); err != nil {
		return "error: " + err.Error()
	}
	var b strings.Builder
	fmt.Fprintln(&b, log.Dumps[0].Fields, log.Abbreviated, log.Size())
	for _, c := range log.Commits {
		d := log.Details(&c)
		fmt.Fprintln(&b, c.ID, d.Line, c.Time, d.AuthorDay, c.Merge, c.Grafted, c.Head, c.Matched, log.Parents(&c))
		fmt.Fprintln(&b, log.Authors.At(d.Author), log.Tickets.At(d.Ticket), log.Subjects.At(d.Subject), log.Subtrees.At(d.Subtree))
		for _, change := range log.Changes(&c) {
			fmt.Fprintf(&b, " %d %q\n", change.Kind(), log.Paths.At(change.Path()))
		}
	}
	for id := range int32(log.IDs.Len()) {
		fmt.Fprintln(&b, log.IDs.At(id))
	}
	return b.String()
}

var everything = gitlog.Options{
	Authors:  true,
	Subjects: true,
	Ticket:   gitlog.NewTicket(regexp.MustCompile(`[a-z]+ ([a-z]+)$`)),
	Message:  regexp.MustCompile(`e t`),
}

func dialects(t testing.TB) map[string][]byte {
	dumps := map[string][]byte{}
	for _, pattern := range []string{"dialects/dumps/*", "habits/*.log", "habits/*.txt"} {
		paths, err := filepath.Glob(filepath.Join(testkit.Root(), "testdata", pattern))
		if err != nil || len(paths) == 0 {
			t.Fatal("no dumps", err)
		}
		for _, path := range paths {
			dumps[filepath.Base(path)], err = os.ReadFile(path)
			testkit.Must(t, err)
		}
	}
	return dumps
}

var formats = map[string]string{
	"format-empty.log":       "format:",
	"format-marker.log":      "format:COMMIT",
	"format-marker-hash.log": "format:COMMIT:%H",
	"format-tabs.log":        "format:%ai%x09%an%x09%H",
	"format-pipes.log":       "format:%H|%an|%ad|%s",
	"pretty-reference.log":   "reference",
}

func TestBlockBoundariesChangeNothing(t *testing.T) {
	for name, dump := range dialects(t) {
		pretty, err := gitlog.ParsePretty(formats[name])
		testkit.Must(t, err)
		want := describe(dump, pretty, 0, 1)
		for _, size := range []int{1, 7, 61, 200, 333, 1000, 4096} {
			if got := describe(dump, pretty, size, 1+size%3); got != want {
				t.Errorf("%s in blocks of %d:\n%s\nwant:\n%s", name, size, got, want)
			}
		}
	}
}

// sameInAnyBlocks allows a damaged dump different errors, but not different commits.
func sameInAnyBlocks(t *testing.T, dump []byte, pretty *gitlog.Pretty, size uint8) {
	whole := describe(dump, pretty, 4096, 1)
	cut := describe(dump, pretty, int(size)+1, 1)
	if whole != cut && (!strings.HasPrefix(whole, "error: ") || !strings.HasPrefix(cut, "error: ")) {
		t.Errorf("whole:\n%s\nin blocks:\n%s", whole, cut)
	}
}

// head returns the first commits of a dump, as a small seed finds more.
func head(dump []byte) []byte {
	const most = 900
	if len(dump) <= most {
		return dump
	}
	dump = dump[:most]
	return dump[:max(bytes.LastIndex(dump, []byte("\n\n")), bytes.LastIndexByte(dump, 0), 300)+1]
}

func FuzzDump(f *testing.F) {
	for _, dump := range dialects(f) {
		f.Add(head(dump), uint8(40))
	}
	f.Add([]byte("abcdef1 Folders\nM\td\nM\td/a\nR100\te\tf\nR100\te/b\tf/b\nabcdef2 More\nD\td\nA\td\nA\td/a\n"), uint8(9))
	f.Add(announced(f, [][]byte{[]byte("abcdef1 One\na\nabcd"), []byte("ef2 Two\nb\n")}), uint8(9))
	f.Fuzz(func(t *testing.T, dump []byte, size uint8) { sameInAnyBlocks(t, dump, nil, size) })
}

func FuzzPretty(f *testing.F) {
	dumps := dialects(f)
	for name, format := range formats {
		f.Add(format, head(dumps[name]), uint8(40))
	}
	f.Add("%C(red)%h %p%d %cI <%ae> %s", []byte("abcdef1 abcdef2 (grafted) 2024-01-01T00:00:00Z <a> b\n\nM\tc\n"), uint8(3))
	f.Fuzz(func(t *testing.T, format string, dump []byte, size uint8) {
		if pretty, err := gitlog.ParsePretty(format); err == nil {
			sameInAnyBlocks(t, dump, pretty, size)
		}
	})
}

// announced packs each part as a zstd frame with its size before it, as tandem dump does.
func announced(t testing.TB, parts [][]byte) []byte {
	encoder, err := zstd.NewWriter(nil, zstd.WithSingleSegment(true))
	testkit.Must(t, err)
	dump := []byte("\x54\x2a\x4d\x18\x02\x00\x00\x00{}")
	for _, part := range parts {
		frame := encoder.EncodeAll(part, nil)
		dump = append(dump, "\x54\x2a\x4d\x18\x04\x00\x00\x00"...)
		dump = binary.LittleEndian.AppendUint32(dump, uint32(len(frame)))
		dump = append(dump, frame...)
	}
	return dump
}

func TestAnnouncedFrames(t *testing.T) {
	dumps := dialects(t)
	text := bytes.Repeat(dumps["plain.log"], 10)
	framed := announced(t, slices.Collect(slices.Chunk(text, 5000)))
	for _, workers := range []int{1, 4} {
		if describe(framed, nil, 3000, workers) != describe(text, nil, 0, 1) {
			t.Errorf("%d workers read something else from the frames", workers)
		}
		joined := slices.Concat(framed, dumps["zstd.log.zst"], framed)
		if describe(joined, nil, 3000, workers) != describe(slices.Concat(text, dumps["plain.log"], text), nil, 0, 1) {
			t.Errorf("%d workers read something else where a frame is not announced", workers)
		}

		flipped := slices.Clone(framed)
		flipped[len(flipped)/2] ^= 1
		lastAnnouncement := bytes.LastIndex(framed, []byte("\x54\x2a\x4d\x18"))
		for name, damaged := range map[string][]byte{
			"a flipped bit":               flipped,
			"a cut in a frame":            framed[:len(framed)-9],
			"a cut in an announcement":    framed[:lastAnnouncement+6],
			"a cut after an announcement": framed[:lastAnnouncement+12],
		} {
			if got := describe(damaged, nil, 3000, workers); !strings.Contains(got, "zstd stream is cut short or damaged") {
				t.Errorf("%s, with %d workers: got %.100s", name, workers, got)
			}
		}
	}
}

func TestFramesAreHandedOutForDecoding(t *testing.T) {
	// The index of a dump of a million commits is a skippable frame of this size.
	index := append([]byte("\x54\x2a\x4d\x18\x00\x00\x10\x01"), make([]byte, 17<<20)...)
	frames := announced(t, slices.Repeat([][]byte{[]byte("text")}, 9))
	text, err := gitlog.NewText(bytes.NewReader(append(index, frames...)))
	testkit.Must(t, err)
	handedOut := 0
	for text.NextFrame(4) != nil {
		handedOut++
	}
	// NewText has begun to read the first.
	if handedOut != 3 {
		t.Errorf("%d frames were handed out", handedOut)
	}
}

// endless reads as some text, over and over.
func endless(text string) io.Reader {
	chunk := strings.Repeat(text, 1<<20)
	readers := make([]io.Reader, 1000)
	for i := range readers {
		readers[i] = strings.NewReader(chunk)
	}
	return io.MultiReader(readers...)
}

func TestBrokenConnectionIsNoEnd(t *testing.T) {
	dumps := dialects(t)
	dumps["frames"] = announced(t, [][]byte{dumps["plain.log"]})
	for _, name := range []string{"plain.log", "gzip.log.gz", "zstd.log.zst", "frames"} {
		dump := dumps[name]
		broken := io.MultiReader(bytes.NewReader(dump), iotest.ErrReader(fmt.Errorf("connection lost: %w", io.EOF)))
		err := new(Log).Read(t.Context(), name, broken, 0, Options{}, work.NewBudget(1))
		if err == nil || !strings.Contains(err.Error(), "connection lost") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLimits(t *testing.T) {
	const header = "commit 1234567890123456789012345678901234567890\nAuthor: A <a>\n\n    Message\n\n"
	long := strings.Repeat(header+"file\n\n", 5000)
	for _, test := range []struct {
		name, start string
		rest        io.Reader
		want        string
	}{
		{"first line", "", endless("x"), "line 1: " + `"xxx`},
		{"later line", long + header, endless("x"), "over the limit of 64 MiB"},
		{"commit", header[:len(header)-1], endless("    x\n"), "over the limit of 128 MiB"},
		{"list", header + strings.Repeat("a\n", gitlog.MaxListed+1), strings.NewReader(""), "4,194,304 paths"},
		{"path", long + header + strings.Repeat("x", gitlog.MaxPath+1), strings.NewReader("\n"), "line 35006: "},
		{"path's limit", header + strings.Repeat("x", gitlog.MaxPath+1), strings.NewReader("\n"), "64 KiB"},
	} {
		err := new(Log).Read(t.Context(), "dump", io.MultiReader(strings.NewReader(test.start), test.rest), 0, Options{}, work.NewBudget(1))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", test.name, err, test.want)
		}
	}
}
