-- The rest of version 2 in PostgreSQL: packed tables, the views that unpack
-- them, and the rows and grants of the plain tables that those views replace.
--
-- A row of a packed table holds many rows of its view, with an array for each
-- column that varies. An array of nothing but nulls is itself null. The rows
-- with one value of chunk are written and deleted together, and that value is a
-- digest of their content.

ALTER TABLE tandem_repos
    ALTER options TYPE jsonb, ALTER left_out TYPE jsonb, ALTER renames TYPE jsonb, ALTER periods TYPE jsonb;
CREATE INDEX IF NOT EXISTS tandem_pairs_snapshots_date ON tandem_pairs_snapshots (snapshot_date);
CREATE INDEX IF NOT EXISTS tandem_files_snapshots_date ON tandem_files_snapshots (snapshot_date);

-- The new tables go in the tablespace of the pairs.
SELECT set_config('default_tablespace', spcname, true)
FROM pg_class JOIN pg_tablespace ON pg_tablespace.oid = reltablespace WHERE pg_class.oid = 'tandem_pairs'::regclass;

ALTER TABLE tandem_pairs RENAME TO tandem_pairs_version_1;
ALTER TABLE tandem_files RENAME TO tandem_files_version_1;
ALTER TABLE tandem_renames RENAME TO tandem_renames_version_1;

-- The chunks that each packed table has of each repository, at eight bytes each.
CREATE TABLE tandem_packed_digests (
    repo text NOT NULL,
    packed_table text NOT NULL,
    digests bytea NOT NULL,
    PRIMARY KEY (repo, packed_table)
);
ALTER TABLE tandem_packed_digests ALTER digests SET STORAGE EXTERNAL; -- Digests do not compress.

-- One commit changes the totals of every pair of its period, and of every pair
-- of its files. The totals are therefore kept apart from the pairs.
CREATE TABLE tandem_packed_period_totals (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    period text NOT NULL,
    id bigint NOT NULL,
    total_commits integer NOT NULL,
    PRIMARY KEY (repo, period)
);

CREATE TABLE tandem_packed_file_totals (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    period text NOT NULL,
    id bigint NOT NULL, -- It stands for the period and the file.
    file text COLLATE "C" NOT NULL,
    commits integer NOT NULL,
    PRIMARY KEY (repo, id)
);

CREATE TABLE tandem_packed_pairs (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    period text NOT NULL,
    file_1 bigint NOT NULL,
    file_2 bigint[] NOT NULL,
    same_commits integer[] NOT NULL,
    last_shared date[],
    p_value double precision[]
);

-- PostgreSQL would compress a long row only until it is just under 2 kB. The
-- counts and days shrink severalfold, so have all of them compressed in place.
ALTER TABLE tandem_packed_pairs SET (toast_tuple_target = 128),
    ALTER same_commits SET STORAGE MAIN, ALTER last_shared SET STORAGE MAIN;

CREATE TABLE tandem_packed_files (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    period text NOT NULL,
    file text[] COLLATE "C" NOT NULL,
    commits integer[] NOT NULL,
    partners integer[] NOT NULL,
    sum_of_coupling bigint[] NOT NULL,
    first_changed date[],
    last_changed date[]
);

CREATE TABLE tandem_packed_renames (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    old_file text[] COLLATE "C" NOT NULL,
    file text[] COLLATE "C" NOT NULL,
    day date[]
);

CREATE TABLE tandem_packed_commits (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    commit text[],
    changeset integer[] NOT NULL,
    day date[],
    merge text[], -- An empty string stands for the commit itself.
    ticket text[],
    author text[],
    subject text[]
);

CREATE TABLE tandem_packed_changes (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    commit text[],
    changeset integer[] NOT NULL,
    day date[],
    file text[] COLLATE "C" NOT NULL,
    path text[] COLLATE "C" NOT NULL, -- An empty string stands for the file's name.
    status text[]
);

CREATE TABLE tandem_packed_owners (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    file text[] COLLATE "C" NOT NULL,
    owner text[] NOT NULL
);

CREATE INDEX ON tandem_packed_file_totals (repo, chunk);
CREATE INDEX ON tandem_packed_pairs (repo, chunk);
CREATE INDEX ON tandem_packed_files (repo, chunk);
CREATE INDEX ON tandem_packed_renames (repo, chunk);
CREATE INDEX ON tandem_packed_commits (repo, chunk);
CREATE INDEX ON tandem_packed_changes (repo, chunk);
CREATE INDEX ON tandem_packed_owners (repo, chunk);

DO $$
DECLARE
    a record;
BEGIN
    FOR a IN
        SELECT attrelid::regclass AS packed, attname
        FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
        WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relname LIKE 'tandem\_packed\_%' AND attndims > 0
    LOOP
        -- No query searches inside an array, and its statistics are slow to gather.
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', a.packed, a.attname);
        BEGIN
            EXECUTE format('ALTER TABLE %s ALTER %I SET COMPRESSION lz4', a.packed, a.attname);
        EXCEPTION WHEN feature_not_supported OR syntax_error THEN
            NULL; -- This server has only its default compression, which is slower.
        END;
    END LOOP;
END $$;

-- Every join finds exactly one row. Written as a left join on a primary key, it
-- is left out of a query that needs none of its columns.
CREATE VIEW tandem_pairs AS
SELECT p.repo, p.period, p.file_1, f2.file AS file_2,
    same_commits, commits_1, f2.commits AS commits_2, total_commits, last_shared,
    -- These are null unless the run had --measures.
    CASE WHEN p_value IS NOT NULL THEN same_commits::float8 / commits_1 END AS confidence_1_2,
    CASE WHEN p_value IS NOT NULL THEN same_commits::float8 / f2.commits END AS confidence_2_1,
    CASE WHEN p_value IS NOT NULL THEN same_commits / (commits_1::float8 + f2.commits - same_commits) END AS jaccard,
    CASE WHEN p_value IS NOT NULL THEN same_commits::float8 * total_commits / (commits_1::float8 * f2.commits) END AS lift,
    CASE WHEN p_value IS NOT NULL THEN 200 * same_commits::float8 / (commits_1::float8 + f2.commits) END AS degree,
    p_value
FROM (
    SELECT p.repo, p.period, f1.file AS file_1, f1.commits AS commits_1, total_commits,
        unnest(file_2) AS file_2, unnest(same_commits) AS same_commits,
        unnest(last_shared) AS last_shared, unnest(p_value) AS p_value
    FROM tandem_packed_pairs p
    LEFT JOIN tandem_packed_file_totals f1 ON (f1.repo, f1.period, f1.id) = (p.repo, p.period, p.file_1)
    LEFT JOIN tandem_packed_period_totals t ON (t.repo, t.period) = (p.repo, p.period)
) p
LEFT JOIN tandem_packed_file_totals f2 ON (f2.repo, f2.period, f2.id) = (p.repo, p.period, p.file_2);

CREATE VIEW tandem_files AS
SELECT repo, period, unnest(file) AS file, unnest(commits) AS commits, unnest(partners) AS partners,
    unnest(sum_of_coupling) AS sum_of_coupling, unnest(first_changed) AS first_changed, unnest(last_changed) AS last_changed
FROM tandem_packed_files;

CREATE VIEW tandem_renames AS
SELECT repo, unnest(old_file) AS old_file, unnest(file) AS file, unnest(day) AS day
FROM tandem_packed_renames;

CREATE VIEW tandem_commits AS
SELECT repo, commit, changeset, day, CASE merge WHEN '' THEN commit ELSE merge END AS merge, ticket, author, subject
FROM (
    SELECT repo, unnest(commit) AS commit, unnest(changeset) AS changeset, unnest(day) AS day, unnest(merge) AS merge,
        unnest(ticket) AS ticket, unnest(author) AS author, unnest(subject) AS subject
    FROM tandem_packed_commits
) c;

CREATE VIEW tandem_changes AS
SELECT repo, commit, changeset, day, file, CASE path WHEN '' THEN file ELSE path END AS path, status
FROM (
    SELECT repo, unnest(commit) AS commit, unnest(changeset) AS changeset, unnest(day) AS day,
        unnest(file) AS file, unnest(path) AS path, unnest(status) AS status
    FROM tandem_packed_changes
) c;

CREATE VIEW tandem_owners AS
SELECT repo, unnest(file) AS file, unnest(owner) AS owner
FROM tandem_packed_owners;

-- The rows of version 1 are packed from the database itself, since the output
-- folder may no longer have them. They all get the chunk 0, so a table's next
-- change replaces them together, and any distinct numbers will do for their ids.
-- The numbering of files and renames only keeps their arrays short.

INSERT INTO tandem_packed_period_totals
SELECT 0, repo, period, row_number() OVER (), max(total_commits) FROM tandem_pairs_version_1 GROUP BY repo, period;

INSERT INTO tandem_packed_file_totals
SELECT 0, repo, period, row_number() OVER (), file, max(commits)
FROM tandem_pairs_version_1, LATERAL (VALUES (file_1, commits_1), (file_2, commits_2)) side (file, commits)
GROUP BY repo, period, file;

ANALYZE tandem_packed_period_totals, tandem_packed_file_totals;

INSERT INTO tandem_packed_pairs
SELECT 0, p.repo, p.period, f1.id, array_agg(f2.id), array_agg(same_commits), array_agg(last_shared),
    CASE WHEN count(p_value) > 0 THEN array_agg(p_value) END
FROM tandem_pairs_version_1 p
JOIN tandem_packed_file_totals f1 ON (f1.repo, f1.period, f1.file) = (p.repo, p.period, p.file_1)
JOIN tandem_packed_file_totals f2 ON (f2.repo, f2.period, f2.file) = (p.repo, p.period, p.file_2)
GROUP BY p.repo, p.period, f1.id;

INSERT INTO tandem_packed_files
SELECT 0, repo, period, array_agg(file), array_agg(commits), array_agg(partners), array_agg(sum_of_coupling),
    array_agg(first_changed), array_agg(last_changed)
FROM (SELECT *, row_number() OVER () AS n FROM tandem_files_version_1) f GROUP BY repo, period, n / 64;

INSERT INTO tandem_packed_renames
SELECT 0, repo, array_agg(old_file), array_agg(file), array_agg(day)
FROM (SELECT *, row_number() OVER () AS n FROM tandem_renames_version_1) r GROUP BY repo, n / 64;

INSERT INTO tandem_packed_digests
SELECT repo, 'tandem_packed_' || name, int8send(0)
FROM tandem_repos, unnest(ARRAY['period_totals', 'file_totals', 'pairs', 'files', 'renames']) name;

-- Each view gets exactly the owner, grants and comments of the table that it
-- replaces, and its packed table gets that table's storage parameters. All else
-- gets the owner of tandem_pairs, and a role that could load its rows can still
-- load. Nobody else is given the new tables, which may name people.
DO $$
DECLARE
    old_pairs CONSTANT regclass := 'tandem_pairs_version_1';
    old_packed regclass; -- The table whose rows a packed table has taken.
    name text;
    statement text;
BEGIN
    FOR name IN
        SELECT relname FROM pg_class
        WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relkind IN ('r', 'v')
            AND relname ~ '^tandem_(packed_.*|schema|pairs|files|renames|commits|changes|owners)$'
    LOOP
        old_packed := to_regclass('tandem_' || substring(name FROM '^tandem_packed_(.*)') || '_version_1');
        FOR statement IN
            WITH replaced AS (SELECT to_regclass(name || '_version_1') AS oid),
            grants AS (
                SELECT oid, NULL::name AS attname, (aclexplode(coalesce(relacl, acldefault('r', relowner)))).*
                FROM pg_class WHERE oid IN (name::regclass, old_pairs, (TABLE replaced))
                UNION ALL
                SELECT attrelid, attname, (aclexplode(attacl)).* FROM pg_attribute WHERE attrelid = (TABLE replaced)
            ),
            named AS (SELECT *, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role FROM grants)
            SELECT sql FROM (
                -- Default privileges may have given the view to a role that was refused the table.
                SELECT 1 AS step, format('REVOKE ALL ON %I FROM %s', name, role) AS sql
                FROM named WHERE oid = name::regclass AND grantee <> grantor AND (TABLE replaced) IS NOT NULL
                UNION
                SELECT 2, format('ALTER TABLE %I OWNER TO %s', name, relowner::regrole)
                FROM pg_class WHERE oid = coalesce((TABLE replaced), old_packed, old_pairs)
                UNION
                SELECT 3, format('ALTER TABLE %I SET (%s)', name, array_to_string(reloptions, ', '))
                FROM pg_class WHERE oid = old_packed AND reloptions IS NOT NULL
                UNION
                SELECT 3, format('GRANT %s %s ON %I TO %s %s', privilege_type, '(' || quote_ident(attname) || ')', name, role,
                    CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
                FROM named WHERE oid = (TABLE replaced)
                UNION
                SELECT 3, format('COMMENT ON %s IS %L', coalesce('COLUMN ' || name || '.' || attname, 'VIEW ' || name), description)
                FROM pg_description LEFT JOIN pg_attribute ON (attrelid, attnum) = (objoid, objsubid)
                WHERE classoid = 'pg_class'::regclass AND objoid = (TABLE replaced)
                UNION
                SELECT 3, format('GRANT %s ON %I TO %s', privilege_type, name, role)
                FROM named WHERE oid = old_pairs AND attname IS NULL AND name ~ '^tandem_(packed_.*|schema)$'
                    AND grantee IN (SELECT grantee FROM named WHERE oid = old_pairs AND privilege_type = 'INSERT')
            ) steps ORDER BY step
        LOOP
            EXECUTE statement;
        END LOOP;
    END LOOP;
END $$;

DROP TABLE tandem_pairs_version_1, tandem_files_version_1, tandem_renames_version_1;
