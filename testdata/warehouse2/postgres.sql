-- The tables of version 2, as tandem load of release 0.2.0 left them after two loads.
-- The repository org/app is ../format1/out, and gone is only in the snapshot.
CREATE TABLE public.tandem_packed_changes (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    commit text[],
    changeset integer[] NOT NULL,
    day date[],
    file text[] NOT NULL COLLATE pg_catalog."C",
    path text[] NOT NULL COLLATE pg_catalog."C",
    status text[]
);
ALTER TABLE ONLY public.tandem_packed_changes ALTER COLUMN commit SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_changes ALTER COLUMN changeset SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_changes ALTER COLUMN day SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_changes ALTER COLUMN file SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_changes ALTER COLUMN path SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_changes ALTER COLUMN status SET STATISTICS 0;
CREATE VIEW public.tandem_changes AS
 SELECT repo,
    commit,
    changeset,
    day,
    file,
        CASE path
            WHEN ''::text THEN file
            ELSE path
        END AS path,
    status
   FROM ( SELECT tandem_packed_changes.repo,
            unnest(tandem_packed_changes.commit) AS commit,
            unnest(tandem_packed_changes.changeset) AS changeset,
            unnest(tandem_packed_changes.day) AS day,
            unnest(tandem_packed_changes.file) AS file,
            unnest(tandem_packed_changes.path) AS path,
            unnest(tandem_packed_changes.status) AS status
           FROM public.tandem_packed_changes) c;
CREATE TABLE public.tandem_packed_commits (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    commit text[],
    changeset integer[] NOT NULL,
    day date[],
    merge text[],
    ticket text[],
    author text[],
    subject text[]
);
ALTER TABLE ONLY public.tandem_packed_commits ALTER COLUMN commit SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_commits ALTER COLUMN changeset SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_commits ALTER COLUMN day SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_commits ALTER COLUMN merge SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_commits ALTER COLUMN ticket SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_commits ALTER COLUMN author SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_commits ALTER COLUMN subject SET STATISTICS 0;
CREATE VIEW public.tandem_commits AS
 SELECT repo,
    commit,
    changeset,
    day,
        CASE merge
            WHEN ''::text THEN commit
            ELSE merge
        END AS merge,
    ticket,
    author,
    subject
   FROM ( SELECT tandem_packed_commits.repo,
            unnest(tandem_packed_commits.commit) AS commit,
            unnest(tandem_packed_commits.changeset) AS changeset,
            unnest(tandem_packed_commits.day) AS day,
            unnest(tandem_packed_commits.merge) AS merge,
            unnest(tandem_packed_commits.ticket) AS ticket,
            unnest(tandem_packed_commits.author) AS author,
            unnest(tandem_packed_commits.subject) AS subject
           FROM public.tandem_packed_commits) c;
CREATE TABLE public.tandem_packed_files (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    period text NOT NULL,
    file text[] NOT NULL COLLATE pg_catalog."C",
    commits integer[] NOT NULL,
    partners integer[] NOT NULL,
    sum_of_coupling bigint[] NOT NULL,
    first_changed date[],
    last_changed date[]
);
ALTER TABLE ONLY public.tandem_packed_files ALTER COLUMN file SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_files ALTER COLUMN commits SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_files ALTER COLUMN partners SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_files ALTER COLUMN sum_of_coupling SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_files ALTER COLUMN first_changed SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_files ALTER COLUMN last_changed SET STATISTICS 0;
CREATE VIEW public.tandem_files AS
 SELECT repo,
    period,
    unnest(file) AS file,
    unnest(commits) AS commits,
    unnest(partners) AS partners,
    unnest(sum_of_coupling) AS sum_of_coupling,
    unnest(first_changed) AS first_changed,
    unnest(last_changed) AS last_changed
   FROM public.tandem_packed_files;
CREATE TABLE public.tandem_files_snapshots (
    snapshot_date date,
    repo text,
    period text,
    file text COLLATE pg_catalog."C",
    commits integer,
    partners integer,
    sum_of_coupling bigint,
    first_changed date,
    last_changed date
);
CREATE TABLE public.tandem_packed_owners (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    file text[] NOT NULL COLLATE pg_catalog."C",
    owner text[] NOT NULL
);
ALTER TABLE ONLY public.tandem_packed_owners ALTER COLUMN file SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_owners ALTER COLUMN owner SET STATISTICS 0;
CREATE VIEW public.tandem_owners AS
 SELECT repo,
    unnest(file) AS file,
    unnest(owner) AS owner
   FROM public.tandem_packed_owners;
CREATE TABLE public.tandem_packed_digests (
    repo text NOT NULL,
    packed_table text NOT NULL,
    digests bytea NOT NULL
);
ALTER TABLE ONLY public.tandem_packed_digests ALTER COLUMN digests SET STORAGE EXTERNAL;
CREATE TABLE public.tandem_packed_file_totals (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    period text NOT NULL,
    id bigint NOT NULL,
    file text NOT NULL COLLATE pg_catalog."C",
    commits integer NOT NULL
);
CREATE TABLE public.tandem_packed_pairs (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    period text NOT NULL,
    file_1 bigint NOT NULL,
    file_2 bigint[] NOT NULL,
    same_commits integer[] NOT NULL,
    last_shared date[],
    p_value double precision[]
);
ALTER TABLE ONLY public.tandem_packed_pairs ALTER COLUMN file_2 SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_pairs ALTER COLUMN same_commits SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_pairs ALTER COLUMN last_shared SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_pairs ALTER COLUMN p_value SET STATISTICS 0;
CREATE TABLE public.tandem_packed_period_totals (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    period text NOT NULL,
    id bigint NOT NULL,
    total_commits integer NOT NULL
);
CREATE TABLE public.tandem_packed_renames (
    chunk bigint NOT NULL,
    repo text NOT NULL,
    old_file text[] NOT NULL COLLATE pg_catalog."C",
    file text[] NOT NULL COLLATE pg_catalog."C",
    day date[]
);
ALTER TABLE ONLY public.tandem_packed_renames ALTER COLUMN old_file SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_renames ALTER COLUMN file SET STATISTICS 0;
ALTER TABLE ONLY public.tandem_packed_renames ALTER COLUMN day SET STATISTICS 0;
CREATE VIEW public.tandem_pairs AS
 SELECT p.repo,
    p.period,
    p.file_1,
    f2.file AS file_2,
    p.same_commits,
    p.commits_1,
    f2.commits AS commits_2,
    p.total_commits,
    p.last_shared,
        CASE
            WHEN (p.p_value IS NOT NULL) THEN ((p.same_commits)::double precision / (p.commits_1)::double precision)
            ELSE NULL::double precision
        END AS confidence_1_2,
        CASE
            WHEN (p.p_value IS NOT NULL) THEN ((p.same_commits)::double precision / (f2.commits)::double precision)
            ELSE NULL::double precision
        END AS confidence_2_1,
        CASE
            WHEN (p.p_value IS NOT NULL) THEN ((p.same_commits)::double precision / (((p.commits_1)::double precision + (f2.commits)::double precision) - (p.same_commits)::double precision))
            ELSE NULL::double precision
        END AS jaccard,
        CASE
            WHEN (p.p_value IS NOT NULL) THEN (((p.same_commits)::double precision * (p.total_commits)::double precision) / ((p.commits_1)::double precision * (f2.commits)::double precision))
            ELSE NULL::double precision
        END AS lift,
        CASE
            WHEN (p.p_value IS NOT NULL) THEN (((200)::double precision * (p.same_commits)::double precision) / ((p.commits_1)::double precision + (f2.commits)::double precision))
            ELSE NULL::double precision
        END AS degree,
    p.p_value
   FROM (( SELECT p_1.repo,
            p_1.period,
            f1.file AS file_1,
            f1.commits AS commits_1,
            t.total_commits,
            unnest(p_1.file_2) AS file_2,
            unnest(p_1.same_commits) AS same_commits,
            unnest(p_1.last_shared) AS last_shared,
            unnest(p_1.p_value) AS p_value
           FROM ((public.tandem_packed_pairs p_1
             LEFT JOIN public.tandem_packed_file_totals f1 ON (((f1.repo = p_1.repo) AND (f1.period = p_1.period) AND (f1.id = p_1.file_1))))
             LEFT JOIN public.tandem_packed_period_totals t ON (((t.repo = p_1.repo) AND (t.period = p_1.period))))) p
     LEFT JOIN public.tandem_packed_file_totals f2 ON (((f2.repo = p.repo) AND (f2.period = p.period) AND (f2.id = p.file_2))));
CREATE TABLE public.tandem_pairs_snapshots (
    snapshot_date date,
    repo text,
    period text,
    file_1 text COLLATE pg_catalog."C",
    file_2 text COLLATE pg_catalog."C",
    same_commits integer,
    commits_1 integer,
    commits_2 integer,
    total_commits integer,
    last_shared date,
    confidence_1_2 double precision,
    confidence_2_1 double precision,
    jaccard double precision,
    lift double precision,
    degree double precision,
    p_value double precision
);
CREATE VIEW public.tandem_renames AS
 SELECT repo,
    unnest(old_file) AS old_file,
    unnest(file) AS file,
    unnest(day) AS day
   FROM public.tandem_packed_renames;
CREATE TABLE public.tandem_repos (
    repo text NOT NULL,
    manifest text NOT NULL,
    status text NOT NULL,
    error text,
    generated_at timestamp with time zone,
    head text,
    as_of date,
    checksums text NOT NULL,
    checked_at timestamp with time zone,
    ref text,
    last_commit date,
    shallow boolean,
    format_version integer,
    rules_version integer,
    tool_version text,
    options jsonb,
    commits integer,
    counted integer,
    changesets integer,
    files integer,
    pairs bigint,
    left_out jsonb,
    renames jsonb,
    periods jsonb
);
CREATE TABLE public.tandem_schema (
    version integer NOT NULL
);
INSERT INTO public.tandem_files_snapshots VALUES
	('2024-05-01', 'undated', 'all', 'a', 2, 2, 3, NULL, NULL),
	('2024-05-01', 'undated', 'all', 'b', 2, 2, 3, NULL, NULL),
	('2024-05-01', 'undated', 'all', 'it''s', 1, 2, 2, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'a', 2, 2, 3, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'b', 2, 2, 3, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'it''s', 1, 2, 2, NULL, NULL),
	('2024-05-01', 'org/app', 'all', 'café.md', 1, 2, 2, '2024-01-01', '2024-01-01'),
	('2024-05-01', 'org/app', 'all', 'src/app.go', 3, 2, 3, '2024-01-01', '2024-01-03'),
	('2024-05-01', 'org/app', 'all', 'src/util.go', 2, 2, 3, '2024-01-01', '2024-01-02');
INSERT INTO public.tandem_packed_changes VALUES
	(-6207883097642409794, 'undated', '{2222222222222222222222222222222222222222,2222222222222222222222222222222222222222,2222222222222222222222222222222222222222,1111111111111111111111111111111111111111,1111111111111111111111111111111111111111}', '{0,0,0,1,1}', NULL, '{a,b,it''s,a,b}', '{"","","","",""}', NULL);
INSERT INTO public.tandem_packed_commits VALUES
	(2738567454509256520, 'undated', '{2222222222222222222222222222222222222222,1111111111111111111111111111111111111111}', '{0,1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.tandem_packed_digests VALUES
	('undated', 'tandem_packed_owners', '\x9180622281d6a598'),
	('undated', 'tandem_packed_changes', '\xa9d92b36a5df60be'),
	('org/app', 'tandem_packed_renames', '\x5010d549c98758f5'),
	('undated', 'tandem_packed_files', '\x5230902a0a51c5f7'),
	('undated', 'tandem_packed_commits', '\x260158971f784f48'),
	('undated', 'tandem_packed_pairs', '\xd024c7032b81910f'),
	('org/app', 'tandem_packed_files', '\x40f0de7f9d1dee32'),
	('undated', 'tandem_packed_period_totals', '\x1585684335e0cc0b'),
	('org/app', 'tandem_packed_pairs', '\x2a41ff1034193c23'),
	('org/app', 'tandem_packed_period_totals', '\x2f5878f52db3202c'),
	('org/app', 'tandem_packed_file_totals', '\xaf3e5b871a46db72'),
	('undated', 'tandem_packed_file_totals', '\x9bd71d7b461b467c261cc66532c6b5b73311b15a0f3cf0a5');
INSERT INTO public.tandem_packed_file_totals VALUES
	(-5819113032696538254, 'org/app', 'all', -8328906163678673162, 'café.md', 1),
	(-5819113032696538254, 'org/app', 'all', -2064708914914302432, 'src/app.go', 3),
	(-5819113032696538254, 'org/app', 'all', -461691258101065455, 'src/util.go', 2),
	(3679917370899230885, 'undated', 'all', -3020171180224626333, 'a', 2),
	(2746288010735039927, 'undated', 'all', 7460788903001721667, 'b', 2),
	(-7217267462543554948, 'undated', 'all', 2447961622512746082, 'it''s', 1);
INSERT INTO public.tandem_packed_files VALUES
	(5922392020228359671, 'undated', 'all', '{a,b,it''s}', '{2,2,1}', '{2,2,2}', '{3,3,2}', NULL, NULL),
	(4679484652516142642, 'org/app', 'all', '{café.md,src/app.go,src/util.go}', '{1,3,2}', '{2,2,2}', '{2,3,3}', '{2024-01-01,2024-01-01,2024-01-01}', '{2024-01-01,2024-01-03,2024-01-02}');
INSERT INTO public.tandem_packed_owners VALUES
	(-7962256240844298856, 'undated', '{a,b,it''s}', '{@team,@team,@team}');
INSERT INTO public.tandem_packed_pairs VALUES
	(-3448412598230216433, 'undated', 'all', -3020171180224626333, '{7460788903001721667,2447961622512746082}', '{2,1}', NULL, NULL),
	(-3448412598230216433, 'undated', 'all', 7460788903001721667, '{2447961622512746082}', '{1}', NULL, NULL),
	(3044995268137794595, 'org/app', 'all', -8328906163678673162, '{-2064708914914302432,-461691258101065455}', '{1,1}', '{2024-01-01,2024-01-01}', '{1,0.6666666666666667}'),
	(3044995268137794595, 'org/app', 'all', -2064708914914302432, '{-461691258101065455}', '{2}', '{2024-01-02}', '{1}');
INSERT INTO public.tandem_packed_period_totals VALUES
	(1550760284575026187, 'undated', 'all', 5853028628735802181, 2),
	(3411609712162185260, 'org/app', 'all', 5853028628735802181, 3);
INSERT INTO public.tandem_packed_renames VALUES
	(5769345635552024821, 'org/app', '{app.go}', '{src/app.go}', '{2024-01-02}');
INSERT INTO public.tandem_pairs_snapshots VALUES
	('2024-05-01', 'undated', 'all', 'a', 'b', 2, 2, 2, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'undated', 'all', 'a', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'undated', 'all', 'b', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'a', 'b', 2, 2, 2, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'a', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'b', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'org/app', 'all', 'café.md', 'src/app.go', 1, 1, 3, 3, '2024-01-01', 1, 0.3333333333333333, 0.3333333333333333, 1, 50, 1),
	('2024-05-01', 'org/app', 'all', 'café.md', 'src/util.go', 1, 1, 2, 3, '2024-01-01', 1, 0.5, 0.5, 1.5, 66.66666666666667, 0.6666666666666667),
	('2024-05-01', 'org/app', 'all', 'src/app.go', 'src/util.go', 2, 3, 2, 3, '2024-01-02', 0.6666666666666666, 1, 0.6666666666666666, 1, 80, 1);
INSERT INTO public.tandem_repos VALUES
	('org/app', 'org_app-e3a12384ea7e3d36.json', 'ok', NULL, '2027-01-02 13:54:47+00', '016e5ef42f6ea0a2d6d8a186a778a589ef640958', NULL, 'xxh128:c6ff31e867df39360025e8955ab5f521 xxh128:7a04ba7c5e7cb7973448bd50c579728d xxh128:da213bcdfb362ecad6d70da975e43358', NULL, NULL, NULL, false, 1, NULL, '0.1.0', '{"top": 10000, "date": "author", "style": "tandem", "format": ["parquet", "tsv", "arrow"], "merges": "auto", "period": ["all"], "measures": true, "max_files": 100, "compression": "snappy"}', 3, 3, 3, 3, 3, '{"bots": 0, "dates": 0, "empty": 0, "moves": 0, "roots": 0, "merges": 0, "authors": 0, "grafted": 0, "ignored": 0, "filtered": 0, "messages": 0, "repeated": 0, "too_large": 0, "ungrouped": 0, "too_large_changeset": 0}', '{"unsure": 0, "followed": 1}', '[{"name": "all", "files": 3, "pairs": 3, "changesets": 3}]'),
	('undated', 'undated.json', 'ok', NULL, '2027-01-04 14:08:41+00', '1111111111111111111111111111111111111111', NULL, 'xxh128:b188bf062b623ddd910edce516f9f382 xxh128:9c184f44ab3f5ef70ccb366cc687b52e xxh128:655b59c96137ff0e6d57e6825d105efa xxh128:0b503b1c02220f36a3ca8a55b85926e4 xxh128:41341825c7ee3a357c843d46cb65b51c xxh128:7e110e0ba841bd25e744f2e44b6bead0', NULL, NULL, NULL, false, 2, 1, '0.2.0', '{"top": 10000, "date": "auto", "style": "tandem", "format": ["parquet", "tsv"], "merges": "auto", "owners": true, "period": ["all"], "tables": ["pairs", "files", "renames", "commits", "changes"], "max_files": 100, "compression": "snappy"}', 2, 2, 2, 3, 3, '{"bots": 0, "dates": 0, "empty": 0, "moves": 0, "roots": 0, "merges": 0, "authors": 0, "grafted": 0, "ignored": 0, "filtered": 0, "messages": 0, "repeated": 0, "too_large": 0, "ungrouped": 0, "too_large_changeset": 0}', '{"unsure": 0, "followed": 0}', '[{"name": "all", "files": 3, "pairs": 3, "changesets": 2}]');
INSERT INTO public.tandem_schema VALUES
	(2);
ALTER TABLE ONLY public.tandem_packed_digests
    ADD CONSTRAINT tandem_packed_digests_pkey PRIMARY KEY (repo, packed_table);
ALTER TABLE ONLY public.tandem_packed_file_totals
    ADD CONSTRAINT tandem_packed_file_totals_pkey PRIMARY KEY (repo, id);
ALTER TABLE ONLY public.tandem_packed_period_totals
    ADD CONSTRAINT tandem_packed_period_totals_pkey PRIMARY KEY (repo, period);
ALTER TABLE ONLY public.tandem_repos
    ADD CONSTRAINT tandem_repos_pkey PRIMARY KEY (repo);
CREATE INDEX tandem_files_snapshots_date ON public.tandem_files_snapshots USING btree (snapshot_date);
CREATE INDEX tandem_packed_changes_repo_chunk_idx ON public.tandem_packed_changes USING btree (repo, chunk);
CREATE INDEX tandem_packed_commits_repo_chunk_idx ON public.tandem_packed_commits USING btree (repo, chunk);
CREATE INDEX tandem_packed_file_totals_repo_chunk_idx ON public.tandem_packed_file_totals USING btree (repo, chunk);
CREATE INDEX tandem_packed_files_repo_chunk_idx ON public.tandem_packed_files USING btree (repo, chunk);
CREATE INDEX tandem_packed_owners_repo_chunk_idx ON public.tandem_packed_owners USING btree (repo, chunk);
CREATE INDEX tandem_packed_pairs_repo_chunk_idx ON public.tandem_packed_pairs USING btree (repo, chunk);
CREATE INDEX tandem_packed_renames_repo_chunk_idx ON public.tandem_packed_renames USING btree (repo, chunk);
CREATE INDEX tandem_pairs_snapshots_date ON public.tandem_pairs_snapshots USING btree (snapshot_date);
