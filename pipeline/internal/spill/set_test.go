package spill_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tandem/pipeline/internal/spill"
)

func TestSetSortsAndDropsRepeats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(rapid.StringMatching("[ab]{0,4}"), 0, 100).Draw(t, "items")
		set := spill.NewSet(rapid.IntRange(1, 2000).Draw(t, "limit"))
		defer set.Close()
		for _, item := range items {
			if err := set.Add([]byte(item)); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		err := set.Each(func(item []byte) error {
			got = append(got, string(item))
			return nil
		})
		want := slices.Compact(slices.Sorted(slices.Values(items)))
		if err != nil || !slices.Equal(got, want) || set.MaxLen() < int64(len(want)) {
			t.Fatalf("got %q of at most %d and %v, want %q", got, set.MaxLen(), err, want)
		}
	})
}
