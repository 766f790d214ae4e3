-- The tables of version 1, as the load.py of release 0.1.0 left them after two loads.
-- The repository org/app is ../format1/out, and gone is only in the snapshot.
CREATE TABLE public.tandem_files (
    repo text NOT NULL,
    period text NOT NULL,
    file text NOT NULL COLLATE pg_catalog."C",
    commits integer NOT NULL,
    partners integer NOT NULL,
    sum_of_coupling bigint NOT NULL,
    first_changed date,
    last_changed date
);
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
CREATE TABLE public.tandem_pairs (
    repo text NOT NULL,
    period text NOT NULL,
    file_1 text NOT NULL COLLATE pg_catalog."C",
    file_2 text NOT NULL COLLATE pg_catalog."C",
    same_commits integer NOT NULL,
    commits_1 integer NOT NULL,
    commits_2 integer NOT NULL,
    total_commits integer NOT NULL,
    last_shared date,
    confidence_1_2 double precision,
    confidence_2_1 double precision,
    jaccard double precision,
    lift double precision,
    degree double precision,
    p_value double precision
);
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
CREATE TABLE public.tandem_renames (
    repo text NOT NULL,
    old_file text NOT NULL COLLATE pg_catalog."C",
    file text NOT NULL COLLATE pg_catalog."C",
    day date
);
CREATE TABLE public.tandem_repos (
    repo text NOT NULL,
    manifest text NOT NULL,
    status text NOT NULL,
    error text,
    generated_at timestamp with time zone,
    head text,
    as_of date,
    checksums text NOT NULL
);
INSERT INTO public.tandem_files VALUES
	('org/app', 'all', 'café.md', 1, 2, 2, '2024-01-01', '2024-01-01'),
	('org/app', 'all', 'src/app.go', 3, 2, 3, '2024-01-01', '2024-01-03'),
	('org/app', 'all', 'src/util.go', 2, 2, 3, '2024-01-01', '2024-01-02'),
	('undated', 'all', 'a', 2, 2, 3, NULL, NULL),
	('undated', 'all', 'b', 2, 2, 3, NULL, NULL),
	('undated', 'all', 'it''s', 1, 2, 2, NULL, NULL);
INSERT INTO public.tandem_files_snapshots VALUES
	('2024-05-01', 'gone', 'all', 'a', 2, 2, 3, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'b', 2, 2, 3, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'it''s', 1, 2, 2, NULL, NULL),
	('2024-05-01', 'org/app', 'all', 'café.md', 1, 2, 2, '2024-01-01', '2024-01-01'),
	('2024-05-01', 'org/app', 'all', 'src/app.go', 3, 2, 3, '2024-01-01', '2024-01-03'),
	('2024-05-01', 'org/app', 'all', 'src/util.go', 2, 2, 3, '2024-01-01', '2024-01-02'),
	('2024-05-01', 'undated', 'all', 'a', 2, 2, 3, NULL, NULL),
	('2024-05-01', 'undated', 'all', 'b', 2, 2, 3, NULL, NULL),
	('2024-05-01', 'undated', 'all', 'it''s', 1, 2, 2, NULL, NULL);
INSERT INTO public.tandem_pairs VALUES
	('org/app', 'all', 'café.md', 'src/app.go', 1, 1, 3, 3, '2024-01-01', 1, 0.3333333333333333, 0.3333333333333333, 1, 50, 1),
	('org/app', 'all', 'café.md', 'src/util.go', 1, 1, 2, 3, '2024-01-01', 1, 0.5, 0.5, 1.5, 66.66666666666667, 0.6666666666666667),
	('org/app', 'all', 'src/app.go', 'src/util.go', 2, 3, 2, 3, '2024-01-02', 0.6666666666666666, 1, 0.6666666666666666, 1, 80, 1),
	('undated', 'all', 'a', 'b', 2, 2, 2, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('undated', 'all', 'a', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('undated', 'all', 'b', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.tandem_pairs_snapshots VALUES
	('2024-05-01', 'gone', 'all', 'a', 'b', 2, 2, 2, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'a', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'gone', 'all', 'b', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'org/app', 'all', 'café.md', 'src/app.go', 1, 1, 3, 3, '2024-01-01', 1, 0.3333333333333333, 0.3333333333333333, 1, 50, 1),
	('2024-05-01', 'org/app', 'all', 'café.md', 'src/util.go', 1, 1, 2, 3, '2024-01-01', 1, 0.5, 0.5, 1.5, 66.66666666666667, 0.6666666666666667),
	('2024-05-01', 'org/app', 'all', 'src/app.go', 'src/util.go', 2, 3, 2, 3, '2024-01-02', 0.6666666666666666, 1, 0.6666666666666666, 1, 80, 1),
	('2024-05-01', 'undated', 'all', 'a', 'b', 2, 2, 2, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'undated', 'all', 'a', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('2024-05-01', 'undated', 'all', 'b', 'it''s', 1, 2, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.tandem_renames VALUES
	('org/app', 'app.go', 'src/app.go', '2024-01-02');
INSERT INTO public.tandem_repos VALUES
	('org/app', 'org_app-e3a12384ea7e3d36.json', 'ok', NULL, '2027-01-02 13:54:47+00', '016e5ef42f6ea0a2d6d8a186a778a589ef640958', NULL, 'xxh128:c6ff31e867df39360025e8955ab5f521 xxh128:7a04ba7c5e7cb7973448bd50c579728d xxh128:da213bcdfb362ecad6d70da975e43358'),
	('undated', 'undated.json', 'ok', NULL, '2027-01-04 13:46:27+00', '1111111111111111111111111111111111111111', NULL, 'xxh128:91aa0bbbc71767f5f12fcc2adefa4ca3 xxh128:bd54ff29ec0abda08d2ce25713b18f8d xxh128:655b59c96137ff0e6d57e6825d105efa');
ALTER TABLE ONLY public.tandem_repos
    ADD CONSTRAINT tandem_repos_pkey PRIMARY KEY (repo);
CREATE INDEX tandem_files_repo ON public.tandem_files USING btree (repo);
CREATE INDEX tandem_files_snapshots_date ON public.tandem_files_snapshots USING btree (snapshot_date);
CREATE INDEX tandem_pairs_repo ON public.tandem_pairs USING btree (repo);
CREATE INDEX tandem_pairs_snapshots_date ON public.tandem_pairs_snapshots USING btree (snapshot_date);
CREATE INDEX tandem_renames_repo ON public.tandem_renames USING btree (repo);
