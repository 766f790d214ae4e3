package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"tandem/pipeline"
)

// Each repository can have its own rules.
func ExampleOptions_rulesFor() {
	opts := pipeline.Defaults()
	opts.RulesFor = func(repo string) (pipeline.Rules, error) {
		rules := opts.Rules
		if repo == "billing" {
			rules.Include = []string{"billing/tax.go", "reports/vat_export.sql"}
		}
		return rules, nil
	}
	const dump = "../testdata/samples/shop-api.log"
	results, err := pipeline.Run(context.Background(), []string{"billing=" + dump, "whole=" + dump}, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Println(result.Repo, "has", result.Manifest.Files, "files")
	}
	// Output:
	// billing has 2 files
	// whole has 31 files
}
