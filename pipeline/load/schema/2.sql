-- The part of version 2 that DuckDB and PostgreSQL share.

CREATE TABLE tandem_schema (version integer NOT NULL);
INSERT INTO tandem_schema VALUES (2);

ALTER TABLE tandem_repos ADD COLUMN checked_at timestamptz;
ALTER TABLE tandem_repos ADD COLUMN ref text;
ALTER TABLE tandem_repos ADD COLUMN last_commit date;
ALTER TABLE tandem_repos ADD COLUMN shallow boolean;
ALTER TABLE tandem_repos ADD COLUMN format_version integer;
ALTER TABLE tandem_repos ADD COLUMN rules_version integer;
ALTER TABLE tandem_repos ADD COLUMN tool_version text;
ALTER TABLE tandem_repos ADD COLUMN options json;
ALTER TABLE tandem_repos ADD COLUMN commits integer;
ALTER TABLE tandem_repos ADD COLUMN counted integer;
ALTER TABLE tandem_repos ADD COLUMN changesets integer;
ALTER TABLE tandem_repos ADD COLUMN files integer;
ALTER TABLE tandem_repos ADD COLUMN pairs bigint;
ALTER TABLE tandem_repos ADD COLUMN left_out json;
ALTER TABLE tandem_repos ADD COLUMN renames json;
ALTER TABLE tandem_repos ADD COLUMN periods json;
