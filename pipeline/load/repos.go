package load

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"tandem/formats/manifest"
)

// A repoRow is a row of tandem_repos. Both databases take it as JSON, in which
// a missing field becomes a null.
type repoRow struct {
	Repo        string    `json:"repo"`
	Manifest    string    `json:"manifest"`
	Status      string    `json:"status"`
	Error       string    `json:"error,omitzero"`
	GeneratedAt time.Time `json:"generated_at,omitzero"`
	Head        string    `json:"head,omitzero"`
	AsOf        string    `json:"as_of,omitzero"`
	Checksums   string    `json:"checksums"`

	CheckedAt     time.Time       `json:"checked_at,omitzero"`
	Ref           string          `json:"ref,omitzero"`
	LastCommit    string          `json:"last_commit,omitzero"`
	Shallow       bool            `json:"shallow"`
	FormatVersion int             `json:"format_version"`
	RulesVersion  int             `json:"rules_version,omitzero"`
	ToolVersion   string          `json:"tool_version,omitzero"`
	Options       json.RawMessage `json:"options,omitzero"`

	// Counts is nil until a run has succeeded. It is embedded so that each count is a column.
	*manifest.Counts
}

func newRepoRow(m *manifest.Manifest, outputs map[manifest.Table]manifest.File) repoRow {
	var checksums []string
	for _, t := range tables {
		if output, ok := outputs[t.name]; ok {
			checksums = append(checksums, output.Checksum)
		}
	}
	row := repoRow{
		Repo:          m.Repo,
		Manifest:      manifest.Key(m.Repo) + manifestSuffix,
		Status:        m.Status,
		Error:         string(withoutNUL([]byte(m.Error))),
		GeneratedAt:   m.GeneratedAt,
		Head:          m.Head,
		AsOf:          m.AsOf,
		Checksums:     strings.Join(checksums, " "),
		CheckedAt:     m.CheckedAt,
		Ref:           m.Ref,
		LastCommit:    m.LastCommit,
		Shallow:       m.Shallow,
		FormatVersion: m.FormatVersion,
		RulesVersion:  m.RulesVersion,
		ToolVersion:   m.ToolVersion,
		Options:       m.Options,
	}
	if len(outputs) > 0 {
		row.Counts = new(m.Counts)
	}
	return row
}

const manifestSuffix = ".json"

func reposOf(rows []repoRow) []string {
	repos := make([]string, len(rows))
	for i, row := range rows {
		repos[i] = row.Repo
	}
	return repos
}

// A loadedRepo is what an earlier load recorded of a repository.
type loadedRepo struct{ Repo, Manifest, Checksums string }

// has reports whether the database holds the rows of a file. A nil repository has none.
func (r *loadedRepo) has(output manifest.File) bool {
	return r != nil && slices.Contains(strings.Fields(r.Checksums), output.Checksum)
}

// readLoaded returns the repositories of the database by their keys.
func readLoaded(ctx context.Context, tx transaction) (map[string]*loadedRepo, error) {
	lines, err := tx.query(ctx, "SELECT to_json(r)::text FROM (SELECT repo, manifest, checksums FROM tandem_repos) r")
	if err != nil {
		return nil, err
	}
	loaded := make(map[string]*loadedRepo, len(lines))
	for _, line := range lines {
		repo := new(loadedRepo)
		if err := json.Unmarshal([]byte(line), repo); err != nil {
			return nil, err
		}
		loaded[strings.TrimSuffix(repo.Manifest, manifestSuffix)] = repo
	}
	return loaded, nil
}
