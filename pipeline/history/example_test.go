package history_test

import (
	"context"
	"fmt"
	"log"

	"tandem/pipeline/history"
)

// A renamed file has one history, in which each change keeps its path at the time.
func ExampleLoad() {
	rules := history.Defaults()
	rules.NoBots = true
	h, err := history.Load(context.Background(), history.DumpFiles("../../testdata/samples/shop-api.log"), rules)
	if err != nil {
		log.Fatal(err)
	}
	rename := h.Renames()[0]
	file, _ := h.Find(rename.File)
	commits := map[string]int{}
	for i := range h.Len() {
		for change := range h.Changes(i) {
			if change.File == file {
				commits[change.Path]++
			}
		}
	}
	fmt.Println(rename.Old, "became", rename.File, "on", rename.Day)
	fmt.Println(commits)
	// Output:
	// billing/vat.go became billing/tax.go on 2023-10-30
	// map[billing/tax.go:39 billing/vat.go:11]
}
