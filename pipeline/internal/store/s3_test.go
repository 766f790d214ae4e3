package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"tandem/scripts/testkit"
)

const testLeaseTime = 3 * time.Second

// A bucket is a site on a real server.
type bucket struct {
	site
	server *testkit.S3
}

func newBucket(t *testing.T, server *testkit.S3) bucket {
	address := server.Use(t)
	return bucket{server: server, site: site{
		Store:   impatient(address),
		address: address,
		put:     func(files files) { server.Put(t, address, files) },
		tree: func() files {
			tree := server.Tree(t, address)
			for _, name := range server.Uploads(t, address) {
				tree[path.Join(".uploads", name)] += "unfinished"
			}
			return tree
		},
	}}
}

// impatient returns a store with a client of its own, made from today's variables.
func impatient(address string) *S3 {
	s := must(newS3(strings.TrimPrefix(address, "s3://")))
	s.s3Client = must(newS3Client(configFromEnv()))
	s.leaseTime, s.attempts = testLeaseTime, 3
	return s
}

func TestS3(t *testing.T) {
	server := testkit.StartS3(t)
	conform(t, func(t *testing.T) site { return newBucket(t, server).site })
	for name, test := range map[string]func(*testing.T, bucket){
		"long listing":       testLongListing,
		"missing bucket":     testMissingBucket,
		"wrong keys":         testWrongKeys,
		"lost answers":       testLostAnswers,
		"broken download":    testBrokenDownload,
		"changed download":   testChangedDownload,
		"silent server":      testSilentServer,
		"outage in uploads":  testOutageInUploads,
		"outage in commit":   testOutageInCommit,
		"holder wakes late":  testLateHolder,
		"parts leave memory": testPartsLeaveMemory,
	} {
		t.Run(name, func(t *testing.T) { test(t, newBucket(t, server)) })
	}
}

func testLongListing(t *testing.T, b bucket) {
	var want, got []string
	var puts errgroup.Group
	puts.SetLimit(8)
	for i := range fullPage + 10 {
		name := fmt.Sprintf("org%d/%04d.log", i/300, i)
		want = append(want, name)
		puts.Go(func() error { b.put(files{name: ""}); return nil })
	}
	testkit.Must(t, puts.Wait())
	for _, info := range must(b.List(t.Context(), "")) {
		got = append(got, info.Name)
	}
	equal(t, got, want)
}

// refused checks that every way into a store fails with the text, and that
// none passes for a missing file.
func refused(ctx context.Context, t *testing.T, s Store, want string) {
	t.Helper()
	_, stat := s.Stat(ctx, "")
	_, list := s.List(ctx, "")
	_, open := s.Open(ctx, "a")
	for _, err := range []error{stat, list, open, s.Prepare(ctx)} {
		failsWith(t, err, want)
		text := err.Error()
		if errors.Is(err, fs.ErrNotExist) || strings.Contains(text, testkit.S3KeyID) || strings.Contains(text, testkit.S3Secret) {
			t.Errorf("a misleading or leaking error: %v", err)
		}
	}
}

func testMissingBucket(t *testing.T, b bucket) {
	for _, region := range []string{"", "us-east-1"} {
		t.Setenv("AWS_REGION", region)
		refused(t.Context(), t, impatient("s3://missing/out"), `no bucket "missing"`)
		refused(t.Context(), t, impatient("s3://missing"), `no bucket "missing"`)
	}
	equal(t, must(b.server.Client.BucketExists(t.Context(), "missing")), false)
}

func testWrongKeys(t *testing.T, b bucket) {
	for _, c := range []struct{ id, secret, want string }{
		{testkit.S3KeyID, testkit.S3Secret + "x", "refused the keys"},
		{testkit.S3KeyID + "X", testkit.S3Secret, "refused the keys"},
		{"", "", "no keys are set"},
	} {
		t.Setenv("AWS_ACCESS_KEY_ID", c.id)
		t.Setenv("AWS_SECRET_ACCESS_KEY", c.secret)
		refused(t.Context(), t, impatient(b.address), c.want)
	}
}
