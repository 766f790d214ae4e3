package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
)

// Parquet has a checksum for each page, but none for the footer, whose counts
// and statistics decide which pages are read. So the writer puts one just before
// the footer, in bytes that nothing points to and that other readers pass over:
//
//	pages | checksum of the footer | footer | length of the footer | PAR1

func footerChecksum(footer []byte) []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(footer))
}

// FooterIsIntact reports whether a file's footer matches its checksum. If not,
// the file is damaged, cannot be read, or was written without that checksum.
func FooterIsIntact(r io.ReaderAt, size int64) bool {
	var trailer [8]byte
	end := size - int64(len(trailer))
	if n, _ := r.ReadAt(trailer[:], end); n < len(trailer) {
		return false
	}
	length := crc32.Size + int64(binary.LittleEndian.Uint32(trailer[:]))
	if length > end {
		return false
	}
	data := make([]byte, length)
	if _, err := r.ReadAt(data, end-length); err != nil {
		return false
	}
	return bytes.Equal(data[:crc32.Size], footerChecksum(data[crc32.Size:]))
}
