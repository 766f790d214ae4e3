package shape

import "slices"

// An ancestry is a commit's step in a walk that takes parents before children,
// with the steps of all its ancestors.
//
// The walk finishes a first parent's history before it starts a merged branch,
// so the ancestors of a commit are a few runs of steps: just one on the
// mainline. That keeps a million commits as cheap as reading them.
type ancestry struct {
	run           // Ends at the commit itself.
	earlier []run // In order. Shared between commits, and never changed.
}

type run struct{ first, last int32 }

// includes reports whether a step is the commit or one of its ancestors.
func (a *ancestry) includes(step int32) bool {
	if step >= a.first {
		return step <= a.last
	}
	from, to := 0, len(a.earlier)
	for from < to {
		switch middle := (from + to) / 2; {
		case step > a.earlier[middle].last:
			from = middle + 1
		case step < a.earlier[middle].first:
			to = middle
		default:
			return true
		}
	}
	return false
}

// steps is a set that nearly always holds one step or none.
type steps struct {
	first int32 // Plus one.
	more  []int32
}

func (s *steps) add(step int32) {
	if s.first == 0 {
		s.first = step + 1
	} else {
		s.more = append(s.more, step)
	}
}

func (a *ancestry) includesAny(s *steps) bool {
	return s.first > 0 && (a.includes(s.first-1) || slices.ContainsFunc(s.more, a.includes))
}

// union returns the runs of two lists in order, with those that touch joined.
func union(dst, a, b []run) []run {
	for len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0].first < a[0].first {
			a, b = b, a
		}
		if n := len(dst); n > 0 && a[0].first <= dst[n-1].last+1 {
			dst[n-1].last = max(dst[n-1].last, a[0].last)
		} else {
			dst = append(dst, a[0])
		}
		a = a[1:]
	}
	return dst
}
