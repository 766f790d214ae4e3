package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
)

// A bucket is the connection that all addresses in one bucket share.
type bucket struct {
	name       string
	connecting sync.Mutex
	client     atomic.Pointer[s3.Client] // It is nil before the first request.
	outage     atomic.Pointer[outage]
	successes  atomic.Int64
}

// An outage makes requests fail at once for a while, so that each repository of
// a large batch does not wait through the same retries.
type outage struct {
	cause error
	until time.Time
}

var buckets sync.Map

// bucketNamed returns the same bucket for as long as the AWS_* variables stay the same.
func bucketNamed(name string) *bucket {
	settings := slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.HasPrefix(v, "AWS_") })
	b, _ := buckets.LoadOrStore(strings.Join(append(settings, name), "\x00"), &bucket{name: name})
	return b.(*bucket)
}

// call is do for one of the client's own methods.
func call[In, Out any](ctx context.Context, b *bucket, key string,
	method func(*s3.Client, context.Context, In, ...func(*s3.Options)) (Out, error), input In) (out Out, err error) {
	err = b.do(ctx, key, func(client *s3.Client) error {
		out, err = method(client, ctx, input)
		return err
	})
	return out, err
}

// do makes a request about a key, and explains its failure.
func (b *bucket) do(ctx context.Context, key string, request func(*s3.Client) error) error {
	if err := b.try(ctx, request); err != nil {
		return cmp.Or[error](context.Cause(ctx), &fs.PathError{Op: "cannot use", Path: "s3://" + b.name + "/" + key, Err: b.explain(ctx, err)})
	}
	return nil
}

func (b *bucket) try(ctx context.Context, request func(*s3.Client) error) error {
	if down := b.outage.Load(); down != nil && time.Now().Before(down.until) {
		return down.cause
	}
	client, err := b.connect(ctx)
	if err != nil {
		return err
	}
	start := time.Now()
	successes := b.successes.Load()
	err = request(client)
	// A server that refuses a request for another region names the right one.
	if region := response(err).Header.Get("X-Amz-Bucket-Region"); region != "" && region != client.Options().Region {
		client = s3.New(client.Options(), func(o *s3.Options) { o.Region = region })
		b.client.Store(client)
		err = request(client)
	}
	if err == nil {
		b.successes.Add(1)
	} else if errors.As(err, new(*retry.MaxAttemptsError)) && b.successes.Load() == successes {
		b.outage.Store(&outage{cause: err, until: time.Now().Add(time.Since(start))})
	}
	return err
}

// connect loads the AWS configuration on first use.
func (b *bucket) connect(ctx context.Context) (*s3.Client, error) {
	b.connecting.Lock()
	defer b.connecting.Unlock()
	if client := b.client.Load(); client != nil {
		return client, nil
	}
	if (os.Getenv("AWS_ACCESS_KEY_ID") == "") != (os.Getenv("AWS_SECRET_ACCESS_KEY") == "") {
		// The SDK would go on to other keys, or to none.
		return nil, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
	}
	cfg, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, err
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		// The chain ends with the machine's role. Without one there are no keys, and a public bucket needs none.
		if ctx.Err() != nil || !aws.IsCredentialsProvider(cfg.Credentials, (*ec2rolecreds.Provider)(nil)) {
			return nil, err
		}
		cfg.Credentials = aws.AnonymousCredentials{}
	}
	client := s3.NewFromConfig(cfg, withPatience, forAnyServer)
	if endpoint := client.Options().BaseEndpoint; endpoint != nil {
		u, err := url.Parse(*endpoint)
		if err != nil || u.Host == "" || u.User != nil { // The value is not shown, since it may hold a password.
			return nil, errors.New("AWS_ENDPOINT_URL must look like https://HOST or http://HOST:PORT")
		}
	}
	b.client.Store(client)
	return client, nil
}

// stallTime is how long a connection may be silent before it counts as broken.
var stallTime = 15 * time.Second

// withPatience lets a run sit out a busy server, and give up on a silent one.
func withPatience(o *s3.Options) {
	o.Retryer = retry.NewStandard(func(r *retry.StandardOptions) {
		r.MaxAttempts = 10
		r.Backoff = retry.BackoffDelayerFunc(backoff)
		r.RateLimiter = ratelimit.None // Many workers would use up the shared quota within seconds.
	})
	// This client holds any certificates of AWS_CA_BUNDLE.
	o.HTTPClient = o.HTTPClient.(*awshttp.BuildableClient).WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = t.MaxIdleConns
		t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: stallTime}).DialContext(ctx, network, address)
			return watchedConn{Conn: conn, stall: stallTime}, err
		}
	})
}

// backoff spreads ten attempts over 45 to 90 seconds if the server asks to slow
// down, and otherwise over a third of that. The SDK's own waits may all be short.
func backoff(attempt int, err error) (time.Duration, error) {
	wait := min(100*time.Millisecond<<min(attempt-1, 10), 5*time.Second)
	if status := response(err).StatusCode; status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests {
		wait = min(10*wait, 15*time.Second)
	}
	return wait/2 + rand.N(wait/2), nil
}

// response returns the server's answer to a failed request, which is empty if there was none.
func response(err error) *http.Response {
	if failure, ok := errors.AsType[*awshttp.ResponseError](err); ok && failure.Response.Response != nil {
		return failure.Response.Response
	}
	return new(http.Response)
}

// A watchedConn fails when it falls silent in both directions. A limit on the
// request, or on reading alone, would also fail large uploads that are only slow.
type watchedConn struct {
	net.Conn
	stall time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall)) // It fails only when closed, as Read will.
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall))
	return c.Conn.Write(p)
}

// forAnyServer leaves out what only Amazon's servers are sure to accept. Google
// Cloud Storage does not know the SDK's CRC-32, and R2 lists it only for parts.
func forAnyServer(o *s3.Options) {
	if o.BaseEndpoint != nil {
		o.UsePathStyle = true
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.HTTPSignerV4 = plainSigner{o.HTTPSignerV4}
	}
}

// A plainSigner does not sign Accept-Encoding, which Google's servers and some
// proxies rewrite, and drops the SDK's x-id parameter, which some servers refuse.
type plainSigner struct{ signer s3.HTTPSignerV4 }

func (p plainSigner) SignHTTP(ctx context.Context, keys aws.Credentials, r *http.Request,
	hash, service, region string, now time.Time, options ...func(*v4.SignerOptions)) error {
	query := r.URL.Query()
	query.Del("x-id")
	r.URL.RawQuery = query.Encode()
	r.Header.Del("Accept-Encoding")
	defer r.Header.Set("Accept-Encoding", "identity")
	return p.signer.SignHTTP(ctx, keys, r, hash, service, region, now, options...)
}

// explain turns a failure into one line that has the server's own message and no keys.
func (b *bucket) explain(ctx context.Context, err error) error {
	// The SDK quotes all that a credential_process printed, if that is not JSON.
	text := strings.SplitAfter(err.Error(), "process output")[0]
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		switch answer.ErrorCode() {
		case "NoSuchKey", "NotFound":
			return fs.ErrNotExist
		case "PreconditionFailed":
			return errors.New("it changed while it was in use; run again")
		}
		text = "the server answered " + strings.TrimSuffix(answer.ErrorCode()+": "+answer.ErrorMessage(), ": ")
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		server, _ := url.Parse(request.URL)
		text = fmt.Sprintf("cannot reach %s (%v); check that the server is up, and AWS_ENDPOINT_URL", cmp.Or(server, &url.URL{}).Host, request.Err)
	}
	var keys aws.Credentials
	if client := b.client.Load(); client != nil && client.Options().Credentials != nil {
		keys, _ = client.Options().Credentials.Retrieve(ctx)
	} else if response(err).StatusCode == http.StatusForbidden {
		text = "no keys were found, and " + text
	}
	// A proxy may quote the request, and may cut a long token short.
	for _, key := range []string{keys.SessionToken, keys.SecretAccessKey, keys.AccessKeyID} {
		if before, _, found := strings.Cut(text, key[:min(len(key), 16)]); found && len(key) >= 16 {
			text = before + "..."
		}
	}
	return fmt.Errorf("%.400s", strings.Join(strings.Fields(text), " "))
}
