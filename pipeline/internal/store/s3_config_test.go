package store

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"tandem/scripts/testkit"
)

func TestS3Keys(t *testing.T) {
	file := testkit.WriteFile(t, filepath.Join(t.TempDir(), "credentials"), `
[default]
aws_access_key_id = home
aws_secret_access_key = hush#1
[work]
aws_access_key_id = work
aws_secret_access_key = hush2
aws_session_token = hush3
[program]
credential_process = print keys
`)
	damaged := testkit.WriteFile(t, file+".damaged", "[default]\naws_secret_access_key hush\n")
	for _, c := range []struct {
		config    s3Config
		want, err string
	}{
		{config: s3Config{keyFile: file}, want: "home hush#1 "},
		{config: s3Config{keyFile: file, profile: "work"}, want: "work hush2 hush3"},
		{config: s3Config{keyFile: file, id: "env", secret: "hush4"}, want: "env hush4 "},
		{config: s3Config{keyFile: file + ".missing"}, want: "  "},
		{config: s3Config{keyFile: file, secret: "hush"}, err: "set both"},
		{config: s3Config{keyFile: file, profile: "program"}, err: "under [program]"},
		{config: s3Config{keyFile: file, profile: "typo"}, err: "under [typo]"},
		{config: s3Config{keyFile: damaged}, err: "not a credentials file"},
	} {
		keys, err := c.config.keys()
		if c.err == "" {
			testkit.Must(t, err)
			equal(t, keys.AccessKeyID+" "+keys.SecretAccessKey+" "+keys.SessionToken, c.want)
			continue
		}
		failsWith(t, err, c.err)
		equal(t, strings.Contains(err.Error(), "hush"), false)
	}
}

func TestS3BadEndpoints(t *testing.T) {
	for _, endpoint := range []string{"127.0.0.1:9000", "ftp://127.0.0.1", "http://127.0.0.1/path", "http://me:hush@127.0.0.1"} {
		_, err := s3Config{endpoint: endpoint}.server()
		failsWith(t, err, "AWS_ENDPOINT_URL must")
		equal(t, strings.Contains(err.Error(), "hush"), false)
	}
}

// The server has a private certificate, and quotes each request as its refusal.
func TestS3OverTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "bad\nrequest "+r.Header.Get("Authorization"), http.StatusBadRequest)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	t.Setenv("AWS_ENDPOINT_URL_S3", server.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", testkit.S3KeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", testkit.S3Secret)
	t.Setenv("AWS_CA_BUNDLE", "")
	refused(t.Context(), t, must(At("s3://bucket/out")), "certificate")

	bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	t.Setenv("AWS_CA_BUNDLE", testkit.WriteFile(t, filepath.Join(t.TempDir(), "ca.pem"), string(bundle)))
	refused(t.Context(), t, must(At("s3://bucket/out")), "bad request AWS4-HMAC-SHA256 Credential=...")
	equal(t, must(newS3("bucket/a")).s3Client == must(newS3("other/b")).s3Client, true)
}
