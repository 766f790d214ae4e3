package identity

import (
	"tandem/formats/manifest"
	"tandem/pipeline/internal/graph"
)

// Names says under which path each entry counts.
type Names struct {
	// Paths has the last name of each entry, as the number of a path.
	Paths []int32
	// Exists says of each path whether it has a file at the head.
	Exists []bool
	// Renames has the earlier names of the files.
	Renames []Rename
	Counts  manifest.Renames
}

// A Rename is a path that a file left on a day, and the file's last name.
type Rename struct{ Old, File, Day int32 }

// A Listing is what is known of the files at the head apart from the dumps. A
// merge may keep or drop a file without the dump showing it.
type Listing struct {
	// Has says of each path whether it exists. It is nil if nothing is known.
	Has []bool
	// Complete says that no other path does.
	Complete bool
}

// Follow replays all the commits of a graph, and names the entries as they stand at its head.
func Follow(g *graph.Graph, until int32, listing Listing) (*Tracker, Names) {
	t := NewTracker(g, until)
	t.ReplayThrough(g.Head)
	head := t.ancestry.current
	t.ReplayThrough(graph.None)
	if len(g.Commits) > 0 && !g.HeadIsKnown() {
		head = t.ancestry.everything()
	}
	return t, t.namesAt(head, listing)
}

// Names names the entries as if the last commit that was replayed were the head.
func (t *Tracker) Names() Names { return t.namesAt(t.ancestry.current, Listing{}) }

func (t *Tracker) namesAt(head *eventSet, listing Listing) Names {
	alive, exists := t.aliveAt(head, listing)
	names := Names{Paths: t.followLinks(alive), Exists: exists}
	for i, l := range t.links {
		old := t.entries[l.from].path
		file := names.Paths[l.from]
		followed := file == names.Paths[l.to]
		if followed && old != file {
			names.Renames = append(names.Renames, Rename{Old: old, File: file, Day: l.day})
		}
		switch {
		case i > 0 && t.links[i-1].to == l.to: // The same rename, from another branch's entry.
		case followed:
			names.Counts.Followed++
		case t.entries[l.from].doubted:
			names.Counts.Unsure++
		}
	}
	return names
}

// aliveAt says of each entry whether it is at the head, and of each path whether one is.
func (t *Tracker) aliveAt(head *eventSet, listing Listing) (alive, exists []bool) {
	alive = make([]bool, len(t.entries))
	exists = make([]bool, len(t.paths))
	for path, state := range t.paths {
		listed := listing.Has != nil && listing.Has[path]
		if listing.Complete && !listed {
			continue
		}
		last := int32(none)
		for p := state.newest; p != none; p = t.presences[p].previous {
			seen := &t.presences[p]
			if seen.start != beforeDump && !head.has(seen.start) {
				continue
			}
			last = max(last, p)
			if seen.endSeenBy(head) == nil {
				alive[seen.entry] = true
				exists[path] = true
			}
		}
		// A listed path whose entries all seem gone was kept by a merge.
		if listed && !exists[path] && last != none {
			alive[t.presences[last].entry] = true
		}
		exists[path] = exists[path] || listed || !state.tracked
	}
	return alive, exists
}

// followLinks returns the last name of each entry. A link leads to an entry that
// is newer than all of the links before it, so taking them in reverse finds each
// target's fate settled.
func (t *Tracker) followLinks(alive []bool) []int32 {
	type fate struct {
		alive   bool
		changes int32 // Of the entries that it leads to.
	}
	paths := make([]int32, len(t.entries))
	fates := make([]fate, len(t.entries))
	for i, e := range t.entries {
		paths[i] = e.path
		fates[i].alive = alive[i]
	}
	for i := len(t.links) - 1; i >= 0; i-- {
		l := t.links[i]
		best := fates[l.from]
		offer := fates[l.to]
		offer.changes += t.entries[l.to].changes
		better := offer.alive && !best.alive || offer.alive == best.alive && offer.changes >= best.changes
		if better && !alive[l.from] {
			paths[l.from] = paths[l.to]
			fates[l.from] = offer
		}
	}
	return paths
}
