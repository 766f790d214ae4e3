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
	// rose is right first in 52% of 100 tests
	// tarmaq is right first in 57% of 100 tests
	// related is right first in 51% of 100 tests
	// check is right first in 67% of 100 tests
}
