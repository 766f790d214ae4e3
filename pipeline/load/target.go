package load

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"tandem/pipeline/internal/outcome"
)

// A target may hold a password, and a mistyped one may hold it anywhere. So no
// message quotes a target until it is known to be the name of a file.

var (
	postgresURL = regexp.MustCompile(`^postgres(ql)?://`)
	// keywordString matches what starts with a setting and has one that chooses a database or a user.
	keywordString = regexp.MustCompile(`^\s*([a-z_]+\s*=(?s:.*)\s)?(host|hostaddr|port|dbname|user|password|service)\s*=`)
	// connectionLike matches what is no path, or may be a connection string of some other form.
	connectionLike = regexp.MustCompile(`://|^[^/\\]*[=@:]|(?i:password|pwd)\s*=`)
	settingName    = regexp.MustCompile(`^[\w.]+$`)
	// atAfterHost matches a URL whose password has an unescaped character that ends the host.
	atAfterHost = regexp.MustCompile(`^\w+://[^/?#]*(/[^?]*|[^#]*#.*|[^?]*\?[^=]*)@`)
)

func isPostgres(target string) bool {
	return postgresURL.MatchString(target) || keywordString.MatchString(target)
}

// parseTarget refuses a target that is not clearly PostgreSQL or clearly a DuckDB file.
func parseTarget(target string, wait time.Duration) (database, error) {
	if isPostgres(target) {
		config, err := parsePostgres(target)
		return postgresServer{config}, err
	}
	path, err := parseDuckDB(target)
	return duckDBFile{path: path, wait: wait}, err
}

func parsePostgres(target string) (*pgx.ConnConfig, error) {
	malformed := outcome.Usagef("the PostgreSQL target, or a PG variable in the environment, is malformed; " +
		"percent-encode special characters in a URL, and put empty values and those with spaces in single quotes in a keyword string")
	config, err := pgx.ParseConfig(target)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, outcome.Usagef("the PostgreSQL target needs a file that cannot be read: %w", unreadable)
	}
	if err != nil {
		return nil, malformed
	}
	// These mistakes parse, and put a part of the password where the server's errors would show it.
	names := config.Host + " " + config.User + " " + config.Database
	if atAfterHost.MatchString(target) || strings.Contains(config.Host, "@") || strings.Contains(names, "password=") {
		return nil, malformed
	}
	for name, value := range config.RuntimeParams {
		if !settingName.MatchString(name) || strings.Contains(value, "password=") {
			return nil, malformed
		}
		// pgx would send these settings of libpq to the server, which refuses them.
		switch {
		case name == "hostaddr":
			return nil, outcome.Usagef("hostaddr is not supported; give the address as host")
		case strings.HasPrefix(name, "keepalives"), name == "gssencmode" && value != "require":
			delete(config.RuntimeParams, name) // Go always keeps a connection alive, and never uses GSSAPI.
		}
	}
	return config, nil
}

// parseDuckDB returns the absolute path of a DuckDB file, which need not exist.
func parseDuckDB(target string) (string, error) {
	file, err := os.Open(target)
	if err == nil {
		defer file.Close()
		// The magic number follows a checksum of eight bytes.
		var header [12]byte
		if _, err := io.ReadFull(file, header[:]); err == nil && string(header[8:]) == "DUCK" {
			return filepath.Abs(target)
		}
	}
	hasExtension := slices.Contains([]string{".duckdb", ".ddb", ".db"}, strings.ToLower(filepath.Ext(target)))
	if !hasExtension || connectionLike.MatchString(strings.TrimPrefix(target, filepath.VolumeName(target))) {
		return "", outcome.Usagef("the target is not clearly a database; give a postgresql:// URL, " +
			`a keyword string such as "host=db dbname=analytics", or a DuckDB file such as ./coupling.duckdb`)
	}
	if err == nil {
		return "", outcome.Usagef("%s exists and is not a DuckDB file", target)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return filepath.Abs(target)
}
