// Examples prints what scripts/fit/fit.py fits the weights of tandem check to.
// It lives here because only packages under pipeline may use the predictor.
//
//	examples DUMP...
//
// The first line is a JSON list of the inputs' names. Each query of the repository's
// backtest follows, in little-endian float32: its kind, the row of the hidden
// file or -1, the number of rows, and the inputs of each row in turn.
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"tandem/pipeline/history"
	"tandem/pipeline/internal/backtest"
	"tandem/pipeline/internal/predict"
)

// The kinds of query.
const (
	partial = iota
	whole
)

const noFile = -1

func main() {
	if err := write(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write(ctx context.Context, out io.Writer, dumps []string) error {
	replay, err := history.NewReplay(ctx, history.DumpFiles(dumps...), history.Defaults())
	if err != nil {
		return err
	}
	examples, err := backtest.Map(ctx, replay, backtest.Options{Last: backtest.DefaultLast}, func(c *backtest.Case) []float32 {
		numbers := encode(whole, c.Predictor.Rows(c.Whole), noFile)
		// Unlike a test, an example may have only new files left. People do ask about such changes.
		if len(c.Partial.Known)+len(c.Partial.New) > 0 {
			numbers = append(numbers, encode(partial, c.Predictor.Rows(c.Partial), c.Hidden)...)
		}
		return numbers
	})
	if err != nil {
		return err
	}
	var names []string
	for _, input := range predict.Inputs {
		names = append(names, input.Name)
	}
	w := bufio.NewWriter(out)
	return errors.Join(json.NewEncoder(w).Encode(names), binary.Write(w, binary.LittleEndian, slices.Concat(examples...)), w.Flush())
}

func encode(kind float32, rows []predict.Row, hidden int32) []float32 {
	answer := slices.IndexFunc(rows, func(row predict.Row) bool { return row.File == hidden })
	numbers := []float32{kind, float32(answer), float32(len(rows))}
	for _, row := range rows {
		for _, value := range row.Values {
			numbers = append(numbers, float32(value))
		}
	}
	return numbers
}
