-- A dialect, words of the reason, and a query. `users.salary` and all of `secrets` are denied.
postgres | users.salary | SELECT salary FROM users
postgres | users.salary | SELECT * FROM users
postgres | users.salary | SELECT u.* FROM users u
postgres | users.salary | SELECT id FROM (SELECT * FROM users) s
postgres | users.salary | SELECT u FROM users u
postgres | users.salary | SELECT (u).salary FROM users u
postgres | users.salary | SELECT (u).* FROM users u
postgres | users.salary | SELECT to_jsonb(users) FROM users
postgres | users.salary | SELECT count(u.*) FROM users u
postgres | users.salary | SELECT id FROM users WHERE SALARY > 1
postgres | users.salary | SELECT id FROM users ORDER BY salary
postgres | users.salary | SELECT id AS salary FROM users ORDER BY salary + 0
postgres | users.salary | SELECT count(*) AS salary FROM users GROUP BY salary
postgres | users.salary | SELECT rank() OVER w FROM users WINDOW w AS (ORDER BY salary)
postgres | users.salary | SELECT count(*) FILTER (WHERE salary > 1) FROM users
postgres | users.salary | SELECT DISTINCT ON (salary) id FROM users
postgres | users.salary | SELECT 1 FROM users a JOIN users b USING (salary)
postgres | users.salary | SELECT 1 FROM users NATURAL JOIN (SELECT 1000 AS salary) s
postgres | users.salary | SELECT (SELECT 1 FROM orders WHERE total = salary) FROM users
postgres | users.salary | SELECT 1 FROM users, LATERAL (SELECT salary) s
postgres | users.salary | SELECT 1 FROM users, generate_series(1, salary)
postgres | users.salary | SELECT f FROM users u (a, b, c, d, e, f)
postgres | users.salary | SELECT shop.core.users.salary FROM users
postgres | users.salary | WITH unused AS (SELECT salary FROM users) SELECT 1
postgres | users.salary | WITH "Users" AS (SELECT 1 AS salary) SELECT salary FROM Users
postgres | users.salary | WITH users AS (SELECT salary FROM users) SELECT 1 FROM users
postgres | users.salary | WITH a AS (SELECT salary FROM users), users AS (SELECT 1 AS salary) SELECT * FROM a
postgres | users.salary | WITH users AS (SELECT 1 AS salary) SELECT salary FROM core.users
postgres | users.salary | SELECT 1 LIMIT (SELECT max(salary) FROM users)
postgres | users.salary | VALUES ((SELECT max(salary) FROM users))
postgres | users.salary | SELECT ARRAY(SELECT salary FROM users)
duckdb | users.salary | SELECT COLUMNS('s.*') FROM users
duckdb | users.salary | SELECT min(COLUMNS(*)) FROM users
duckdb | users.salary | SELECT #6 FROM users
duckdb | users.salary | FROM users
duckdb | users.salary | SELECT "SALARY" FROM "USERS"
duckdb | users.salary | SELECT * EXCLUDE (name) FROM users
duckdb | users.salary | SELECT list_transform([1], x -> x + salary) FROM users
duckdb | users.salary | SELECT lower(salary -> 'a') FROM users
duckdb | users.salary | SELECT 1 FROM users PIVOT (count(*) FOR country IN ('de'))
snowflake | users.salary | SELECT object_construct(*) FROM users
bigquery | users.salary | SELECT to_json_string(u) FROM `shop.core.users` u
spark | users.salary | SELECT x FROM users LATERAL VIEW explode(array(salary)) e AS x
postgres | secrets.code | SELECT count(*) FROM secrets
postgres | secrets.code | SELECT id FROM users WHERE EXISTS (SELECT 1 FROM secrets)
postgres | known table | SELECT * FROM nowhere
postgres | known table | SELECT id FROM "Users"
postgres | known table | SELECT id FROM other.core.users
postgres | known table | SELECT id FROM "core.users"
postgres | known table | SELECT * FROM pg_catalog.pg_stats
postgres | known table | SELECT * FROM information_schema.columns
postgres | system table | SELECT * FROM pg_stats
postgres | are not known | SELECT 1 FROM undescribed
mysql | known table | SELECT id FROM USERS
snowflake | known table | SELECT id FROM "users"
trino | known table | SELECT * FROM "users$files"
duckdb | known table | SELECT * FROM 'users.csv'
postgres | is not known | SELECT added_since FROM users
postgres | is not known | SELECT added_since AS added_since FROM users
postgres | is not known | SELECT ctid FROM users
postgres | is not known | SELECT u.to_jsonb FROM users u
postgres | is not known | SELECT g.pg_sleep FROM generate_series(1, 2) g
postgres | is not known | SELECT ('x'::text).pg_read_file
postgres | is not known | SELECT (SELECT 1 FROM (SELECT 1 AS pg_sleep) g, items a JOIN items b ON g.pg_sleep IS NULL) FROM generate_series(1, 2) g
snowflake | is not known | SELECT numbers.nextval FROM users
postgres | harmless | SELECT query_to_xml('SELECT * FROM users', true, true, '')
postgres | harmless | SELECT pg_read_file('example.txt')
postgres | harmless | SELECT nextval('numbers')
postgres | harmless | SELECT set_config('role', 'admin', false)
postgres | harmless | SELECT id FROM users WHERE pg_sleep(1) IS NULL
postgres | harmless | SELECT current_query()
postgres | harmless | SELECT my_function(id) FROM users
postgres | harmless | SELECT mine.lower(name) FROM users
postgres | harmless | SELECT "Lower"(name) FROM users
postgres | harmless | SELECT * FROM dblink('example', 'SELECT 1') AS t (a int)
postgres | harmless | SELECT * FROM mine.generate_series(1, 2)
postgres | harmless | SELECT * FROM lower('x')
duckdb | harmless | SELECT * FROM read_csv('users.csv')
duckdb | harmless | SELECT * FROM query_table('users')
duckdb | harmless | SELECT stats(id), getenv('HOME') FROM users
mysql | harmless | SELECT load_file('example.txt'), sleep(1)
sqlite | harmless | SELECT * FROM pragma_table_info('users')
spark | harmless | SELECT reflect('java.lang.System', 'getenv')
bigquery | harmless | SELECT * FROM EXTERNAL_QUERY('example', 'SELECT 1')
sqlite | brackets | SELECT 1 FROM (SELECT 1 AS secrets) WHERE 'x' IN secrets
postgres | identifier | SELECT 'users'::regclass
postgres | not built in | SELECT NULL::users
postgres | not allowed | SELECT 1 OPERATOR(mine.+) 2
postgres | SELECT INTO | SELECT id INTO copy FROM users
postgres | locking | SELECT id FROM users FOR UPDATE
postgres | a write | WITH gone AS (DELETE FROM users RETURNING id) SELECT * FROM gone
postgres | only a query | INSERT INTO orders SELECT * FROM orders
postgres | only a query | UPDATE users SET name = email
postgres | only a query | CREATE TABLE copy AS SELECT id FROM users
postgres | only a query | COPY users TO STDOUT
postgres | only a query | EXPLAIN ANALYZE SELECT id FROM users
duckdb | only a query | SUMMARIZE users
duckdb | not allowed | SELECT * FROM (SUMMARIZE users)
postgres | one statement | SELECT 1; SELECT 2
postgres | one statement | /* nothing */ ;
postgres | does not parse | SELECT 'open
postgres | does not parse | SELECT FROM WHERE (
postgres | constant | SELECT id FROM users TABLESAMPLE BERNOULLI ((SELECT max(salary) FROM users))
postgres | backslash | SELECT E'\''
postgres | a quote | SELECT INTERVAL '1'' + (SELECT salary FROM users) --' DAY
mysql | a variable | SELECT @kept
spark | a variable | SELECT '${example}'
trino | time travel | SELECT id FROM users FOR VERSION AS OF 1
snowflake | time travel | SELECT id FROM users AT (OFFSET => -60)
snowflake | IDENTIFIER | SELECT id FROM IDENTIFIER('users')
clickhouse | cannot be rewritten | SELECT 1
