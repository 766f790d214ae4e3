package repage

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"pgregory.net/rapid"

	"tandem/pipeline/internal/spill"
)

// A row has a column of each type and encoding that a table may have.
type row struct {
	Plain   *string `parquet:"plain,optional,plain"`
	Indexed *string `parquet:"indexed,optional,dict"`
	Name    string  `parquet:"name,dict"`
	Small   *int32  `parquet:"small,optional,dict"`
	Large   int64   `parquet:"large,plain"`
	Share   float64 `parquet:"share,plain"`
}

var anyRow = rapid.Custom(func(t *rapid.T) row {
	return row{
		Plain:   rapid.Ptr(rapid.StringN(0, 20, -1), true).Draw(t, "plain"),
		Indexed: rapid.Ptr(rapid.StringN(0, 20, -1), true).Draw(t, "indexed"),
		Name:    rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "name"),
		Small:   rapid.Ptr(rapid.Int32(), true).Draw(t, "small"),
		Large:   rapid.Int64().Draw(t, "large"),
		Share:   rapid.Float64Range(0, 1).Draw(t, "share"),
	}
})

func open(t *rapid.T, data []byte, limits Limits) *File {
	file, err := Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), limits)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestCopyKeepsTheRowsInSmallPages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []row
		for _, r := range rapid.SliceOfN(anyRow, 10, 60).Draw(t, "rows") {
			for range rapid.SampledFrom([]int{1, 1, 1, 20}).Draw(t, "repeats") {
				want = append(want, r)
			}
		}
		var original, copied bytes.Buffer
		codec := rapid.SampledFrom([]compress.Codec{&parquet.Snappy, &parquet.Zstd}).Draw(t, "codec")
		err := parquet.Write(&original, want, parquet.DataPageVersion(1), parquet.Compression(codec),
			parquet.PageBufferSize(1000), parquet.MaxRowsPerRowGroup(150))
		if err != nil {
			t.Fatal(err)
		}

		limits := Limits{Bytes: rapid.Int32Range(128, 600).Draw(t, "bytes"), Rows: rapid.Int32Range(16, 200).Draw(t, "rows")}
		if err := open(t, original.Bytes(), limits).Copy(t.Context(), &copied); err != nil {
			t.Fatal(err)
		}
		if open(t, copied.Bytes(), limits).Oversized() {
			t.Fatal("the copy has a page over the limits")
		}
		got, err := parquet.Read[row](bytes.NewReader(copied.Bytes()), int64(copied.Len()))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-written +read):\n%s", diff)
		}
	})
}

// The text has long literals, runs, and copies from within and beyond the window. It outgrows the cache.
func TestALargeSnappyBlockIsReadBack(t *testing.T) {
	noise := rand.NewChaCha8([32]byte{})
	dice := rand.New(noise)
	want := make([]byte, 3*snappyWindow)
	_, _ = noise.Read(want)
	for len(want) < 2*cacheBlocks*blockSize {
		from := dice.IntN(len(want))
		want = append(want, want[from:min(len(want), from+dice.IntN(20_000))]...)
		want = append(want, bytes.Repeat(want[from:from+1+dice.IntN(3)], dice.IntN(100))...)
	}
	file, err := spill.Create()
	if err != nil {
		t.Fatal(err)
	}
	defer spill.Discard(file)
	size, err := new(snappyDecoder).decode(file, bufio.NewReader(bytes.NewReader(s2.EncodeSnappyBetter(nil, want))))
	if err != nil {
		t.Fatal(err)
	}
	got, err := (&cachedFile{file: file}).appendRange(nil, 0, size)
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %d other bytes and %v, want %d", len(got), err, len(want))
	}
}
