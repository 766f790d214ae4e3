package history

import (
	"context"
	"encoding/base64"
	"errors"
	"math/big"

	"tandem/formats/parquet"
)

// DeletedFiles returns the names of the files that a changes table marks as
// deleted, in order. Unlike [FromTables], it reads only the start of the table.
func DeletedFiles(ctx context.Context, changes *parquet.Reader) ([]string, error) {
	marks, err := deletedMarks(changes)
	if err != nil || marks.Sign() == 0 {
		return nil, err
	}
	var names []string
	errDone := errors.New("done")
	err = changes.Scan(ctx, []string{"file"}, func(columns []parquet.Column) error {
		files := columns[0].Strings // The dictionary has every file.
		if files == nil {
			return errors.New("its column of files holds something else")
		}
		for i := range files.Len() {
			if marks.Bit(i) == 1 {
				names = append(names, string(files.At(i)))
			}
		}
		return errDone
	})
	if errors.Is(err, errDone) {
		return names, nil
	}
	return nil, err
}

// deletedMarks returns the number that a changes table has under deletedKey.
func deletedMarks(changes *parquet.Reader) (*big.Int, error) {
	bits, err := base64.StdEncoding.DecodeString(changes.Metadata(deletedKey))
	return new(big.Int).SetBytes(bits), err
}
