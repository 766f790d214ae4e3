package pipeline

import (
	"sync"

	"tandem/formats/arrow"
)

// A reporter gathers a run's results and progress, and keeps its callbacks from overlapping.
type reporter struct {
	onResult   func(Result)
	onProgress func(done, total int64)
	onRecord   func(arrow.Record) error

	mu          sync.Mutex
	results     []Result
	done, total int64
}

func newReporter(opts Options) *reporter {
	return &reporter{onResult: opts.OnResult, onProgress: opts.OnProgress, onRecord: opts.Records}
}

// start tells the total, once every job has its progress.
func (r *reporter) start() {
	if r.onProgress != nil {
		r.onProgress(0, r.total)
	}
}

func (r *reporter) report(result Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.results = append(r.results, result)
	if r.onResult != nil {
		r.onResult(result)
	}
}

func (r *reporter) record(record arrow.Record) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.onRecord(record)
}

// A progress is one job's share of the work. That is twice its dumps' size: half
// for reading them, and half for the rest.
type progress struct {
	reporter   *reporter
	size, done int64
}

func (r *reporter) newProgress(dumpSize int64) *progress {
	r.total += 2 * dumpSize
	return &progress{reporter: r, size: dumpSize}
}

func (p *progress) advance(by int64) {
	r := p.reporter
	if r.onProgress == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.total > 0 {
		by = min(by, 2*p.size-p.done)
	}
	p.done += by
	r.done += by
	r.onProgress(r.done, r.total)
}

// Write advances by the bytes that were read from a dump.
func (p *progress) Write(read []byte) (int, error) {
	p.advance(int64(len(read)))
	return len(read), nil
}

// counted advances by one of so many bands of pairs.
func (p *progress) counted(bands int) { p.advance(p.size / int64(bands)) }

func (p *progress) finish() { p.advance(2 * p.size) }
