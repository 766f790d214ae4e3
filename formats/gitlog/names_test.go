package gitlog

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
)

// Each block is looked up in a stale snapshot while the one before it is added.
func TestMentionsAreNumberedAsByAMap(t *testing.T) {
	dice := rand.New(rand.NewPCG(7, 8))
	var names Names
	want := map[string]int32{}
	var waiting mentions
	var texts []string
	for block := range 60 {
		var next mentions
		var nextTexts []string
		for range dice.IntN(400) {
			n := dice.IntN(1 + 100*block)
			// Few hashes, so that many guesses are wrong.
			h := hashed{name: strconv.Itoa(n)[1:], hash: withHash(strconv.Itoa(n % 10)).hash}
			if h.name == "" {
				h.hash = 0
			}
			next.names = append(next.names, h)
			nextTexts = append(nextTexts, h.name)
		}
		known := names.snapshot()
		var lookup sync.WaitGroup
		lookup.Go(func() { next.findIn(&known) })
		waiting.addTo(&names)
		lookup.Wait()
		for i, text := range texts {
			if _, ok := want[text]; !ok {
				want[text] = int32(len(want))
			}
			if got := waiting.numbers[i]; got != want[text] || names.At(got) != text {
				t.Fatalf("%q is number %d, want %d", text, got, want[text])
			}
		}
		waiting = next
		texts = nextTexts
	}
}
