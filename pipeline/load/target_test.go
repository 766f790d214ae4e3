package load

import (
	"errors"
	"strings"
	"testing"

	"tandem/pipeline"
	"tandem/scripts/testkit"
)

// These tests only parse, so none of the hosts is reached.
func TestTargets(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.WriteFile(t, "warehouse", "checksumDUCK")
	testkit.WriteFile(t, "other.db", "SQLite format 3\x00")

	for target, postgres := range map[string]bool{
		"postgresql://me:hunter2@127.0.0.1/analytics":      true,
		"postgres://127.0.0.1/coupling.db?user=me@example": true,
		"postgresql://me:hun%2Fter@127.0.0.1":              true,
		"host=127.0.0.1 password=hunter2 dbname=a.duckdb":  true,
		" sslmode = disable  dbname='a b'":                 true,
		"coupling.duckdb":                                  false,
		"data/Coupling.DB":                                 false,
		"./env=prod/coupling.duckdb":                       false,
		"warehouse":                                        false,
	} {
		if _, err := parseTarget(target, 0); err != nil || isPostgres(target) != postgres {
			t.Errorf("%q: got the error %v, and PostgreSQL is %t", target, err, isPostgres(target))
		}
	}

	for _, target := range []string{
		"",
		"analytics",
		":memory:",
		"other.db",
		"md:hunter2.db",
		"mysql://me:hunter2@127.0.0.1/a.db",
		"postgresql+psycopg://me:hunter2@127.0.0.1/a",
		"me:hunter2@127.0.0.1/a.db",
		"Host=127.0.0.1;Password=hunter2;Database=a.db",
		"postgresql://me:hunter2/x@127.0.0.1/a",
		"postgresql://me:12/hunter2@127.0.0.1/a",
		"postgresql://me:12?hunter2@127.0.0.1/a",
		"postgresql://me:12#hunter2@127.0.0.1/a",
		"postgresql://me:%hunter2@127.0.0.1/a",
		"hostaddr=127.0.0.1 password=hunter2",
		"host=127.0.0.1 password='hunter2",
		"password=my hunter2 host=127.0.0.1",
		"host=127.0.0.1 user= password=hunter2",
		"host=127.0.0.1 application_name= password=hunter2",
		"host=127.0.0.1;password=hunter2",
		"host=127.0.0.1 port=x password = hunter2",
	} {
		_, err := parseTarget(target, 0)
		if !errors.As(err, new(*pipeline.UsageError)) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want a refusal without the password", target, err)
		}
	}
}

func TestSwappedArgumentsShowNoPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := Run(t.Context(), "host=127.0.0.1 password=hunter2", "coupling.duckdb", Options{})
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want a refusal without the password", err)
	}
}
