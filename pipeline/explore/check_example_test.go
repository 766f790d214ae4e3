package explore_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"tandem/pipeline"
	"tandem/pipeline/explore"
)

func ExampleCheck() {
	ctx := context.Background()
	out, err := os.MkdirTemp("", "tandem")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(out)
	opts := pipeline.Defaults()
	opts.Out = out
	if _, err := pipeline.Run(ctx, []string{"../../testdata/samples/shop-api.log"}, opts); err != nil {
		log.Fatal(err)
	}

	change := explore.Change{Repo: "shop-api", Files: []string{"go.mod"}, MinChance: explore.DefaultMinChance}
	verdict, err := explore.Check(ctx, out, change)
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range verdict.Warnings {
		fmt.Println(w.Partner, w.Evidence, w.File)
	}
	// Output:
	// go.sum changed in 35 of 37 commits to go.mod
}
