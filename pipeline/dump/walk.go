package dump

// Git spends about a fifth of a log's time on reading the commits, and the rest
// on comparing trees. To share a log among processes, the commits must be listed
// first, which reads each of them a second time. That pays only if a core would
// otherwise stand idle, and it does not while other clones wait their turn.
//
// So every dump starts as one git log, the walk. If a worker falls idle before
// the walk ends, that worker lists the commits and then stops the walk. What the
// walk printed is kept, and the rest is printed in batches. Both ways give the
// same commits in the same order, and so the same bytes.

import (
	"bufio"
	"bytes"
	"context"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"tandem/pipeline/internal/work"
)

// walk returns the head's ancestors that are no ancestors of the excluded commits,
// in git's default order. The text of the first so many is then in the printer's spool.
func (p logPrinter) walk(ctx context.Context, head string, excluded []string) ([]commit, error) {
	whileWalking, stopWalk := context.WithCancel(ctx)
	defer stopWalk()
	var listed []commit
	var helper sync.WaitGroup
	helper.Go(func() {
		budget := work.From(ctx)
		if awaitIdleWorker(whileWalking, budget) != nil {
			return
		}
		defer budget.Release()
		listed, _ = revList(whileWalking, p.repo, head, excluded) // After a failure, the walk goes on.
		if listed != nil {
			stopWalk()
		}
	})
	walkErr := p.spool.fill(selectCommits(p.command(whileWalking), head, excluded))
	stopWalk()
	helper.Wait()

	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	walked, err := readCommits(p.spool)
	if err != nil || walkErr == nil {
		return walked, err
	}
	// If git failed by itself, it will do so again when the rest are printed.
	if listed == nil {
		listed, err = revList(ctx, p.repo, head, excluded)
		if err != nil {
			return nil, err
		}
	}
	for i := range min(len(walked)-1, len(listed)) { // The last text may be cut short.
		if listed[i].id == walked[i].id {
			listed[i].text = walked[i].text
		}
	}
	return listed, nil
}

// awaitIdleWorker takes a worker that no clone wants. One that is idle at only
// one look is on its way from one clone to the next.
func awaitIdleWorker(ctx context.Context, budget *work.Budget) error {
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	wasIdle := false
	for {
		isIdle := budget.Idle() > 0
		if isIdle && wasIdle {
			return budget.Acquire(ctx)
		}
		wasIdle = isIdle
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
}

// selectCommits completes a git log or rev-list. The excluded commits can be too
// many for a command line, and some may be lost.
func selectCommits(cmd *exec.Cmd, head string, excluded []string) *exec.Cmd {
	var input strings.Builder
	for _, id := range excluded {
		input.WriteString("^" + id + "\n")
	}
	cmd.Args = append(cmd.Args, head, "--ignore-missing", "--stdin", "--")
	cmd.Stdin = strings.NewReader(input.String())
	return cmd
}

// revList lists the commits of a walk without printing them.
func revList(ctx context.Context, repo repository, head string, excluded []string) ([]commit, error) {
	list, err := newSpool()
	if err != nil {
		return nil, err
	}
	defer list.close()
	if err := list.fill(selectCommits(repo.git(ctx, "rev-list", "--timestamp", "--parents"), head, excluded)); err != nil {
		return nil, err
	}
	var commits []commit
	err = list.scan(bufio.ScanLines, func(line []byte, _ span) error {
		date, ids, _ := strings.Cut(string(line), " ")
		commits = append(commits, newCommit(ids, date))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return commits, nil
}

// readCommits returns the commits whose text is in a spool.
func readCommits(log *spool) ([]commit, error) {
	var commits []commit
	err := log.scan(splitCommits, func(entry []byte, at span) error {
		ids, rest, _ := bytes.Cut(bytes.TrimPrefix(entry, []byte("commit ")), []byte("\n"))
		_, date, _ := bytes.Cut(rest, []byte("\nCommitDate: "))
		date, _, _ = bytes.Cut(date, []byte(" "))
		c := newCommit(string(ids), string(date))
		c.text = at
		commits = append(commits, c)
		return nil
	})
	return commits, err
}

// newCommit takes a commit's id followed by those of its parents, and its date in seconds.
func newCommit(ids, date string) commit {
	fields := strings.Split(ids, " ")
	seconds, _ := strconv.ParseInt(date, 10, 64) // A broken date is of no consequence.
	return commit{id: fields[0], parents: fields[1:], time: seconds}
}
