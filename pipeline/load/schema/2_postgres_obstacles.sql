-- This lists what users have added to the three tables of version 1 that become
-- views, and would lose with them. It leaves out what 2_postgres.sql carries over.

WITH replaced (oid, columns) AS (
    VALUES ('tandem_pairs'::regclass, 15), ('tandem_files'::regclass, 8), ('tandem_renames'::regclass, 4))

-- Whatever depends on a table, such as a view, an index, a constraint or a trigger.
SELECT replace(pg_describe_object(classid, objid, 0), 'rule _RETURN on ', '')
FROM pg_depend JOIN replaced ON refclassid = 'pg_class'::regclass AND refobjid = replaced.oid
WHERE deptype <> 'i' -- An internal object, such as the row type, is a part of the table.
    AND (classid, objid) NOT IN (
        SELECT tableoid, oid FROM pg_class WHERE relname IN ('tandem_pairs_repo', 'tandem_files_repo', 'tandem_renames_repo')
        UNION ALL
        SELECT tableoid, oid FROM pg_constraint WHERE contype = 'n') -- NOT NULL, from PostgreSQL 18 on.
    AND classid <> 'pg_publication_rel'::regclass
UNION
SELECT format('table %s in publication %I', oid, pubname)
FROM pg_publication_tables JOIN replaced ON format('%I.%I', schemaname, tablename) = (pg_identify_object('pg_class'::regclass, oid, 0)).identity
UNION
SELECT format('inheritance from table %s', inhparent::regclass) FROM pg_inherits JOIN replaced ON inhrelid = oid
UNION
SELECT 'row security on table ' || relname FROM pg_class JOIN replaced USING (oid) WHERE relrowsecurity
UNION
SELECT 'a security label on ' || pg_describe_object(classoid, objoid, objsubid)
FROM pg_seclabel JOIN replaced ON classoid = 'pg_class'::regclass AND objoid = oid
UNION
SELECT pg_describe_object('pg_class'::regclass, attrelid, attnum)
FROM pg_attribute JOIN replaced ON attrelid = oid WHERE attnum > columns AND NOT attisdropped
ORDER BY 1
