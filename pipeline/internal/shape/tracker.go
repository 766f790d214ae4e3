package shape

import (
	"slices"

	"tandem/formats/gitlog"
)

// A tracker replays commits, parents first, to learn which file each path names.
type tracker struct {
	involved []bool     // By path.
	tenures  [][]tenure // By path, oldest first.
	// names has the last name of each file. The first files are the paths
	// themselves, which stand for all that no rename involves.
	names   []int32
	renames []rename

	ancestors ancestry  // Of the commit at hand.
	current   []*tenure // Reused by holders.
	vacated   []int32   // The paths that this commit renames away.
}

// A tenure is one file's hold on a path. A commit sees it if an ancestor
// started it, and sees it ended if an ancestor renamed it away or replaced it.
type tenure struct {
	file         int32
	starts, ends steps
	// inherited marks a file that was there before the dump shows it added.
	inherited bool
	// sealed means that whoever sees this tenure sees all earlier ones ended.
	sealed bool
}

// replay looks up the old paths before any new one takes their place, so that
// a commit may swap two names.
func (t *tracker) replay(v *visit) {
	changes, day, isRoot := v.changes, v.day, v.isRoot
	t.ancestors = ancestry{run{v.leg.first, v.step}, v.leg.earlier}
	births := false
	t.vacated = t.vacated[:0]
	for i, change := range changes {
		path, kind := change.Path(), change.Kind()
		switch {
		case !t.involved[path]:
		case isBirth(kind):
			births = true
		case kind != gitlog.RenamedFrom:
			changes[i] = gitlog.NewChange(t.touch(path, kind, isRoot), kind)
		case changes[i+1].Kind().IsRenameTarget():
			file := t.touch(path, kind, isRoot)
			changes[i] = gitlog.NewChange(file, kind)
			t.vacated, t.renames = append(t.vacated, path), append(t.renames, rename{path, file, day})
		}
	}
	if !births {
		return
	}
	for _, path := range t.vacated {
		t.end(path)
	}
	for i, change := range changes {
		path, kind := change.Path(), change.Kind()
		if !isBirth(kind) || !t.involved[path] {
			continue
		}
		var file int32
		if kind.IsRenameTarget() {
			file = changes[i-1].Path()
			t.end(path)
			t.start(path, file)
		} else if holders, _ := t.holders(path); len(holders) > 0 { // Deleted and added again.
			file = holders[0].file
		} else {
			file = t.start(path, t.newFile()).file
		}
		changes[i] = gitlog.NewChange(file, kind)
	}
}

// touch returns the file that a change to an existing path is to.
func (t *tracker) touch(path int32, kind gitlog.Kind, isRoot bool) int32 {
	holders, last := t.holders(path)
	switch {
	case len(holders) > 0:
		last = holders[0]
	case kind == gitlog.Touched && (last != nil || isRoot): // Without statuses, this is how an addition looks.
		last = t.start(path, t.newFile())
	case last == nil:
		last = t.inherit(path)
	}
	// Where two branches gave a file two names, the one still in use wins.
	if last.ends.first == 0 && kind != gitlog.Deleted {
		t.names[last.file] = path
	}
	return last.file
}

// holders returns the tenures of a path that the commit sees and does not see
// ended, newest first, and the newest that it sees at all. Both are valid until
// the tracker's next call.
func (t *tracker) holders(path int32) (holders []*tenure, last *tenure) {
	t.current = t.current[:0]
	for i := len(t.tenures[path]) - 1; i >= 0; i-- {
		held := &t.tenures[path][i]
		if !t.ancestors.includesAny(&held.starts) {
			continue
		}
		if last == nil {
			last = held
		}
		if !t.ancestors.includesAny(&held.ends) {
			t.current = append(t.current, held)
		}
		if held.sealed {
			break
		}
	}
	return t.current, last
}

func (t *tracker) newFile() int32 {
	t.names = append(t.names, 0)
	return int32(len(t.names) - 1)
}

func (t *tracker) start(path, file int32) *tenure {
	sealed := true
	for _, held := range slices.Backward(t.tenures[path]) {
		if sealed = t.ancestors.includesAny(&held.ends); !sealed || held.sealed {
			break
		}
	}
	t.names[file] = path
	t.tenures[path] = append(t.tenures[path], tenure{file: file, starts: steps{first: t.ancestors.last + 1}, sealed: sealed})
	return &t.tenures[path][len(t.tenures[path])-1]
}

// inherit returns the tenure of a file whose addition is not in the dump. Every
// branch that has the path from before shares it.
func (t *tracker) inherit(path int32) *tenure {
	at := slices.IndexFunc(t.tenures[path], func(held tenure) bool { return held.inherited })
	if at < 0 {
		held := t.start(path, t.newFile())
		held.inherited, held.sealed = true, false
		return held
	}
	held := &t.tenures[path][at]
	held.starts.add(t.ancestors.last)
	return held
}

func (t *tracker) end(path int32) {
	holders, _ := t.holders(path)
	for _, held := range holders {
		held.ends.add(t.ancestors.last)
	}
}
