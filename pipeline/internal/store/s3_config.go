package store

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// s3Config is what the AWS_* variables say. Equal ones share a client.
type s3Config struct {
	endpoint, region, caBundle, maxAttempts string
	id, secret, token                       string
	keyFile, profile                        string
}

func configFromEnv() s3Config {
	env := os.Getenv
	return s3Config{
		endpoint:    cmp.Or(env("AWS_ENDPOINT_URL_S3"), env("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"),
		region:      cmp.Or(env("AWS_REGION"), env("AWS_DEFAULT_REGION")),
		caBundle:    env("AWS_CA_BUNDLE"),
		maxAttempts: cmp.Or(env("AWS_MAX_ATTEMPTS"), "8"),
		id:          env("AWS_ACCESS_KEY_ID"),
		secret:      env("AWS_SECRET_ACCESS_KEY"),
		token:       env("AWS_SESSION_TOKEN"),
		keyFile:     env("AWS_SHARED_CREDENTIALS_FILE"),
		profile:     env("AWS_PROFILE"),
	}
}

func (c s3Config) server() (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(c.endpoint, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.Path != "" || u.User != nil {
		// The value is not shown, since it may hold a password.
		return nil, errors.New("AWS_ENDPOINT_URL must look like https://HOST or http://HOST:PORT")
	}
	return u, nil
}

func (c s3Config) attempts() (int, error) {
	n, err := strconv.Atoi(c.maxAttempts)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("AWS_MAX_ATTEMPTS must be a number from 1 up, not %q", c.maxAttempts)
	}
	return n, nil
}

// authorities returns nil to trust those of the system.
func (c s3Config) authorities() (*x509.CertPool, error) {
	if c.caBundle == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(c.caBundle)
	if err != nil {
		return nil, fmt.Errorf("AWS_CA_BUNDLE: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("AWS_CA_BUNDLE: %s holds no certificate", c.caBundle)
	}
	return pool, nil
}

// keys returns the credentials, which are empty if there are none: a public
// bucket needs none.
func (c s3Config) keys() (credentials.Value, error) {
	keys := credentials.Value{AccessKeyID: c.id, SecretAccessKey: c.secret, SessionToken: c.token}
	if (c.id == "") != (c.secret == "") {
		return keys, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
	}
	if c.id != "" {
		return keys, nil
	}
	return c.keysFromFile()
}

// keysFromFile stands in for minio's reader, which may also run a program or
// call a sign-on service.
func (c s3Config) keysFromFile() (keys credentials.Value, err error) {
	path := c.keyFile
	if home, err := os.UserHomeDir(); err == nil && path == "" {
		path = filepath.Join(home, ".aws", "credentials")
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return keys, err
	}
	file, err := ini.LoadSources(ini.LoadOptions{IgnoreInlineComment: true}, data)
	if err != nil {
		// The parser's error quotes the line, which may hold a key.
		return keys, fmt.Errorf("%s is not a credentials file: it needs [PROFILE] and NAME = VALUE lines", path)
	}
	name := cmp.Or(c.profile, "default")
	profile := file.Section(name)
	keys.AccessKeyID = profile.Key("aws_access_key_id").Value()
	keys.SecretAccessKey = profile.Key("aws_secret_access_key").Value()
	keys.SessionToken = profile.Key("aws_session_token").Value()
	wanted := c.profile != "" || keys.AccessKeyID != "" || keys.SecretAccessKey != ""
	if wanted && (keys.AccessKeyID == "" || keys.SecretAccessKey == "") {
		return keys, fmt.Errorf("%s needs aws_access_key_id and aws_secret_access_key under [%s]", path, name)
	}
	return keys, nil
}
