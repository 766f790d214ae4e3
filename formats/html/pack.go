package html

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"tandem/formats/gitlog"
)

// A packedDetail has either a history or tables.
type packedDetail struct {
	Files   packedFiles    `json:"files"`
	History *packedHistory `json:"history"`
	Tables  *packedTables  `json:"tables"`
}

type packedFiles struct {
	Names []string `json:"names"`
	// Deleted has a 1 for each file that is gone, and a 0 for each other.
	Deleted []int `json:"deleted"`
	// OldNames and Owners have an entry for each file, which is null for most.
	OldNames [][]string `json:"oldNames"`
	Owners   [][]string `json:"owners"`
}

// pack compresses a repository on its own. The page unpacks one only when it
// is chosen, so the others do not slow its opening.
func pack(detail packedDetail) ([]byte, error) {
	var packed bytes.Buffer
	zw := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(zw).Encode(detail), zw.Close())
	return packed.Bytes(), err
}

func packFiles(files []File) packedFiles {
	p := packedFiles{
		Names:    make([]string, len(files)),
		Deleted:  make([]int, len(files)),
		OldNames: make([][]string, len(files)),
		Owners:   make([][]string, len(files)),
	}
	for i, file := range files {
		p.Names[i] = spell(file.Name)
		if file.Deleted {
			p.Deleted[i] = 1
		}
		for _, name := range file.OldNames {
			p.OldNames[i] = append(p.OldNames[i], spell(name))
		}
		p.Owners[i] = file.Owners
	}
	return p
}

// spell undoes the quotes that the tables put round a path that is not UTF-8,
// which would hide its folder from the page, and escapes only the stray bytes.
func spell(path string) string {
	raw, ok := gitlog.Unquote(path)
	if !ok || utf8.ValidString(raw) {
		return path
	}
	var text []byte
	for len(raw) > 0 {
		r, size := utf8.DecodeRuneInString(raw)
		if r == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, `\%03o`, raw[0])
		} else {
			text = append(text, raw[:size]...)
		}
		raw = raw[size:]
	}
	return string(text)
}
