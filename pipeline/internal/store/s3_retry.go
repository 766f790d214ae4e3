package store

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

// try makes a request about name, again while it fails in a way that may pass,
// and explains its failure. It takes the place of minio's retries, which do not
// cover the body of an answer and start afresh for each request to a dead server.
func (s *S3) try(ctx context.Context, name string, request func() error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err := s.health.outage()
	if err == nil {
		err = s.repeat(ctx, request)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return &fs.PathError{Op: "cannot use", Path: s.address(name), Err: s.explain(err)}
}

func (c *s3Client) repeat(ctx context.Context, request func() error) error {
	start, wait := time.Now(), 100*time.Millisecond
	var silence time.Duration
	for attempt := 1; ; attempt++ {
		sent := time.Now()
		err := request()
		if ctx.Err() != nil {
			return err
		}
		if !transient(err) {
			if err == nil || errors.As(err, new(minio.ErrorResponse)) {
				c.health.answered()
			}
			return err
		}
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			silence += time.Since(sent)
		}
		if attempt == c.attempts || silence >= 2*c.stall {
			c.health.gaveUp(start, err)
			return err
		}
		if err := sleep(ctx, wait/2+rand.N(wait)); err != nil {
			return err
		}
		wait = min(2*wait, 5*time.Second)
	}
}

func transient(err error) bool {
	if answer, ok := errors.AsType[minio.ErrorResponse](err); ok {
		switch answer.Code {
		case "InternalError", "SlowDown", "RequestTimeout", "BadDigest", "ConditionalRequestConflict":
			return true
		}
		status := answer.StatusCode
		return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
			status >= http.StatusInternalServerError && status != http.StatusNotImplemented
	}
	if errors.As(err, new(*tls.CertificateVerificationError)) || errors.Is(err, http.ErrSchemeMismatch) {
		return false
	}
	return errors.As(err, new(net.Error)) || errors.Is(err, io.ErrUnexpectedEOF)
}

// health remembers that a server is down, so that the rest of a large batch
// fails at once and does not wait its turn at the same retries.
type health struct {
	mu         sync.Mutex
	lastAnswer time.Time
	downUntil  time.Time
	cause      error
}

func (h *health) answered() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastAnswer, h.downUntil = time.Now(), time.Time{}
}

// gaveUp takes the server for down, for as long again as a request was tried,
// unless another request got through in the latter half of that time.
func (h *health) gaveUp(start time.Time, cause error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if tried := time.Since(start); time.Since(h.lastAnswer) > tried/2 {
		h.downUntil, h.cause = time.Now().Add(tried), cause
	}
}

func (h *health) outage() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Now().Before(h.downUntil) {
		return h.cause
	}
	return nil
}
