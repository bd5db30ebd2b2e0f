-- One query a line, run on every engine or on those named before the colon.
SELECT * FROM users
SELECT u.*, o.total FROM users u JOIN orders o ON o.user_id = u.id
SELECT id FROM users WHERE email = 'user1@example.org'
SELECT id FROM users WHERE email LIKE 'user1%' OR born > '1985-01-01' OR salary BETWEEN 1000 AND 3000
SELECT count(*), count(email), count(DISTINCT email), min(born), sum(salary), max(length(email)) FROM users
SELECT count(*) FROM users
SELECT 1
SELECT email, count(*) AS n FROM users GROUP BY email HAVING count(*) > 0 ORDER BY n DESC, 1
SELECT id FROM users ORDER BY salary DESC, id LIMIT 3 OFFSET 1
SELECT id AS email FROM users ORDER BY email LIMIT 2
SELECT id, rank() OVER (PARTITION BY country ORDER BY salary) AS r FROM users
SELECT id, sum(salary) OVER w AS s FROM users WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)
SELECT a.id, b.id AS other FROM users a JOIN users b ON a.salary < b.salary
SELECT * FROM users JOIN orders USING (email)
SELECT * FROM users NATURAL JOIN orders
SELECT u.id FROM users u LEFT JOIN orders o ON o.email = u.email WHERE o.id IS NULL
SELECT u.id FROM (users u JOIN orders o ON o.email = u.email) JOIN items i ON i.order_id = o.id
SELECT id FROM users WHERE email IN (SELECT email FROM orders)
SELECT id FROM users u WHERE EXISTS (SELECT * FROM orders o WHERE o.email = u.email AND salary > total)
SELECT id, (SELECT max(total) FROM orders WHERE user_id = users.id AND salary > 2000) AS most FROM users
SELECT email FROM users UNION SELECT email FROM orders ORDER BY email
SELECT email FROM users INTERSECT SELECT email FROM orders
SELECT email FROM users EXCEPT SELECT 'user1@example.org'
WITH users AS (SELECT id, email FROM orders) SELECT * FROM users WHERE email > 'u'
WITH a AS (SELECT * FROM users), b (n, e) AS (SELECT id, email FROM a) SELECT b.n, e FROM b, a WHERE a.id = n
SELECT s.email FROM (WITH users AS (SELECT 'x' AS email) SELECT email FROM users) s UNION ALL SELECT email FROM users
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4) SELECT i, email FROM n JOIN users ON id = i
SELECT CASE WHEN salary > 2000 THEN upper(name) ELSE coalesce(email, 'none') END AS shown FROM users
SELECT lower(email), salary+1, substr(name, 1, 2) FROM users
SELECT ID, Users2.EMAIL AS e FROM users AS Users2 /* a comment */ WHERE name <> 'it''s -- not; one';
SELECT DISTINCT country FROM users WHERE email IS NOT NULL AND NOT salary IN (1000, 2000)
SELECT id FROM users WHERE name = 'back\\slash' OR name LIKE '%!%%' ESCAPE '!'
SELECT country, sum(total * (1 - discount)) AS revenue, avg(quantity) AS q FROM users u, orders o, items i WHERE u.id = o.user_id AND o.id = i.order_id AND placed >= '2024-01-01' GROUP BY country ORDER BY revenue DESC
SELECT n, count(*) AS people FROM (SELECT u.id, count(o.id) AS n FROM users u LEFT OUTER JOIN orders o ON u.id = o.user_id AND o.email NOT LIKE '%x%y%' GROUP BY u.id) AS c GROUP BY n ORDER BY people DESC, n DESC
SELECT sum(quantity) / 7.0 AS yearly FROM items, orders WHERE orders.id = order_id AND quantity < (SELECT 2 * avg(quantity) FROM items WHERE order_id = orders.id)
SELECT substring(name, 1, 2) AS code, count(*) AS n FROM users WHERE salary > (SELECT avg(salary) FROM users) AND NOT EXISTS (SELECT 1 FROM orders WHERE user_id = users.id AND total > 90) GROUP BY substring(name, 1, 2)
duckdb postgres sqlite: WITH users AS (SELECT id, email FROM {prefix}orders) SELECT "email" FROM "users"
duckdb postgres: WITH users AS (SELECT * FROM users WHERE salary > 1000) SELECT id FROM users
duckdb postgres mysql: SELECT {prefix}users.email FROM {prefix}users WHERE {prefix}users.id > 1
duckdb postgres mysql: SELECT extract(year FROM born) AS y, count(*) AS n FROM users WHERE born < DATE '1998-12-01' - INTERVAL '90' DAY GROUP BY 1
duckdb postgres mysql: (SELECT email FROM users ORDER BY id LIMIT 2) UNION ALL (SELECT email FROM orders)
duckdb postgres mysql: SELECT id FROM users WHERE salary > ALL (SELECT total FROM orders) AND email = ANY (SELECT email FROM orders)
duckdb postgres mysql: SELECT trim(BOTH 'u' FROM email) AS t, position('1' IN email) AS p, left(email, 5) AS l, concat(name, email) AS c FROM users
duckdb postgres: SELECT u::text AS whole FROM users u
duckdb postgres: SELECT (u).email FROM users u
duckdb postgres: SELECT a, c FROM users AS u (a, b, c)
duckdb postgres: SELECT id, e FROM users u, LATERAL (SELECT upper(u.email) AS e) l
duckdb postgres: SELECT id, part FROM users, unnest(string_to_array(email, '@')) AS p (part)
duckdb postgres: SELECT n, email FROM generate_series(1, 3) AS g (n) LEFT JOIN users ON id = n
duckdb postgres: SELECT id FROM users JOIN (VALUES ('user1@example.org'), ('x')) AS v (e) ON e = email
duckdb postgres: SELECT j.name FROM (users JOIN items ON id = order_id) AS j WHERE j.salary > 0
duckdb postgres: SELECT DISTINCT ON (country) id FROM users ORDER BY country, salary DESC NULLS LAST, id
duckdb postgres: SELECT country, count(*) FILTER (WHERE salary > 2000) AS n, string_agg(email, ',' ORDER BY id) AS s, array_agg(salary ORDER BY id) AS a FROM users GROUP BY ROLLUP (country)
duckdb postgres: SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY salary) AS m FROM users
duckdb postgres: SELECT date_part('year', born), date_trunc('month', born)::date AS m, email || '!' AS e, email ILIKE 'U%' AS i, salary / 7 AS d FROM users
duckdb postgres: SELECT u.id, o.id AS o FROM users u FULL JOIN orders o ON o.email = u.email
duckdb postgres: SELECT id FROM users ORDER BY email, id FETCH FIRST 2 ROWS ONLY
postgres: SELECT id FROM users TABLESAMPLE BERNOULLI (100) WHERE salary > 1000 OR id = 1
postgres: SELECT row_to_json(u), to_jsonb(u.*) ->> 'email' AS e, upper(to_jsonb(u) #>> '{{email}}') AS f FROM ONLY users u
postgres: SELECT lower(doc ->> 'email') AS e, jsonb_typeof(doc -> 'salary') AS t FROM (SELECT to_jsonb(u) AS doc FROM users u) d
postgres: SELECT key, e.value FROM users u, LATERAL jsonb_each_text(to_jsonb(u)) e
postgres: SELECT g, g.g AS again, count FROM generate_series(1, 2) g, (SELECT count(email) FROM users) c
postgres: SELECT part, n FROM users, unnest(string_to_array(email, '@')) WITH ORDINALITY AS p (part, n)
postgres: WITH "Users" AS (SELECT 'x' AS email) SELECT email FROM Users
postgres: SELECT id, $$a'b$$ AS q, email ~ '^user[12]' AS m, to_char(born, 'YYYY "at" MM') AS t FROM users
duckdb: WITH "Users" AS (SELECT 'x' AS email) SELECT email FROM users
duckdb: SELECT * EXCLUDE (name) REPLACE (upper(email) AS email) FROM users
duckdb: SELECT COLUMNS('e.*l') FROM users WHERE COLUMNS('sal.*') > 0
duckdb: SELECT #3 FROM users
duckdb: FROM users SELECT country, max(salary) AS most GROUP BY ALL ORDER BY ALL
duckdb: SELECT id, salary * 2 AS twice, twice + 1 AS more FROM users QUALIFY row_number() OVER (ORDER BY salary, id) < 3
duckdb: SELECT list_transform([1, 2], lambda x: x + salary) AS l, {{'e': email}} AS s, arg_max(id, salary) OVER () AS a FROM users
duckdb: SELECT s.e FROM (SELECT {{'e': email}} AS s FROM users)
duckdb: SELECT id FROM users SEMI JOIN orders USING (email)
duckdb: SELECT email FROM users UNION ALL BY NAME SELECT total, email FROM orders
duckdb: SELECT * FROM (SELECT country, salary FROM users) PIVOT (sum(salary) FOR country IN ('de', 'us'))
duckdb: SELECT id, k, v FROM users UNPIVOT (v FOR k IN (name, email))
mysql: SELECT `email`, "text", if(salary > 1000, 1, 0), date_format(born, '%Y %M'), date_add(born, INTERVAL 1 DAY) FROM users ORDER BY id LIMIT 1, 3
mysql: SELECT group_concat(email ORDER BY id SEPARATOR ';'), max(timestampdiff(YEAR, born, '2020-01-01')) FROM users
sqlite: SELECT [email], strftime('%Y', born), iif(salary > 1000, 1, 0), email GLOB 'u*' FROM main.users
sqlite: SELECT CAST(salary AS numeric), CAST(born AS date), CAST(id AS real) / 3 FROM users
mysql: SELECT id FROM users WHERE email REGEXP 'r[12]' OR name NOT REGEXP '[0-3]'
duckdb: SELECT id, lag(email IGNORE NULLS) OVER (ORDER BY id) AS before FROM users
postgres: SELECT json_agg(u ORDER BY id)::text AS everyone FROM users u
SELECT u.id, total FROM users u LEFT JOIN orders o ON user_id = u.id WHERE total BETWEEN 9 AND 80 AND u.id IN (0, 2, 4) AND o.id NOT IN (2)
