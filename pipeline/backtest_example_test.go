package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"tandem/pipeline"
)

func ExampleBacktest() {
	opts := pipeline.BacktestOptions{Options: pipeline.Defaults(), Last: 100}
	opts.Options.NoBots = true
	results, err := pipeline.Backtest(context.Background(), []string{"../testdata/samples/shop-api.log"}, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, figures := range results[0].Figures {
		fmt.Printf("%s is right first in %.0f%% of %d tests\n", figures.Method, 100*figures.Top1, figures.Tests)
	}
	// Output:
	// x
}
