package identity

import (
	"maps"
	"math/rand/v2"
	"testing"
)

// The histories of the other tests have too few events to fill a word.
func TestEventSetsAgreeWithMaps(t *testing.T) {
	type tip struct {
		set  *eventSet
		want map[event]bool
	}
	dice := rand.New(rand.NewPCG(1, 2))
	tips := []tip{{new(eventSet), map[event]bool{}}, {new(eventSet), map[event]bool{}}, {new(eventSet), map[event]bool{}}}
	var events event
	for range 2000 {
		at, other := &tips[dice.IntN(len(tips))], tips[dice.IntN(len(tips))]
		if dice.IntN(40) == 0 {
			at.set = at.set.union(other.set)
			maps.Copy(at.want, other.want)
		} else {
			at.set = at.set.with(events)
			at.want[events] = true
			events++
		}
		for e := range events + 70 {
			if at.set.has(e) != at.want[e] {
				t.Fatalf("after %d events, the set has %d: %v", events, e, at.set.has(e))
			}
		}
	}
	if tips[0].set.full == 0 {
		t.Error("no word became full")
	}
}
