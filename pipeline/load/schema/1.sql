-- Version 1 of the tables, in the SQL that DuckDB and PostgreSQL share.
-- COLLATE "C" makes paths compare bytewise, as they do in the Parquet files.

CREATE TABLE IF NOT EXISTS tandem_repos (
    repo text PRIMARY KEY,
    manifest text NOT NULL, -- Its file name.
    status text NOT NULL,
    error text,
    generated_at timestamptz,
    head text,
    as_of date,
    checksums text NOT NULL -- Of the files that the rows below came from.
);

CREATE TABLE IF NOT EXISTS tandem_pairs (
    repo text NOT NULL,
    period text NOT NULL,
    file_1 text COLLATE "C" NOT NULL,
    file_2 text COLLATE "C" NOT NULL,
    same_commits integer NOT NULL,
    commits_1 integer NOT NULL,
    commits_2 integer NOT NULL,
    total_commits integer NOT NULL,
    last_shared date,
    -- These are null unless the run had --measures.
    confidence_1_2 double precision,
    confidence_2_1 double precision,
    jaccard double precision,
    lift double precision,
    degree double precision,
    p_value double precision
);

CREATE TABLE IF NOT EXISTS tandem_files (
    repo text NOT NULL,
    period text NOT NULL,
    file text COLLATE "C" NOT NULL,
    commits integer NOT NULL,
    partners integer NOT NULL,
    sum_of_coupling bigint NOT NULL,
    first_changed date,
    last_changed date
);

CREATE TABLE IF NOT EXISTS tandem_renames (
    repo text NOT NULL,
    old_file text COLLATE "C" NOT NULL,
    file text COLLATE "C" NOT NULL,
    day date
);

CREATE TABLE IF NOT EXISTS tandem_pairs_snapshots AS
SELECT CAST(NULL AS date) AS snapshot_date, * FROM tandem_pairs LIMIT 0;

CREATE TABLE IF NOT EXISTS tandem_files_snapshots AS
SELECT CAST(NULL AS date) AS snapshot_date, * FROM tandem_files LIMIT 0;
