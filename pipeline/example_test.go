package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"tandem/pipeline"
)

// The pairs can come straight to the caller, as Arrow records.
func ExampleRun() {
	opts := pipeline.Defaults()
	opts.MinShared = 40
	opts.CrossFolder = true
	opts.Records = func(pairs arrow.Record) error {
		first := pairs.Column(2).(*array.String)
		second := pairs.Column(3).(*array.String)
		for row, same := range pairs.Column(4).(*array.Int32).Int32Values() {
			fmt.Println(first.Value(row), second.Value(row), same)
		}
		return nil
	}
	results, err := pipeline.Run(context.Background(), []string{"../testdata/samples/shop-api.log"}, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Repo, "has", results[0].Manifest.Commits, "commits")
	// Output:
	// api/openapi.yaml orders/order.go 47
	// billing/tax.go reports/vat_export.sql 42
	// db/schema.sql orders/order.go 48
	// shop-api has 407 commits
}
