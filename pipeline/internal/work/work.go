// Package work shares one budget of workers among nested jobs. Many small
// repositories take a worker each, and the stages of a large one borrow
// whichever workers are idle, so neither leaves a core unused.
package work

import (
	"cmp"
	"context"
	"io"
	"runtime"
)

// A Budget is a number of workers.
type Budget struct{ busy chan struct{} }

// NewBudget returns a budget of n workers, all idle.
func NewBudget(n int) *Budget { return &Budget{make(chan struct{}, n)} }

// Acquire waits for an idle worker and takes it for the caller.
func (b *Budget) Acquire(ctx context.Context) error {
	select {
	case b.busy <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (b *Budget) tryAcquire() bool {
	select {
	case b.busy <- struct{}{}:
		return true
	default:
		return false
	}
}

// Release returns a worker.
func (b *Budget) Release() { <-b.busy }

// Size returns the number of workers.
func (b *Budget) Size() int { return cap(b.busy) }

// Idle returns how many workers could help just now.
func (b *Budget) Idle() int { return cap(b.busy) - len(b.busy) }

// Cores returns workers, or the number of cores if that is 0.
func Cores(workers int) int { return cmp.Or(workers, runtime.GOMAXPROCS(0)) }

type budgetKey struct{}

// With returns a context that carries a budget through the public packages.
// Whoever uses the context must hold one of its workers.
func With(ctx context.Context, b *Budget) context.Context {
	return context.WithValue(ctx, budgetKey{}, b)
}

// From returns a context's budget, or else a new one with a worker for each
// core, of which the caller holds one.
func From(ctx context.Context) *Budget {
	b, ok := ctx.Value(budgetKey{}).(*Budget)
	if !ok {
		b = NewBudget(Cores(0))
		b.tryAcquire()
	}
	return b
}

// Each calls f(0) to f(n-1), on the caller's worker and any idle ones. It stops
// at an error, and returns that of the lowest number.
func (b *Budget) Each(ctx context.Context, n int, f func(i int) error) error {
	if n == 1 && ctx.Err() == nil { // A helper would have nothing to do.
		return f(0)
	}
	next := 0
	return Stream[int]{
		Next: func() (int, error) {
			next++
			if next > n {
				return 0, io.EOF
			}
			return next - 1, nil
		},
		Work:    f,
		Emit:    func(int) error { return nil },
		Backlog: n,
	}.Run(ctx, b)
}

// Do is [Budget.Each] for jobs of different kinds.
func (b *Budget) Do(ctx context.Context, jobs ...func() error) error {
	return b.Each(ctx, len(jobs), func(i int) error { return jobs[i]() })
}
