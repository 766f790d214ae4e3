-- The rest of version 2 in DuckDB, which compresses plain tables by itself.

CREATE TABLE tandem_commits (
    repo text NOT NULL,
    commit text,
    changeset integer NOT NULL,
    day date,
    merge text,
    ticket text,
    author text,
    subject text
);

CREATE TABLE tandem_changes (
    repo text NOT NULL,
    commit text,
    changeset integer NOT NULL,
    day date,
    file text NOT NULL,
    path text NOT NULL,
    status text
);

CREATE TABLE tandem_owners (
    repo text NOT NULL,
    file text NOT NULL,
    owner text NOT NULL
);
