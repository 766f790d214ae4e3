package work

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func upTo(last int) func() (int, error) {
	next := 0
	return func() (int, error) {
		if next++; next > last {
			return 0, io.EOF
		}
		return next, nil
	}
}

func TestStreamKeepsOrderAndBudget(t *testing.T) {
	for _, test := range [][3]int{{1, 0, 0}, {1, 4, 4}, {2, 0, 0}, {2, 3, 1}, {7, 0, 20}, {7, 2, 0}} {
		workers, ahead, backlog := int32(test[0]), test[1], test[2]
		b := NewBudget(int(workers))
		_ = b.Acquire(t.Context())
		var busy atomic.Int32
		var got []int
		err := Stream[int]{
			Next: upTo(200), Ahead: ahead, Backlog: backlog,
			Work: func(n int) error {
				return b.Each(t.Context(), 3, func(int) error {
					defer busy.Add(-1)
					if now := busy.Add(1); now > workers {
						return fmt.Errorf("%d at work", now)
					}
					time.Sleep(time.Duration(n%7) * time.Microsecond)
					return nil
				})
			},
			Emit: func(n int) error { got = append(got, n); return nil },
		}.Run(t.Context(), b)
		if err != nil || len(got) != 200 || !slices.IsSorted(got) || b.Idle() != int(workers)-1 {
			t.Errorf("%v: %v, %d idle, %v", test, err, b.Idle(), got)
		}
	}
}

func TestStalledEmitHoldsUpOnlyAFullBacklog(t *testing.T) {
	for _, ahead := range []int{0, 3} {
		synctest.Test(t, func(t *testing.T) {
			b := NewBudget(2)
			_ = b.Acquire(t.Context())
			var worked atomic.Int32
			err := Stream[int]{
				Next: upTo(100), Ahead: ahead, Backlog: 10,
				Work: func(int) error { worked.Add(1); return nil },
				Emit: func(int) error {
					synctest.Wait()
					return fmt.Errorf("%d worked on", worked.Load())
				},
			}.Run(t.Context(), b)
			if want := fmt.Sprintf("%d worked on", 2+ahead+10); err == nil || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func TestAWorkerWithNothingLeftHelpsTheOthers(t *testing.T) {
	for slow := range 2 {
		synctest.Test(t, func(t *testing.T) {
			b := NewBudget(2)
			_ = b.Acquire(t.Context())
			idle := -1
			err := b.Each(t.Context(), 2, func(i int) error {
				if time.Sleep(time.Second); i == slow {
					time.Sleep(time.Second)
					idle = b.Idle()
				}
				return nil
			})
			if err != nil || idle != 1 || b.Idle() != 1 {
				t.Errorf("job %d found %d idle, and %d are after it: %v", slow, idle, b.Idle(), err)
			}
		})
	}
}

func TestEachReturnsTheFirstError(t *testing.T) {
	err := NewBudget(4).Each(t.Context(), 100, func(i int) error {
		if i < 10 {
			return nil
		}
		time.Sleep(time.Duration(100-i) * 20 * time.Microsecond)
		return fmt.Errorf("job %d", i)
	})
	if err == nil || err.Error() != "job 10" {
		t.Errorf("got %v", err)
	}
}
