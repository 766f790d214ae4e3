package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tandem/pipeline"
)

// A tally counts repositories by their state, and changed ones by the reason.
type tally struct {
	states  map[pipeline.State]int
	reasons map[string]int
}

func (t *tally) add(state pipeline.State, reason string) {
	if t.states == nil {
		t.states = map[pipeline.State]int{}
		t.reasons = map[string]int{}
	}
	t.states[state]++
	if reason != "" {
		t.reasons[reason]++
	}
}

func (t *tally) String() string {
	var why, parts []string
	for _, reason := range slices.Sorted(maps.Keys(t.reasons)) {
		why = append(why, reason+": "+number(t.reasons[reason]))
	}
	for _, state := range []pipeline.State{pipeline.Changed, pipeline.Unchanged, pipeline.Failed, pipeline.Absent, pipeline.Pruned} {
		if t.states[state] > 0 {
			parts = append(parts, number(t.states[state])+" "+string(state))
		}
		if state == pipeline.Changed && parts != nil {
			parts[0] += aside(strings.Join(why, ", "))
		}
	}
	return strings.Join(parts, ", ")
}

func number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

func plural[N int | int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return number(n) + " " + thing
}

func aside(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}
