package store

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
)

var (
	errChanged  = errors.New("it changed while it was in use; run again")
	errNoUpload = errors.New("its upload was aborted by someone else; run again")
	errPastEnd  = errors.New("read past its end")
)

// explain turns the failure of a request into one line that names the way out
// and holds no credentials.
func (s *S3) explain(err error) error {
	answer, answered := errors.AsType[minio.ErrorResponse](err)
	if !answered {
		return s.explainSilence(err)
	}
	switch answer.Code {
	case minio.NoSuchKey:
		return fs.ErrNotExist
	case minio.PreconditionFailed:
		return errChanged
	case minio.NoSuchUpload:
		return errNoUpload
	case "InvalidRange":
		return errPastEnd
	case minio.NoSuchBucket:
		return fmt.Errorf("there is no bucket %q at %s; create it, or check the name and AWS_ENDPOINT_URL",
			s.bucket, s.api.EndpointURL())
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken":
		return fmt.Errorf("the server refused the keys (%s); check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY "+
			"and AWS_SESSION_TOKEN, or the credentials file", answer.Code)
	case minio.AccessDenied:
		if s.keys.AccessKeyID == "" {
			return errors.New("access denied, and no keys are set; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")
		}
		return errors.New("access denied; check the keys, and what the bucket's policy allows them")
	}
	text := s.harmless(answer.Code + ": " + answer.Error())
	if answer.Region != "" && answer.StatusCode < http.StatusForbidden {
		return fmt.Errorf("the server answered %s; the bucket's AWS_REGION is %s", text, s.harmless(answer.Region))
	}
	return fmt.Errorf("the server answered %s", text)
}

func (s *S3) explainSilence(err error) error {
	request, sent := errors.AsType[*url.Error](err)
	if sent {
		err = request.Err // Leaves out the request's long address.
	} else if !transient(err) {
		return err
	}
	return fmt.Errorf("cannot reach %s (%s); check that the server is up, and AWS_ENDPOINT_URL",
		s.api.EndpointURL(), s.harmless(err.Error()))
}

// harmless makes one short line of text from outside. A server or a proxy may
// quote the request in it, keys and all.
func (c *s3Client) harmless(text string) string {
	for _, key := range []string{c.keys.SessionToken, c.keys.SecretAccessKey, c.keys.AccessKeyID} {
		if key != "" {
			// A long token may come back cut short, so its start is enough.
			if before, _, found := strings.Cut(text, key[:min(len(key), 16)]); found {
				text = before + "..."
			}
		}
	}
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}
