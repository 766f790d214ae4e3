package store

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// An s3Client is the connection to one server, shared by all its addresses.
type s3Client struct {
	api      *minio.Core
	keys     credentials.Value
	attempts int
	health   health

	// stall is how long a connection may be silent before it counts as broken.
	stall time.Duration
	// leaseTime is how long a lease outlives its last renewal.
	leaseTime time.Duration
}

var s3Clients sync.Map // By s3Config.

func sharedClient() (*s3Client, error) {
	config := configFromEnv()
	shared, ok := s3Clients.Load(config)
	if !ok {
		c, err := newS3Client(config)
		if err != nil {
			return nil, err
		}
		shared, _ = s3Clients.LoadOrStore(config, c)
	}
	return shared.(*s3Client), nil
}

func newS3Client(config s3Config) (*s3Client, error) {
	c := &s3Client{stall: 15 * time.Second, leaseTime: 15 * time.Second}
	server, err := config.server()
	if err != nil {
		return nil, err
	}
	if c.keys, err = config.keys(); err != nil {
		return nil, err
	}
	if c.attempts, err = config.attempts(); err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         c.dial,
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12},
		MaxIdleConnsPerHost: 256,
		DisableCompression:  true, // A dump stored with a Content-Encoding must arrive as it is.
	}
	secure := server.Scheme == "https"
	if secure {
		if transport.TLSClientConfig.RootCAs, err = config.authorities(); err != nil {
			return nil, err
		}
	}
	c.api, err = minio.NewCore(server.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(c.keys.AccessKeyID, c.keys.SecretAccessKey, c.keys.SessionToken),
		Secure:     secure,
		Region:     config.region,
		Transport:  transport,
		MaxRetries: 1, // See [S3.try].
	})
	return c, err
}

func (c *s3Client) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: c.stall}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn, c.stall}, nil
}

// A watchedConn fails when it falls silent. A limit on the whole request would
// also fail large transfers that are only slow.
type watchedConn struct {
	net.Conn
	stall time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall)) // Fails only when closed, as Read will.
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall))
	return c.Conn.Write(p)
}
