package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"golang.org/x/sys/unix"
)

var (
	ballast []byte //nolint:unused // Never touched, so it takes no memory, but the collector counts it.
	tuned   sync.Once
)

// tuneHeap fits the heap to a job of some size in units of progress, if that
// repays the few milliseconds and the environment has no say. The heap then grows
// by a third plus 8 to 28 MiB between collections. By default the collector would
// run a dozen times while a small heap grows, and let a large one double. This
// saves an eighth of the time of a night's run.
func tuneHeap(size int64) {
	if size < 2<<20 {
		return
	}
	tuned.Do(func() {
		var addresses unix.Rlimit
		_ = unix.Getrlimit(unix.RLIMIT_AS, &addresses)
		if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" || addresses.Cur < math.MaxInt64 {
			return
		}
		debug.SetGCPercent(-1)
		ballast = make([]byte, min(24<<20+size/6, 84<<20))
		// Page faults are a tenth of a typical run. The advice stays with these
		// addresses, which the heap uses next.
		likelyHeap := 64<<20 + min(2*size, 192<<20+size/4, 512<<20)
		_ = unix.Madvise(make([]byte, likelyHeap), unix.MADV_HUGEPAGE)
		runtime.GC()
		debug.SetGCPercent(33)
	})
}
