package load

import "tandem/formats/manifest"

// A table is one of the tables of an output folder. Users query it as tandem_NAME.
type table struct {
	name manifest.Table
	// packed is how PostgreSQL holds it.
	packed *layout
}

// tables is in the order of the checksums in tandem_repos.
var tables = []table{
	{manifest.PairsTable, &layout{name: "tandem_packed_pairs", keysPerChunk: 512, fields: []field{
		{name: "period", kind: text, key: true, scalar: true},
		{name: "file_1", kind: fileID, key: true, scalar: true},
		{name: "file_2", kind: fileID, key: true},
		{name: "same_commits", kind: integer},
		{name: "last_shared", kind: date},
		{name: "p_value", kind: double},
	}}},
	{manifest.FilesTable, &layout{name: "tandem_packed_files", keysPerChunk: 128, fields: []field{
		{name: "period", kind: text, key: true, scalar: true},
		{name: "file", kind: text, key: true},
		{name: "commits", kind: integer},
		{name: "partners", kind: integer},
		{name: "sum_of_coupling", kind: bigint},
		{name: "first_changed", kind: date},
		{name: "last_changed", kind: date},
	}}},
	{manifest.RenamesTable, &layout{name: "tandem_packed_renames", keysPerChunk: 64, fields: []field{
		{name: "old_file", kind: text, key: true},
		{name: "file", kind: text},
		{name: "day", kind: date},
	}}},
	{manifest.CommitsTable, &layout{name: "tandem_packed_commits", keysPerChunk: 512, fields: []field{
		{name: "changeset", kind: integer, key: true},
		{name: "commit", kind: text},
		{name: "day", kind: date},
		{name: "merge", kind: text, usually: "commit"},
		{name: "ticket", kind: text},
		{name: "author", kind: text},
		{name: "subject", kind: text},
	}}},
	{manifest.ChangesTable, &layout{name: "tandem_packed_changes", keysPerChunk: 512, fields: []field{
		{name: "changeset", kind: integer, key: true},
		{name: "commit", kind: text},
		{name: "day", kind: date},
		{name: "file", kind: text},
		{name: "path", kind: text, usually: "file"},
		{name: "status", kind: text},
	}}},
	{manifest.OwnersTable, &layout{name: "tandem_packed_owners", keysPerChunk: 64, fields: []field{
		{name: "file", kind: text, key: true},
		{name: "owner", kind: text},
	}}},
}

// The totals that [totals] takes out of the pairs table.
var (
	periodTotals = &layout{name: "tandem_packed_period_totals", keysPerChunk: 1, hasID: true, fields: []field{
		{name: "id", kind: bigint, key: true, scalar: true},
		{name: "period", kind: text, scalar: true},
		{name: "total_commits", kind: integer, scalar: true},
	}}
	fileTotals = &layout{name: "tandem_packed_file_totals", keysPerChunk: 8, hasID: true, fields: []field{
		{name: "id", kind: bigint, key: true, scalar: true},
		{name: "period", kind: text, scalar: true},
		{name: "file", kind: text, scalar: true},
		{name: "commits", kind: integer, scalar: true},
	}}
)

// A layout describes a packed table of schema/2_postgres.sql, but for the
// columns chunk and repo, which each has.
type layout struct {
	name string
	// fields starts with the key. Rows with the same key must come together.
	fields []field
	// keysPerChunk is the mean length of a chunk, and a power of two. Short chunks
	// rewrite less around a change, and long ones take less space.
	keysPerChunk uint64
	// hasID says that no two rows of a repository may have the same value in the field id.
	hasID bool
}

// A field is a column of a packed table, and the Parquet column of the same name.
type field struct {
	name string
	kind kind
	key  bool
	// A scalar has one value in a packed row. Any other field is an array.
	scalar bool
	// usually names the field that this one mostly equals. It is then stored as an empty string.
	usually string
}

// A kind is the type of a field's values in PostgreSQL.
type kind uint8

const (
	text kind = iota
	integer
	bigint
	date
	double
	// A fileID is the bigint that [idOf] gives to a file's name.
	fileID
)

// columns returns the names of the fields.
func (l *layout) columns() []string {
	names := make([]string, len(l.fields))
	for i, f := range l.fields {
		names[i] = f.name
	}
	return names
}
