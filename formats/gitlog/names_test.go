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
			text := strconv.Itoa(dice.IntN(1 + 100*block))[1:]
			next.add([]byte(text))
			nextTexts = append(nextTexts, text)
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

func TestNamesWithOneHashStayApart(t *testing.T) {
	texts := []string{"aba", "aca", "ab", "abaa", "", "b"}
	var names Names
	for range 2 {
		for want, text := range texts {
			if got, _ := names.add(hashed{name: text}); got != int32(want) {
				t.Errorf("%q is number %d, want %d", text, got, want)
			}
		}
	}
	var hashes [batchSize]uint64
	var numbers [batchSize]int32
	names.findBatch(texts, &hashes, &numbers)
	for want, got := range numbers[:len(texts)] {
		if got != int32(want) && (got != -1 || want == 0) {
			t.Errorf("%q was found as number %d, want %d", texts[want], got, want)
		}
	}
}
