package work

import (
	"context"
	"io"
	"slices"
	"sync"
)

// A Stream takes items in order, works on them in parallel, and emits them in
// their first order. Errors keep that order too, so the outcome does not depend
// on the number of workers. A panic in any step becomes the stream's error.
//
// No worker has a fixed role. Each in turn does whichever of the three steps is
// most urgent, so a stream runs as well on one worker as on many.
type Stream[T any] struct {
	// Next returns the next item, or [io.EOF]. Its calls do not overlap.
	Next func() (T, error)
	// Work is what the workers do with an item, at the same time.
	Work func(T) error
	// Emit receives each finished item. Its calls do not overlap.
	Emit func(T) error
	// Ahead is how many items the caller's worker takes in advance for the
	// others. That keeps the state of Next, such as a decoder's, in one core's
	// cache. With 0 each worker takes its own, which keeps the item there.
	Ahead int
	// Backlog is how many finished items may wait for a slow one, or a slow Emit.
	Backlog int
}

type numbered[T any] struct {
	number int
	item   T
	err    error
}

type streamRun[T any] struct {
	steps   Stream[T]
	ctx     context.Context
	budget  *Budget
	helpers sync.WaitGroup

	mu               sync.Mutex // Guards what follows.
	changed          sync.Cond
	workers          int
	taken, emitted   int
	taking, emitting bool
	queue            []numbered[T]
	finished         map[int]numbered[T]
	ended            bool // There is nothing more to take, or no point in it.
	err              error
}

// Run runs the stream on the caller's worker and any that are or become idle.
func (s Stream[T]) Run(ctx context.Context, b *Budget) error {
	r := &streamRun[T]{steps: s, ctx: ctx, budget: b, workers: 1, finished: map[int]numbered[T]{}}
	r.changed.L = &r.mu
	r.serve(s.Ahead)
	r.helpers.Wait()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return r.err
}

// serve does whichever step is most urgent, until none is left to start.
func (r *streamRun[T]) serve(ahead int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for done := false; !done && r.err == nil && r.ctx.Err() == nil; {
		canTake := !r.ended && !r.taking && r.taken-r.emitted < r.workers+r.steps.Ahead+r.steps.Backlog
		oldest, ready := r.finished[r.emitted]
		switch {
		case canTake && r.workers > 1 && len(r.queue) < ahead:
			r.take()
		case ready && !r.emitting:
			r.emit(oldest)
		case len(r.queue) > 0:
			r.work()
		case canTake:
			r.take()
		case r.ended:
			done = true
		default:
			r.changed.Wait()
		}
	}
	// The last to leave keeps its worker for the caller. The others' can help it meanwhile.
	r.workers--
	if r.workers > 0 {
		r.budget.Release()
	}
}

// unlocked runs a step, whose outcome the other workers then look at.
func (r *streamRun[T]) unlocked(step func() error) error {
	r.mu.Unlock()
	defer r.changed.Broadcast()
	defer r.mu.Lock()
	return Guard(step)
}

func (r *streamRun[T]) take() {
	n := numbered[T]{number: r.taken}
	r.taking = true
	n.err = r.unlocked(func() (err error) {
		n.item, err = r.steps.Next()
		return err
	})
	r.taking = false
	r.ended = r.ended || n.err != nil
	if n.err == io.EOF { //nolint:errorlint // An error that wraps it is a failure.
		return
	}
	r.taken++
	r.queue = append(r.queue, n)
	if r.budget.tryAcquire() {
		r.workers++
		r.helpers.Go(func() { r.serve(0) })
	}
}

func (r *streamRun[T]) work() {
	n := r.queue[0]
	r.queue = slices.Delete(r.queue, 0, 1)
	if n.err == nil {
		n.err = r.unlocked(func() error { return r.steps.Work(n.item) })
	}
	r.finished[n.number] = n
	r.ended = r.ended || n.err != nil
}

func (r *streamRun[T]) emit(n numbered[T]) {
	delete(r.finished, n.number)
	r.emitting = true
	r.err = r.unlocked(func() error {
		if n.err != nil {
			return n.err
		}
		return r.steps.Emit(n.item)
	})
	r.emitting = false
	r.emitted++
}
