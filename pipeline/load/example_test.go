package load_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tandem/pipeline"
	"tandem/pipeline/load"
)

// This loads the folder out, and keeps a snapshot of each of the last twelve loads.
func ExampleRun() {
	opts := load.Options{Snapshot: time.Now(), KeepSnapshots: 12, Wait: time.Minute}
	results, err := load.Run(context.Background(), "out", "coupling.duckdb", opts)
	if err != nil && !errors.Is(err, pipeline.ErrFailed) {
		fmt.Println(err)
		return
	}
	for _, r := range results {
		fmt.Println(r.Repo, r.State, r.Err)
	}
}
