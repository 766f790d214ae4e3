package testkit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// The keys that an [S3] accepts, and the bucket that it starts with.
const (
	S3KeyID  = "TANDEMTESTKEYID0"
	S3Secret = "tandem-test-secret-key"
	S3Bucket = "tandem"
)

// An S3 is an object store on loopback, which stops when its test ends.
type S3 struct {
	Server   *Server
	Endpoint *url.URL
	Client   *s3.Client
}

// S3Servers starts each kind of server, by its name.
var S3Servers = map[string]func(testing.TB) *S3{"MinIO": StartS3, "SeaweedFS": startSeaweedFS}

// StartS3 starts MinIO, and skips the test without it.
func StartS3(t testing.TB) *S3 {
	t.Helper()
	minio := Program(t, "minio")
	dir := t.TempDir()
	port := Ports(t, 1)[0]
	cmd := exec.Command(minio, "server", "--quiet", fmt.Sprint("--address=127.0.0.1:", port), filepath.Join(dir, "data"))
	cmd.Env = []string{
		"HOME=" + dir, "MINIO_ROOT_USER=" + S3KeyID, "MINIO_ROOT_PASSWORD=" + S3Secret,
		"MINIO_BROWSER=off", "MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_CI_CD=on",
	}
	return startS3(t, cmd, port)
}

func startSeaweedFS(t testing.TB) *S3 {
	t.Helper()
	weed := Program(t, "weed")
	dir := t.TempDir()
	ports := Ports(t, 8)
	config := WriteFile(t, filepath.Join(dir, "s3.json"), fmt.Sprintf(`{"identities": [{"name": "test",
		"credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "Write", "List"]}]}`, S3KeyID, S3Secret))
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=256", "-master.electionTimeout=200ms", "-master.heartbeatInterval=50ms",
		"-volume.max=500", "-volume.minFreeSpace=0",
		"-s3", "-s3.config=" + config, "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0",
		"-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
	}
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", service, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", service, ports[2*i+1]))
		// It leaves this socket behind when it is killed.
		t.Cleanup(func() { _ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", service, ports[2*i+1])) })
	}
	cmd := exec.Command(weed, args...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "TMPDIR=" + dir, "WEED_MASTER_VOLUME_GROWTH_COPY_1=1"}
	return startS3(t, cmd, ports[0])
}

func startS3(t testing.TB, cmd *exec.Cmd, port int) *S3 {
	t.Helper()
	s := &S3{Server: Start(t, cmd), Endpoint: &url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", port)}}
	s.Client = s3.New(s3.Options{
		BaseEndpoint: new(s.Endpoint.String()), UsePathStyle: true, Region: "us-east-1", RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(S3KeyID, S3Secret, ""),
	})
	s.Ready(t)
	return s
}

// Ready waits until the server takes writes. It needs two, since SeaweedFS
// takes the first and then warms up for some seconds.
func (s *S3) Ready(t testing.TB) {
	t.Helper()
	s.Server.Await(t, "the server to take writes", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		_, _ = s.Client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(S3Bucket)}) // The writes tell.
		return s.put(ctx, "ready", "1") == nil && s.put(ctx, "ready", "2") == nil
	})
}

// UseS3Endpoint points this process and its children at a loopback server until
// the test ends, with the test keys, and away from all real AWS configuration.
func UseS3Endpoint(t testing.TB, endpoint string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // This restores it afterwards.
			Must(t, os.Unsetenv(name))
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	// The clients that fetch keys heed only the variables of their own services.
	for _, service := range []string{"", "_STS", "_SSO", "_SSO_OIDC", "_SIGNIN"} {
		t.Setenv("AWS_ENDPOINT_URL"+service, endpoint)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", S3KeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", S3Secret)
}

// Use is [UseS3Endpoint] for this server. It returns the address of a folder that is the test's own.
func (s *S3) Use(t testing.TB) string {
	UseS3Endpoint(t, s.Endpoint.String())
	dir := t.TempDir()
	return "s3://" + S3Bucket + "/" + filepath.Base(filepath.Dir(dir)) + "-" + filepath.Base(dir)
}

// Intercept puts a proxy before the server for the rest of the test. It hands
// each request to a function, which may pass it on to the server.
func (s *S3) Intercept(t testing.TB, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) {
	server := httputil.NewSingleHostReverseProxy(s.Endpoint)
	server.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	t.Cleanup(proxy.Close)
	t.Setenv("AWS_ENDPOINT_URL", proxy.URL)
}

// RefuseS3 answers a request with one of S3's errors.
func RefuseS3(w http.ResponseWriter, r *http.Request, status int, code, message string) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}

// prefixOf returns what the keys in the folder at an address start with.
func prefixOf(address string) string { return strings.TrimPrefix(address+"/", "s3://"+S3Bucket+"/") }

func (s *S3) put(ctx context.Context, key, content string) error {
	_, err := s.Client.PutObject(ctx, &s3.PutObjectInput{Bucket: new(S3Bucket), Key: &key, Body: strings.NewReader(content)})
	return err
}

// Put writes files, by their names, under the folder at an address.
func (s *S3) Put(t testing.TB, address string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		Must(t, s.put(t.Context(), prefixOf(address)+name, content))
	}
}

// Tree is [Tree] for the folder at an address.
func (s *S3) Tree(t testing.TB, address string) map[string]string {
	t.Helper()
	files := map[string]string{}
	pages := s3.NewListObjectsV2Paginator(s.Client, &s3.ListObjectsV2Input{Bucket: new(S3Bucket), Prefix: new(prefixOf(address))})
	for pages.HasMorePages() {
		page, err := pages.NextPage(t.Context())
		Must(t, err)
		for _, listed := range page.Contents {
			object, err := s.Client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: new(S3Bucket), Key: listed.Key})
			if errors.As(err, new(*types.NoSuchKey)) { // The server was still deleting it for a run that was killed.
				continue
			}
			Must(t, err)
			data, err := io.ReadAll(object.Body)
			Must(t, err)
			Must(t, object.Body.Close())
			files[strings.TrimPrefix(*listed.Key, prefixOf(address))] = string(data)
		}
	}
	return files
}

// Uploads returns the unfinished uploads under the folder at an address.
func (s *S3) Uploads(t testing.TB, address string) (names []string) {
	t.Helper()
	// MinIO takes a prefix here for a whole key, so the filtering is ours.
	listing, err := s.Client.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: new(S3Bucket)})
	Must(t, err)
	for _, upload := range listing.Uploads {
		if name, ok := strings.CutPrefix(aws.ToString(upload.Key), prefixOf(address)); ok {
			names = append(names, name)
		}
	}
	return names
}
