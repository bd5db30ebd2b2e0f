SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.aliases (
    id text NOT NULL,
    rule text,
    actor text,
    added_at bigint,
    undone_at bigint
);
CREATE TABLE public.asset_ids (
    number bigint NOT NULL,
    birth text NOT NULL,
    id text NOT NULL
);
CREATE TABLE public.assets (
    number bigint NOT NULL,
    id text,
    namespace text,
    name text,
    kind text,
    usual_kind text,
    state text,
    restrictions text,
    owners text,
    spellings text,
    anchor bigint,
    logical bigint,
    changed_at bigint,
    anchored_at bigint,
    replaced bigint,
    merged_into bigint,
    fan_in bigint DEFAULT '0'::bigint,
    fan_out bigint DEFAULT '0'::bigint,
    usage bigint DEFAULT '0'::bigint,
    standing bigint DEFAULT '0'::bigint,
    flags bigint DEFAULT '0'::bigint
);
CREATE TABLE public.audit (
    number bigint NOT NULL,
    at bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL,
    mac text NOT NULL,
    user_id text,
    token_id text,
    hash text
);
CREATE TABLE public.audit_checkpoints (
    number bigint NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.bodies (
    "position" bigint NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE public.checks (
    name bigint NOT NULL,
    key text NOT NULL,
    label text,
    column_name text,
    passed bigint,
    checked_at bigint,
    source bigint
);
CREATE TABLE public.deliveries (
    number bigint NOT NULL,
    notice bigint NOT NULL,
    destination text NOT NULL,
    subscriptions text NOT NULL,
    state text NOT NULL,
    attempts bigint NOT NULL,
    due_at bigint NOT NULL,
    error text
);
CREATE TABLE public.dependents (
    asset bigint NOT NULL,
    source bigint NOT NULL
);
CREATE TABLE public.derived (
    source bigint NOT NULL,
    asset bigint NOT NULL,
    written bigint NOT NULL,
    since bigint NOT NULL,
    body bytea
);
CREATE TABLE public.destinations (
    name text NOT NULL,
    service text NOT NULL,
    audience text NOT NULL,
    address bytea NOT NULL,
    after_notice bigint NOT NULL
);
CREATE TABLE public.directory (
    kind text NOT NULL,
    key text NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.directory_stamp (
    stamp text NOT NULL
);
CREATE TABLE public.evidence (
    number bigint NOT NULL,
    from_asset bigint,
    to_asset bigint,
    source bigint,
    valid_from bigint,
    valid_to bigint,
    known_from bigint,
    known_to bigint,
    indirect bigint,
    blind bigint,
    confidence double precision,
    columns text,
    parsed text,
    note text
);
CREATE TABLE public.executions (
    source bigint NOT NULL,
    key text NOT NULL,
    calls bigint
);
CREATE TABLE public.fingerprints (
    fingerprint text NOT NULL,
    of_job bigint NOT NULL,
    source bigint NOT NULL
);
CREATE TABLE public.gap_words (
    hash bigint NOT NULL,
    source bigint NOT NULL,
    place bigint NOT NULL
);
CREATE TABLE public.gaps (
    source bigint NOT NULL,
    place bigint NOT NULL,
    line bigint,
    asset bigint,
    kind text,
    reason text,
    column_name text
);
CREATE TABLE public.installation (
    id text NOT NULL,
    key_id text NOT NULL
);
CREATE TABLE public.known_statements (
    number bigint NOT NULL,
    source bigint,
    job bytea
);
CREATE TABLE public.lifecycle (
    run bigint,
    name bigint,
    previous bigint,
    moment bigint
);
CREATE TABLE public.links (
    name bigint NOT NULL,
    other bigint NOT NULL,
    other_is_table bigint NOT NULL,
    statement bigint NOT NULL
);
CREATE TABLE public.log (
    "position" bigint NOT NULL,
    digest text NOT NULL,
    format text NOT NULL,
    actor text NOT NULL,
    event_time bigint NOT NULL,
    received_at bigint NOT NULL,
    events_so_far bigint NOT NULL,
    statement bigint NOT NULL,
    facts bytea NOT NULL
);
CREATE TABLE public.marks (
    asset bigint NOT NULL,
    body bytea
);
CREATE TABLE public.mentions (
    name bigint NOT NULL,
    profile bigint NOT NULL,
    written bigint NOT NULL,
    statement bigint NOT NULL,
    source bigint
);
CREATE TABLE public.names (
    number bigint NOT NULL,
    key text,
    leaf text,
    namespace text,
    name text,
    alias_of bigint,
    mentioned bigint,
    tangled bigint
);
CREATE TABLE public.notice_cursors (
    name text NOT NULL,
    "position" bigint NOT NULL
);
CREATE TABLE public.notices (
    number bigint NOT NULL,
    key text NOT NULL,
    at bigint NOT NULL,
    kind text NOT NULL,
    summary text NOT NULL,
    owners text NOT NULL,
    asset text
);
CREATE TABLE public.overruled (
    source bigint,
    from_asset bigint,
    to_asset bigint,
    changed_at bigint,
    since bigint,
    holds bigint,
    columns text
);
CREATE TABLE public.portraits (
    asset bigint NOT NULL,
    portrait bytea
);
CREATE TABLE public.profiles (
    number bigint NOT NULL,
    digest text,
    body bytea
);
CREATE TABLE public.progress (
    version bigint,
    "position" bigint,
    known_at bigint,
    generation text,
    entry text
);
CREATE TABLE public.rejections (
    id text NOT NULL,
    reason text NOT NULL,
    actor text NOT NULL,
    received_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    origin text,
    "position" bigint,
    content bytea
);
CREATE TABLE public.runs (
    number bigint NOT NULL,
    key text,
    source bigint,
    moment bigint,
    is_run bigint,
    lineage text,
    body bytea
);
CREATE TABLE public.scan_sources (
    id text NOT NULL,
    name text NOT NULL,
    shown_url text NOT NULL,
    sealed_url bytea NOT NULL,
    every_seconds bigint NOT NULL,
    sample_rows bigint NOT NULL,
    removal_percent bigint NOT NULL,
    free_text bigint NOT NULL,
    due_at bigint,
    listed_at bigint
);
CREATE TABLE public.scanned (
    source text NOT NULL,
    key text NOT NULL,
    standing text NOT NULL,
    memory text NOT NULL,
    confirmed_at bigint
);
CREATE TABLE public.scans (
    source text NOT NULL,
    number bigint NOT NULL,
    state text NOT NULL,
    summary text NOT NULL,
    differences text NOT NULL
);
CREATE TABLE public.schemas (
    asset bigint NOT NULL,
    steps bytea
);
CREATE TABLE public.sealed (
    "position" bigint NOT NULL,
    expires_at bigint NOT NULL,
    content bytea NOT NULL
);
CREATE TABLE public.sightings (
    statement bigint NOT NULL,
    moment bigint NOT NULL,
    run bigint NOT NULL,
    event_time bigint
);
CREATE TABLE public.sources (
    number bigint NOT NULL,
    id text,
    leaf text,
    kind text,
    namespace text,
    name text
);
CREATE TABLE public.spans (
    name bigint,
    asset bigint,
    since bigint,
    until bigint,
    held bigint,
    folds bigint,
    known_from bigint,
    known_to bigint
);
CREATE TABLE public.statements (
    number bigint NOT NULL,
    digest text NOT NULL,
    facts bytea NOT NULL
);
CREATE TABLE public.subscriptions (
    id text NOT NULL,
    subscriber text NOT NULL,
    watch text NOT NULL,
    kinds text NOT NULL,
    token_id text,
    asset text,
    destination text,
    after_notice bigint NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.tags (
    name text NOT NULL,
    description text NOT NULL
);
CREATE TABLE public.tallies (
    source bigint NOT NULL,
    calls bigint,
    first_at bigint,
    last_at bigint
);
CREATE TABLE public.task_history (
    task bigint NOT NULL,
    at bigint NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.tasks (
    number bigint NOT NULL,
    id text NOT NULL,
    state text NOT NULL,
    asset text NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.tokens (
    id text NOT NULL,
    digest text NOT NULL,
    name text NOT NULL,
    scopes text NOT NULL,
    created_at bigint NOT NULL,
    user_id text,
    namespaces text,
    expires_at bigint,
    revoked_at bigint
);
CREATE TABLE public.users (
    id text NOT NULL,
    attributes text NOT NULL
);
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.aliases VALUES ('92669f4baf5e', '{"fact":"alias","id":"92669f4baf5e","namespace":"postgres://replica:5432","to_namespace":"postgres://db:5432"}', 'administrator', 1798208110615113, NULL);
INSERT INTO public.asset_ids VALUES (1, 'b0fa28dbb7b31833366accde43a15718 0', '169806cc-e7ef-432d-a3f7-af4cfe791e64');
INSERT INTO public.asset_ids VALUES (2, '89008373248053ffe3639ab129cb1b37 0', '46f0c58d-5ca8-443c-84ae-5c94206284b6');
INSERT INTO public.asset_ids VALUES (3, '138d3bd1295e64271e9cc2efaad33f1d 0', 'f384a526-d806-4fdd-ba04-eff7001ca0d8');
INSERT INTO public.assets VALUES (2, '46f0c58d-5ca8-443c-84ae-5c94206284b6', 'postgres://db:5432', 'users', 'table', 'table', 'live', '[{"id":"e6ef1e09efd742f8a8149c250397e40f","groups":["sales"]}]', NULL, NULL, 2, 2, 1798208110808896, -4611686018427387904, 0, NULL, 0, 1, 4, 0, 0);
INSERT INTO public.assets VALUES (1, '169806cc-e7ef-432d-a3f7-af4cfe791e64', 'postgres://db:5432', 'contacts', 'table', 'table', 'live', NULL, '["sales"]', NULL, 1, 1, 1798208111111971, -4611686018427387904, 0, NULL, 1, 0, 0, -200, 2);
INSERT INTO public.assets VALUES (3, 'f384a526-d806-4fdd-ba04-eff7001ca0d8', 'sqlite:///tmp/tmpl3id6srp/shop.db', 'orders', 'table', 'table', 'live', NULL, NULL, NULL, 3, 3, 1798208111270221, -4611686018427387904, 0, NULL, 0, 0, 0, 0, 0);
INSERT INTO public.audit VALUES (1, 1798208110555503, 'administrator', 'token.create', 'laptop', '{"expires_at":null,"id":"f8a47fbe62e9","namespaces":null,"scopes":["read"],"user":"ada"}', 'a774743558a0f49f5b0f573c2dcd38144cc76f84a38d4ccac700f52b234108c7', NULL, NULL, 'c345339dc0d76c80bed60cebaddc2c1c37e42d5ecdd562d178aed7c2b6f263b7');
INSERT INTO public.audit VALUES (2, 1798208110577610, 'administrator', 'user.set', 'ada', '{"groups":["sales"],"region":"eu","roles":["analyst"]}', '2a47a51149f41ac08c0ece21b7c8f481eea7c9d0fc956310c5599b13e12c346a', NULL, NULL, '56cdb441dadea71a6462121f5faf8018b3e34be16b73495ee54756dadd3cb7ea');
INSERT INTO public.audit VALUES (3, 1798208110613839, 'administrator', 'alias.add', 'postgres://replica:5432', '{"exact":false,"id":"92669f4baf5e","namespace":"postgres://replica:5432","prefix":"","to_namespace":"postgres://db:5432","to_prefix":""}', '103195c198e9b82f1f0fe56c9d49afa2a553a0d2e08dac63e2e8f48ce0418f66', NULL, NULL, 'f118124a6a62e751170c71566f14a8698c61e0b2e43a56a3ddc95612eefa5237');
INSERT INTO public.audit VALUES (4, 1798208110668864, 'administrator', 'tag.define', 'reviewed', '{"description":"Looked at"}', 'e5b82c9d9b4ad7a27fb82ff141974accb13d685379605e89c8f4def9d98d21e4', NULL, NULL, '84a33f18f05a198c2d750e54273c34425db2d5972545180dd09f514f31d09431');
INSERT INTO public.audit VALUES (5, 1798208110701321, 'administrator', 'tag.set', 'users', '{"column":"email","id":"46f0c58d-5ca8-443c-84ae-5c94206284b6","tag":"pii.email"}', 'e0f470addd952884de52abf1bbd29b92f3ec3a364ccc5f7554de1c8921269a61', NULL, NULL, '52bfdeb0bb34b5c2b09e88911d4441c25ee757bb6a44e8dc0dcc8523c76c4bde');
INSERT INTO public.audit VALUES (6, 1798208110803539, 'administrator', 'asset.restrict', 'users', '{"groups":["sales"],"id":"46f0c58d-5ca8-443c-84ae-5c94206284b6","users":[]}', 'edbca410d65d568e7b148f57446ae0522ea8c19053980e0a89a90a6b4b9378b4', NULL, NULL, 'cb6d492d5704ad58851f1dc77a3136dae687333ec8f952ef1f1c54625c0dd43e');
INSERT INTO public.audit VALUES (7, 1798208110854446, 'administrator', 'owner.create', 'sales', '{"members":["ada"]}', '686ff12e57a20e0aa72b622a295fcdd01e690c9a9ceb0ee5fdab8da8a4c3e6a9', NULL, NULL, '0f25a10c73784932cefe81ccb864e8d1856fd4416125ee6b30156972acf8c355');
INSERT INTO public.audit VALUES (8, 1798208110863968, 'administrator', 'domain.create', 'Marketing', '{}', 'b5cf04420bae0456781a44a60937bbd5a76208b7de97337f2fda824228f1e802', NULL, NULL, 'cca3ea9ce63289c1d4f30735216a2f18dc9d5a1ea440f8e346307e1f125b1e54');
INSERT INTO public.audit VALUES (9, 1798208110884548, 'administrator', 'asset.describe', 'contacts', '{"description":"Whom we write to","id":"169806cc-e7ef-432d-a3f7-af4cfe791e64","owners":["sales"]}', '1ccc9e847c0bc583167d97e287278db9b1d6e5a7698b49c3c145f3615dd12bff', NULL, NULL, 'e6a85a44f52e806c7cc1bf2a3e431dbff24e75cbfdbebe5da441a4485e07da5c');
INSERT INTO public.audit VALUES (10, 1798208110949806, 'administrator', 'term.create', 'Contact', '{"name":"Contact"}', '8048708a07ee4919accf2754b36a31f76596005798e37683cd40456573f92c60', NULL, NULL, '686fd1842966a8341245065cc14947f0b0bfa6801c792a03b82b752302bbef84');
INSERT INTO public.audit VALUES (11, 1798208110970159, 'administrator', 'task.create', 'Describe the users', '{"id":null,"task":"91b421a1-9255-4c77-9378-c5c84ba3f111","title":"Describe the users"}', 'e5ca6f3598404b73e63976a94f361fa508a7a8dd4f0f7f81736a98c4ded1a5a7', NULL, NULL, '954c12e89fe5a33a6cc3267a63952ef903d79109b3b7b6f79686ec2a3bffbe11');
INSERT INTO public.audit VALUES (12, 1798208110988241, 'administrator', 'task.comment', 'Describe the users', '{"id":null,"task":"91b421a1-9255-4c77-9378-c5c84ba3f111"}', 'ffb0147dc1142a74696b6307a80f79c0cc82dd8a96a54adbf74c09ddedfe6483', NULL, NULL, '9ecaab1dfb948719c48bcb28a46cc5551728775abce919f5a46bad55addbf2e2');
INSERT INTO public.audit VALUES (13, 1798208111008122, 'administrator', 'destination.set', 'hook', '{"groups":[],"owners":[],"service":"webhook","users":[]}', 'e0d119197657482759fe881a2ed9185028bffe61eb8251552fc69b3da32ededf', NULL, NULL, '03e846778c5ef46759271d3f127266161dc632418a85c5c78e2cf01bf4106c07');
INSERT INTO public.audit VALUES (14, 1798208111051824, 'administrator', 'subscription.add', 'contacts', '{"asset":"169806cc-e7ef-432d-a3f7-af4cfe791e64","destination":"hook","id":"9f2fd8a0e6a5","kinds":[],"watch":"asset"}', '06de6e2d0dbb02478d070730704aa46172cda859f7fd71fcbe2b378750a80ca9', NULL, NULL, 'b249bfa521dd9be7872a0e2d539006fba0106b9eb9e967f1c3f64f47cb2e4b5f');
INSERT INTO public.audit VALUES (15, 1798208111107470, 'administrator', 'asset.deprecate', 'contacts', '{"deprecations":[{"at":1798208111078111,"by":"administrator","note":"Moving"}],"id":"169806cc-e7ef-432d-a3f7-af4cfe791e64"}', '63f371e77c586b2d52a6a1b2ac29de1daa29495ca8f33afdd38c9061048d0336', NULL, NULL, '9c53f6b24631970860f4fb3361dcbe54fbce48f8b1f33cb44aabfc559f5c76fa');
INSERT INTO public.audit VALUES (16, 1798208111245238, 'administrator', 'source.add', 'shop', '{"every_seconds":21600,"free_text":0,"name":"shop","removal_percent":25,"sample_rows":200,"url":"sqlite:////tmp/tmpl3id6srp/shop.db"}', '9ba9c268bd96fea25bfbf7c44e419582eb3ca6532ff1a0239e8dd6c61b3fc22c', NULL, NULL, '6bcf9ef0c7a0edb412c569a327fb5c5e6fd04ace59c583bdb076d551a93ae52e');
INSERT INTO public.audit VALUES (17, 1798208111248014, 'administrator', 'source.scan', 'shop', '{}', '7bd4ad58efbf688fe83f37bdacaacb04f748157fc021731375bf907827ed681e', NULL, NULL, 'ef0ff3bc3a9529dd411352097bdded89ba5328e34ac9fee11234b58bd8ef79e6');
INSERT INTO public.audit VALUES (18, 1798208111411381, 'administrator', 'source.scan', 'shop', '{}', 'bc170f481158f78eec8bd5ae3a4fab7aed90c1a9bf5641d362d6f4c2f385f54c', NULL, NULL, '7e665ada5385467c81fcaf86ced4c7cff7d4481b028821656febbee82f5f3e91');
INSERT INTO public.audit_checkpoints VALUES (1, '{"type":"checkpoint","number":1,"at":"2026-12-25T14:15:11.523593Z","heads":{"changes":{"number":18,"hash":"7e665ada5385467c81fcaf86ced4c7cff7d4481b028821656febbee82f5f3e91"}},"previous":"","faults":[],"public_key":"27246f1c07a7ba8e61d961578478345cabef01302fbd4113d94d5fe0826a5816","signature":"2a9db80e0ae3353cd3ee17f955e9763626fdd7f4842b97eb59681144cac5c445ccb1035f6f48890ce128802eff38f7044696f0a9ac628df9042619f1a7faf800"}');
INSERT INTO public.bodies VALUES (1, '\x7801a5915f4f833014c5bf4b9fc1311873e375c38464fe89e145cd1e4a7bd930b425b4353384efee2d43713e694c0834877bce3dfce808bc813479258024240cc2d80f223f98e741900cd733f1c691f7c68d6cee6f1f76699ea2dcb48a5b062daa47631a9dcc6670a2a2a9e1ca80363377d338d75a4992ce3d328eb3e57a1e2d215cfbcb70b9f6e362b5f0691c019ed82ab8a68cc5518cae9232407bd2f5bd475e55e1222415a01b7c81319a1d81db1ad77b838e52ad28ffe9ac64635dcccba5bb51da1c5a709d7991c48b289c62ac86d6f5fe6a30ec12d435282ba8f914874b41d0aac66973e663e06448bfeffb7eef1165cd9fb733250d6503b87f15f00853b515725749a007243695efc6d2280d786e2e3fea93f0af1839eb770a2d95ba54ada0a652f20c6a24b3cd1ed34d8ea4b42d4629dba67779963f396088cc239c1aaac1e0ef1a08f61fbfe7dac5');
INSERT INTO public.deliveries VALUES (1, 2, 'hook', '["9f2fd8a0e6a5"]', 'pending', 0, 1798208111636882, NULL);
INSERT INTO public.destinations VALUES ('hook', 'webhook', '{"users":[],"groups":[],"owners":[]}', '\xebf8f07b73d99f729477c1f1430c7ae359bc02b8ad43c82de219902763f0432d7c24ca93c8cd70c8be9c1cf619457481ee11380bc6ba5de4fb4a4cb61777852c4b3f07ade73410da839cd4ae23808beffd86cb62b801ae8d188b20c7c0565e01f9d61468f4e91dd10cf60582c9a01df9ff8c11ded606e347d6d13c1bcd42', 1);
INSERT INTO public.directory VALUES ('owner', 'sales', '{"type":"owner","id":"sales","kind":"team","members":["ada"],"editors":{"members":["administrator",1798208110849489]},"edited_at":1798208110849489}');
INSERT INTO public.directory VALUES ('domain', 'Marketing', '{"type":"domain","id":"Marketing","edited_at":1798208110861391}');
INSERT INTO public.directory VALUES ('term', '278b3bfb-e816-4276-a1b5-23d9a890428e', '{"type":"term","id":"278b3bfb-e816-4276-a1b5-23d9a890428e","name":"Contact","editors":{"name":["administrator",1798208110945214]},"edited_at":1798208110945214}');
INSERT INTO public.directory_stamp VALUES ('8f549b9c9a754bd899fa30f926f52223');
INSERT INTO public.evidence VALUES (1, 2, 1, 1, 1740787200000000, 4611686018427387904, 1798208109079435, NULL, 0, 0, 1, '[["email",["email"],"identity",""]]', NULL, NULL);
INSERT INTO public.installation VALUES ('7a8aab3c-f634-4610-be44-c88ed579b9bf', '4ffc44b89b326a6c');
INSERT INTO public.known_statements VALUES (1, 1, NULL);
INSERT INTO public.known_statements VALUES (2, 2, NULL);
INSERT INTO public.known_statements VALUES (3, 2, NULL);
INSERT INTO public.known_statements VALUES (4, 2, NULL);
INSERT INTO public.known_statements VALUES (5, 2, NULL);
INSERT INTO public.known_statements VALUES (6, 2, NULL);
INSERT INTO public.known_statements VALUES (7, 3, NULL);
INSERT INTO public.log VALUES (1, '178555fc724eeab6193878210c21519b', 'openlineage', 'administrator', 1740787200000000, 1798208109079435, 1, 1, '\x5b7b2266616374223a2272756e222c2272756e5f6964223a2266393133366532392d363236392d356238342d613533652d356263383037616363353335222c227374617465223a22636f6d706c65746564227d5d');
INSERT INTO public.log VALUES (2, '9704c876f9714bae97c8681e372d7f5a', 'edit', 'administrator', 1798208110606279, 1798208110615113, 1, 2, '\x5b5d');
INSERT INTO public.log VALUES (3, '044cf2a7c02d465d9ff47d3ffd1c39e3', 'edit', 'administrator', 1798208110695736, 1798208110705351, 1, 3, '\x5b5d');
INSERT INTO public.log VALUES (4, '16c7deb650b4437c9894a8ff4963ea7c', 'edit', 'administrator', 1798208110797842, 1798208110808896, 1, 4, '\x5b5d');
INSERT INTO public.log VALUES (5, '99978ddc68d24066bed111b05f7ed973', 'edit', 'administrator', 1798208110879570, 1798208110892028, 1, 5, '\x5b5d');
INSERT INTO public.log VALUES (6, 'b06c2da4460f411394bbab6b20e3f698', 'edit', 'administrator', 1798208111080128, 1798208111111971, 1, 6, '\x5b5d');
INSERT INTO public.log VALUES (7, '6f305bd04f4945d9a9db39483be1882c', 'scan', 'administrator', 1798208111216211, 1798208111270221, 2, 7, '\x5b5d');
INSERT INTO public.marks VALUES (2, '\x92949192a5656d61696ca97069692e656d61696c91a5656d61696c91a5656d61696c9081a5656d61696c81a97069692e656d61696c00');
INSERT INTO public.marks VALUES (1, '\x92949091a5656d61696c909081a5656d61696c81a97069692e656d61696c01');
INSERT INTO public.mentions VALUES (1, 1, 1, 1, 1);
INSERT INTO public.mentions VALUES (2, 1, 0, 1, 1);
INSERT INTO public.mentions VALUES (2, 2, 0, 3, 2);
INSERT INTO public.mentions VALUES (2, 3, 0, 4, 2);
INSERT INTO public.mentions VALUES (1, 4, 0, 5, 2);
INSERT INTO public.mentions VALUES (1, 5, 0, 6, 2);
INSERT INTO public.mentions VALUES (3, 6, 1, 7, 3);
INSERT INTO public.names VALUES (1, 'b0fa28dbb7b31833366accde43a15718', 'contacts', 'postgres://db:5432', 'contacts', NULL, 1, 0);
INSERT INTO public.names VALUES (2, '89008373248053ffe3639ab129cb1b37', 'users', 'postgres://db:5432', 'users', NULL, 1, 0);
INSERT INTO public.names VALUES (3, '138d3bd1295e64271e9cc2efaad33f1d', 'orders', 'sqlite:///tmp/tmpl3id6srp/shop.db', 'orders', NULL, 1, 0);
INSERT INTO public.notice_cursors VALUES ('watcher', 7);
INSERT INTO public.notice_cursors VALUES ('router', 2);
INSERT INTO public.notices VALUES (1, 'c3973147e089adb0d837a3ce7201c28e', 1798208110989054, 'task.commented', 'administrator commented on the task "Describe the users"', '["administrator"]', NULL);
INSERT INTO public.notices VALUES (2, '88a805c6e419c146bba6adeb9c6c69dd', 1798208111108981, 'asset.deprecated', 'contacts is deprecated. Moving', '["sales"]', '169806cc-e7ef-432d-a3f7-af4cfe791e64');
INSERT INTO public.portraits VALUES (2, '\x7b22636f6c756d6e73223a5b7b226e616d65223a22656d61696c222c2274797065223a2274657874227d5d2c22747261636564223a5b22656d61696c225d2c2270726f74656374696f6e73223a7b2274616773223a5b7b226b6579223a227069692e656d61696c222c22636f6c756d6e223a22656d61696c227d5d2c227265737472696374696f6e73223a5b7b226964223a226536656631653039656664373432663861383134396332353033393765343066222c2267726f757073223a5b2273616c6573225d7d5d7d2c2272756c696e6773223a5b7b22746167223a227069692e656d61696c222c22636f6c756d6e223a22656d61696c227d5d2c226564697465645f6174223a313739383230383131303739373834327d');
INSERT INTO public.portraits VALUES (1, '\x7b226465736372697074696f6e223a2257686f6d20776520777269746520746f222c226f776e657273223a5b2273616c6573225d2c22636f6c756d6e73223a5b7b226e616d65223a22656d61696c222c2274797065223a2274657874227d5d2c22636f6c756d6e735f6172655f7772697474656e223a747275652c22747261636564223a5b22656d61696c225d2c2270726f74656374696f6e73223a7b7d2c226465707265636174696f6e73223a5b7b226279223a2261646d696e6973747261746f72222c226174223a313739383230383131313037383131312c226e6f7465223a224d6f76696e67227d5d2c22656469746f7273223a7b226465707265636174696f6e223a5b2261646d696e6973747261746f72222c313739383230383131313038303132385d2c226465736372697074696f6e223a5b2261646d696e6973747261746f72222c313739383230383131303837393537305d2c226f776e657273223a5b2261646d696e6973747261746f72222c313739383230383131303837393537305d7d2c226564697465645f6174223a313739383230383131313038303132387d');
INSERT INTO public.portraits VALUES (3, '\x7b226b696e64223a227461626c65222c22636f6c756d6e73223a5b7b226e616d65223a226964222c2274797065223a22494e5445474552227d5d2c22636f6c756d6e735f6172655f7772697474656e223a747275652c2270726f74656374696f6e73223a7b7d7d');
INSERT INTO public.profiles VALUES (1, 'c3582cf6b3ee75d12c444218fdfa11d8', '\x7b22636f6c756d6e73223a5b7b226e616d65223a22656d61696c222c2274797065223a2274657874227d5d2c22747261636564223a5b22656d61696c225d7d');
INSERT INTO public.profiles VALUES (2, '3901ebc1fabaaa981533e5c7fc19b597', '\x7b2272756c696e6773223a5b7b22746167223a227069692e656d61696c222c22636f6c756d6e223a22656d61696c227d5d2c2269735f65646974223a747275657d');
INSERT INTO public.profiles VALUES (3, '0099f2618aab6257c51f7216b4689118', '\x7b227265737472696374696f6e73223a5b7b226964223a226536656631653039656664373432663861383134396332353033393765343066222c2267726f757073223a5b2273616c6573225d7d5d2c2269735f65646974223a747275657d');
INSERT INTO public.profiles VALUES (4, '1a87b6651563ef1e4d423d8a8f1bcb3e', '\x7b226465736372697074696f6e223a2257686f6d20776520777269746520746f222c226f776e657273223a5b2273616c6573225d2c2269735f65646974223a747275657d');
INSERT INTO public.profiles VALUES (5, '29fb349dc5075c5465905741bf92b7ce', '\x7b226465707265636174696f6e73223a5b7b226279223a2261646d696e6973747261746f72222c226174223a313739383230383131313037383131312c226e6f7465223a224d6f76696e67227d5d2c2269735f65646974223a747275657d');
INSERT INTO public.profiles VALUES (6, 'cfba14d9bf5ba92bc55fbb2a4acd713e', '\x7b226b696e64223a227461626c65222c22636f6c756d6e73223a5b7b226e616d65223a226964222c2274797065223a22494e5445474552227d5d7d');
INSERT INTO public.progress VALUES (5, 7, 1798208111270221, 'f23b9bdf52294f169b86994e31e67b15', '6f305bd04f4945d9a9db39483be1882c');
INSERT INTO public.rejections VALUES ('8e4f7d3757937f1a5df6a03b00b37094', 'not an OpenLineage event: it has no run, job or dataset', 'administrator', 1798208109203453, 4951808109203453, NULL, NULL, '\x026663a867a3fb41f1fd778da047a3a2e49195c1249f08d6b6ddd074dc8a3a719389f032fa7ab72fece3c3e028d90532298a113bd8fc2a885bccbe03');
INSERT INTO public.runs VALUES (1, '64b1d82788329efa0d3e1794d9ef37d6', 1, 1740787200000000, 1, 'replace 1', '\x9ad92466393133366532392d363236392d356238342d613533652d356263383037616363353335cf00066375f392eb8bcf00062f3c9aaf8000cf00062f3c9aaf8000a9636f6d706c6574656493cf00062f3c9aaf800003b066313032383333663766616664353266c2c3810192cf00062f3c9aaf800093cf00062f3c9aaf800003b06631303238333366376661666435326680');
INSERT INTO public.runs VALUES (2, '0e9a1d16bb9559100ea70cf909b7f57f', 2, 1798208110606279, 0, '', '\x9aa0cf00066375f3aa5a49cf00066375f3aa37c7cf00066375f3aa37c7a7756e6b6e6f776ec0c2c2810292cf00066375f3aa37c793cf00066375f3aa37c700b03362363130326337643931373831353380');
INSERT INTO public.runs VALUES (3, '8750bf26a357bdd9cd2f4196d70bf890', 2, 1798208110695736, 0, '', '\x9aa0cf00066375f3abbac7cf00066375f3ab9538cf00066375f3ab9538a7756e6b6e6f776ec0c2c2810392cf00066375f3ab953893cf00066375f3ab953800b03534346333356630623863326665323280');
INSERT INTO public.runs VALUES (4, '660465e88a246bbcdc0105ef35a6fc1f', 2, 1798208110797842, 0, '', '\x9aa0cf00066375f3ad4f40cf00066375f3ad2412cf00066375f3ad2412a7756e6b6e6f776ec0c2c2810492cf00066375f3ad241293cf00066375f3ad241200b03033346431636337393033653631666580');
INSERT INTO public.runs VALUES (5, 'd47019fc4f87469ff072c3577eaa7716', 2, 1798208110879570, 0, '', '\x9aa0cf00066375f3ae93fccf00066375f3ae6352cf00066375f3ae6352a7756e6b6e6f776ec0c2c2810592cf00066375f3ae635293cf00066375f3ae635200b03632323366383061636263636439323480');
INSERT INTO public.runs VALUES (6, '78b9787cb6e6640943d3deb727dc2f89', 2, 1798208111080128, 0, '', '\x9aa0cf00066375f3b1ef23cf00066375f3b172c0cf00066375f3b172c0a7756e6b6e6f776ec0c2c2810692cf00066375f3b172c093cf00066375f3b172c000b06532303535383030633536663462376680');
INSERT INTO public.runs VALUES (7, 'a4325b1aaa1f773359232082b5d2acc8', 3, 1798208111216211, 0, '', '\x9aa0cf00066375f3b4594dcf00066375f3b38653cf00066375f3b38653a7756e6b6e6f776ec0c2c2810792cf00066375f3b3865393cf00066375f3b3865300b03736373539646463666437306338373680');
INSERT INTO public.scan_sources VALUES ('0cacf5f479e7e75e57f3ce1ec710f93a', 'shop', 'sqlite:////tmp/tmpl3id6srp/shop.db', '\x18ef84264950f7ea3204ffa353b3d171a23fd590e9a742132b4aaea8a5ddd142462839808c80d5af5d25065840319feb668de26e1cd0cc02176db7ec57b2534b3828', 21600, 200, 25, 0, 1798229711495284, 1798208111426076);
INSERT INTO public.scanned VALUES ('0cacf5f479e7e75e57f3ce1ec710f93a', '138d3bd1295e64271e9cc2efaad33f1d', 'listed', '{"said":{"shape":"71b07f919fcc4c7e"},"sampled_at":1798208111426076,"thin":true}', NULL);
INSERT INTO public.scans VALUES ('0cacf5f479e7e75e57f3ce1ec710f93a', 1, 'complete', '{"source":"shop","number":1,"state":"complete","by":"administrator","started_at":"2026-12-25T14:15:11.216211Z","ended_at":"2026-12-25T14:15:11.352670Z","error":null,"namespaces":["sqlite:///tmp/tmpl3id6srp/shop.db"],"datasets":1,"columns":1,"sampled":0,"tagged":{},"doubtful":0,"accuracy":0.0,"changes":{"new":1},"outcomes":{"healed":1},"problem_count":0,"problems":[]}', '[{"namespace":"sqlite:///tmp/tmpl3id6srp/shop.db","name":"orders","change":"new","details":[],"outcome":"healed"}]');
INSERT INTO public.scans VALUES ('0cacf5f479e7e75e57f3ce1ec710f93a', 2, 'complete', '{"source":"shop","number":2,"state":"complete","by":"administrator","started_at":"2026-12-25T14:15:11.426076Z","ended_at":"2026-12-25T14:15:11.487531Z","error":null,"namespaces":["sqlite:///tmp/tmpl3id6srp/shop.db"],"datasets":1,"columns":1,"sampled":0,"tagged":{},"doubtful":0,"accuracy":1.0,"changes":{},"outcomes":{},"problem_count":0,"problems":[]}', '[]');
INSERT INTO public.sealed VALUES (1, 4951808109079435, '\x8c9c10decca10c09bf0e71c84dd1925fbdf7a01eba295abad77700309df49251c4f19674947f4818d347bef0cfcee013348c53e1f97837d6ea7c93fbd0a134e8c438736be5651ded10458833a7ad0e906b60eeb4');
INSERT INTO public.sightings VALUES (1, 1740787200000000, 1, 1740787200000000);
INSERT INTO public.sightings VALUES (2, 1798208110606279, 2, 1798208110606279);
INSERT INTO public.sightings VALUES (3, 1798208110695736, 3, 1798208110695736);
INSERT INTO public.sightings VALUES (4, 1798208110797842, 4, 1798208110797842);
INSERT INTO public.sightings VALUES (5, 1798208110879570, 5, 1798208110879570);
INSERT INTO public.sightings VALUES (6, 1798208111080128, 6, 1798208111080128);
INSERT INTO public.sightings VALUES (7, 1798208111216211, 7, 1798208111216211);
INSERT INTO public.sources VALUES (1, '541ac7c4-5171-54a5-9355-c7c7294f991c', 'load', 'job', 'scheduler', 'load');
INSERT INTO public.sources VALUES (2, 'c87af8bc-74d0-5dc0-b158-77d2d3b02a97', 'administrator', 'person', '', 'administrator');
INSERT INTO public.sources VALUES (3, '8b9ba163-4191-501b-86c0-8c9817122aa0', '0cacf5f479e7e75e57f3ce1ec710f93a', 'scan', '', '0cacf5f479e7e75e57f3ce1ec710f93a');
INSERT INTO public.spans VALUES (1, 1, -4611686018427387904, 4611686018427387904, 1, 0, 1798208109079435, NULL);
INSERT INTO public.spans VALUES (2, 2, -4611686018427387904, 4611686018427387904, 1, 0, 1798208109079435, NULL);
INSERT INTO public.spans VALUES (3, 3, -4611686018427387904, 4611686018427387904, 1, 1, 1798208111270221, NULL);
INSERT INTO public.statements VALUES (1, '89fc39b3b6ab7cbb109c4a2465f00e71', '\x7801a590416e03210c45efe23552a4b4dd7095110b029ea95306101835d188bbd743d276d5a8555780bff1ff7e1bd4d48a43d01bbc51f4a0e19c4ea020da156bb6bb02d5bda26f01cbbd2ea590ac87ae60b68e2be8691b3711bc655b91a5d3d6fdd413e454792958f5e1e04ffae5f9e928aa4b91c75fa3e0bd103346d05c1a2ac825cd14462497425be3cd604f2406b85a0a3280af797f325e18bae95dfd3942ab582a88ff7f0d0345b40b4a288ab90d1e3f6c7db714cfd4f871eb3720e99e11fd8d02dbb2fc126b2ab4d080373d8ea3bea07ec2258f9189afb2121823784dff00fbcab698');
INSERT INTO public.statements VALUES (2, '5509a4b5b5c007456f246ef356df3f19', '\x78015d8dc10ac3300c43ffc5e742a16b0bcdaf8c31dcd419666d12ecec14f2ef4bb61dca6e127a92326878892530199eec373010493478e8c0e3411ab185f0b355e176b0674d822908940e1cdaa460aef9a31ab1336a2d705b5b86795edcb8a29be86f33064d0f21357d2f1477b668a6f132542a85fbf9fc046eeb9729b7f2068afa3cf3');
INSERT INTO public.statements VALUES (3, '2500e220bb397f8ce26ee28115cbe0a6', '\x78012d4ecb0ec33008fb17ced52aed71c9af54d5c41a5aa1e525484e55fe7db4dd096363ec1d34375908dc0e5f4e1e1c1412cd09064818490b1e22fc5743e82327d62a58b3401f60c5a52ab8693f915d78aca854cd827a4c3741c95a372175e3e83feef57cdc4d6d6a49300f5024af1cce0ed202a7ed7a57713bea30df282207732c39b4988cbc886e5ed63779b6902a8d7a9ffb0fe11e46aa');
INSERT INTO public.statements VALUES (4, '1b42e7f7506e5764f53acf8e68815a9c', '\x78012d8ecd8ec3300884df8573a4a669fa13bf4a15556c8c2bd4d6b6809c22bffb92ee9e18c4ccc76ca0659585206cf0e21c214025d192a1838c1fd28afb11fe5757183f9c594dd08a40eb20e1620ae1be7d953b221a2a994750f719ee508bda5348c3e1107fc2793c0d7e5dd53fc1dc419592f8fdede01e135e8c4bfe63f25e892e948ed44f94e2751cd20d6fc7715a86737f9aae34f6c9614f296bdd23a0f826c73607b33e28b2373059a9b5b9fd0205c94e94');
INSERT INTO public.statements VALUES (5, '0a95c71bacad18bf133167d588b772ef', '\x78012d8ecd0ac34008845f25780e14fa73d917e9a19462774d2b6dd6450d3984bc7b4de8c991f1736601934933415ae0c3b54082466a52a1878a2359c3cd84ff1a0acbc895cd155d14d61e06cc6e906ecbaee2a2a0a3910782b6cd748326e62f254b874379a6cbf9740c374bf59dbdf7d05406feee350a59566ece5122c1f52d633753372b3b752ec1c95ca3e2f6d6f04b0681b33da87044b94eb4aef7f507b5fb4952');
INSERT INTO public.statements VALUES (6, 'c34661e23cbdeb3264bdca364772268f', '\x7801654e4b0ac2400cbd4bd6855a3fb4ce1d3c4111899d5406ed64984441cadcddb4ba7393bcf03e7933083ff340e066b887e8c141a22c1ca182881349c28584df6908fd146210cda89ca15430e2a002ae9f57640a8f8a426a169465bb1e128bde3289ab6b7f7587fd6e6becc05157efb98294790c8fb586a79469400d1cbfb1d7f7df5b8bb6dca63d76db4dd734cda65da655665dda9ef815e20d8a0507b9900f26d6fca452cee50325d34fc3');
INSERT INTO public.statements VALUES (7, '07887ea71d47ff4093af9c8b238a6af4', '\x78014d4f4d6bc3300cfd2f3a9ba625cb4c7d2fa5971ec66e2507c5969959627b96c21821ff7df6b6c34042efe9eb491b705a8b25301bbc87e8c0005b8ca020e2429cb195e08f5674b468fde09ff49934e98106ed7b4b27b2fa74f4e71e6157e0d10a83796c3fa80e39146492ba05b945f300fe988390e9ba4e96dc7cee837be6923b7e4bf9e0a6da9c8aa3c2302af82c41842218292b29c825f930ffbf5970aa5c814df3bac45ff1f640150faee6e52b377cbbbf5eae9717d8c7bdda37ee1751cd');
INSERT INTO public.subscriptions VALUES ('9f2fd8a0e6a5', 'administrator', 'asset', '[]', NULL, '169806cc-e7ef-432d-a3f7-af4cfe791e64', 'hook', 1, 1798208111047790);
INSERT INTO public.tags VALUES ('reviewed', 'Looked at');
INSERT INTO public.task_history VALUES (1, 1798208110965857, '{"at":"2026-12-25T14:15:10.965857Z","by":"administrator","changes":{"title":"Describe the users"},"comment":null}');
INSERT INTO public.task_history VALUES (1, 1798208110986278, '{"at":"2026-12-25T14:15:10.986278Z","by":"administrator","changes":{},"comment":"Begun"}');
INSERT INTO public.tasks VALUES (1, '91b421a1-9255-4c77-9378-c5c84ba3f111', 'open', '', '{"id":"91b421a1-9255-4c77-9378-c5c84ba3f111","created_by":"administrator","created_at":1798208110963817,"title":"Describe the users","editors":{"title":["administrator",1798208110965857]},"edited_at":1798208110986278}');
INSERT INTO public.tokens VALUES ('f8a47fbe62e9', 'de61a3d1e9d8a8797a1964212e2c4d764eb11a7dfe7542429ec0c0025cab8b0b', 'laptop', '["read"]', 1798208110535071, 'ada', NULL, NULL, NULL);
INSERT INTO public.users VALUES ('ada', '{"roles":["analyst"],"groups":["sales"],"region":"eu"}');
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.aliases
    ADD CONSTRAINT aliases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.asset_ids
    ADD CONSTRAINT asset_ids_birth_key UNIQUE (birth);
ALTER TABLE ONLY public.asset_ids
    ADD CONSTRAINT asset_ids_id_key UNIQUE (id);
ALTER TABLE ONLY public.asset_ids
    ADD CONSTRAINT asset_ids_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.assets
    ADD CONSTRAINT assets_id_key UNIQUE (id);
ALTER TABLE ONLY public.assets
    ADD CONSTRAINT assets_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.audit_checkpoints
    ADD CONSTRAINT audit_checkpoints_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.bodies
    ADD CONSTRAINT bodies_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_pkey PRIMARY KEY (name, key);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.dependents
    ADD CONSTRAINT dependents_pkey PRIMARY KEY (asset, source);
ALTER TABLE ONLY public.derived
    ADD CONSTRAINT derived_pkey PRIMARY KEY (source, asset, written, since);
ALTER TABLE ONLY public.destinations
    ADD CONSTRAINT destinations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.directory
    ADD CONSTRAINT directory_pkey PRIMARY KEY (kind, key);
ALTER TABLE ONLY public.directory_stamp
    ADD CONSTRAINT directory_stamp_pkey PRIMARY KEY (stamp);
ALTER TABLE ONLY public.evidence
    ADD CONSTRAINT evidence_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.executions
    ADD CONSTRAINT executions_pkey PRIMARY KEY (source, key);
ALTER TABLE ONLY public.fingerprints
    ADD CONSTRAINT fingerprints_pkey PRIMARY KEY (fingerprint, of_job, source);
ALTER TABLE ONLY public.gap_words
    ADD CONSTRAINT gap_words_pkey PRIMARY KEY (hash, source, place);
ALTER TABLE ONLY public.gaps
    ADD CONSTRAINT gaps_pkey PRIMARY KEY (source, place);
ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.known_statements
    ADD CONSTRAINT known_statements_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (name, other, other_is_table, statement);
ALTER TABLE ONLY public.log
    ADD CONSTRAINT log_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.log
    ADD CONSTRAINT log_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (asset);
ALTER TABLE ONLY public.mentions
    ADD CONSTRAINT mentions_pkey PRIMARY KEY (name, profile, written, statement);
ALTER TABLE ONLY public.names
    ADD CONSTRAINT names_key_key UNIQUE (key);
ALTER TABLE ONLY public.names
    ADD CONSTRAINT names_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.notice_cursors
    ADD CONSTRAINT notice_cursors_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.notices
    ADD CONSTRAINT notices_key_key UNIQUE (key);
ALTER TABLE ONLY public.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.portraits
    ADD CONSTRAINT portraits_pkey PRIMARY KEY (asset);
ALTER TABLE ONLY public.profiles
    ADD CONSTRAINT profiles_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.profiles
    ADD CONSTRAINT profiles_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.rejections
    ADD CONSTRAINT rejections_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_key_key UNIQUE (key);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.scan_sources
    ADD CONSTRAINT scan_sources_name_key UNIQUE (name);
ALTER TABLE ONLY public.scan_sources
    ADD CONSTRAINT scan_sources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scanned
    ADD CONSTRAINT scanned_pkey PRIMARY KEY (source, key);
ALTER TABLE ONLY public.scans
    ADD CONSTRAINT scans_pkey PRIMARY KEY (source, number);
ALTER TABLE ONLY public.schemas
    ADD CONSTRAINT schemas_pkey PRIMARY KEY (asset);
ALTER TABLE ONLY public.sealed
    ADD CONSTRAINT sealed_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (statement, moment, run);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_id_key UNIQUE (id);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.statements
    ADD CONSTRAINT statements_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.statements
    ADD CONSTRAINT statements_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tags
    ADD CONSTRAINT tags_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (source);
ALTER TABLE ONLY public.task_history
    ADD CONSTRAINT task_history_pkey PRIMARY KEY (task, at);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_id_key UNIQUE (id);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
CREATE INDEX ix_assets_anchor ON public.assets USING btree (anchor);
CREATE INDEX ix_assets_changed_at ON public.assets USING btree (changed_at);
CREATE INDEX ix_assets_flagged ON public.assets USING btree (number) WHERE (flags > 0);
CREATE INDEX ix_assets_logical ON public.assets USING btree (logical);
CREATE INDEX ix_audit_at ON public.audit USING btree (at);
CREATE INDEX ix_deliveries_due ON public.deliveries USING btree (state, destination, due_at);
CREATE INDEX ix_deliveries_notice ON public.deliveries USING btree (notice);
CREATE INDEX ix_derived_asset ON public.derived USING btree (asset, written);
CREATE INDEX ix_evidence_disputes ON public.evidence USING btree (from_asset) WHERE (confidence = (0)::double precision);
CREATE INDEX ix_evidence_edge ON public.evidence USING btree (to_asset, from_asset);
CREATE INDEX ix_evidence_from_asset ON public.evidence USING btree (from_asset);
CREATE INDEX ix_evidence_retracted ON public.evidence USING btree (known_to) WHERE (known_to IS NOT NULL);
CREATE INDEX ix_evidence_source ON public.evidence USING btree (source, valid_to) WHERE (known_to IS NULL);
CREATE INDEX ix_fingerprints_source ON public.fingerprints USING btree (source);
CREATE INDEX ix_gap_words_source ON public.gap_words USING btree (source);
CREATE INDEX ix_gaps_asset ON public.gaps USING btree (asset);
CREATE INDEX ix_known_statements_source ON public.known_statements USING btree (source);
CREATE INDEX ix_lifecycle_name ON public.lifecycle USING btree (name);
CREATE INDEX ix_lifecycle_previous ON public.lifecycle USING btree (previous);
CREATE INDEX ix_lifecycle_run ON public.lifecycle USING btree (run);
CREATE INDEX ix_links_other ON public.links USING btree (other);
CREATE INDEX ix_mentions_source ON public.mentions USING btree (source);
CREATE INDEX ix_mentions_written ON public.mentions USING btree (name, written, source) WHERE (written = 1);
CREATE INDEX ix_names_alias_of ON public.names USING btree (alias_of);
CREATE INDEX ix_names_leaf ON public.names USING btree (leaf);
CREATE INDEX ix_notices_at ON public.notices USING btree (at);
CREATE INDEX ix_overruled_changed_at ON public.overruled USING btree (changed_at);
CREATE INDEX ix_overruled_from_asset ON public.overruled USING btree (from_asset);
CREATE INDEX ix_overruled_source ON public.overruled USING btree (source);
CREATE INDEX ix_overruled_to_asset ON public.overruled USING btree (to_asset);
CREATE INDEX ix_rejections_received_at ON public.rejections USING btree (received_at);
CREATE INDEX ix_runs_source ON public.runs USING btree (source, moment);
CREATE INDEX ix_scanned_key ON public.scanned USING btree (key);
CREATE INDEX ix_sealed_expires_at ON public.sealed USING btree (expires_at);
CREATE INDEX ix_sightings_time ON public.sightings USING btree (statement, event_time);
CREATE INDEX ix_sources_leaf ON public.sources USING btree (leaf);
CREATE INDEX ix_spans_asset ON public.spans USING btree (asset);
CREATE INDEX ix_spans_name ON public.spans USING btree (name);
CREATE INDEX ix_subscriptions_subscriber ON public.subscriptions USING btree (subscriber);
CREATE INDEX ix_tasks_asset ON public.tasks USING btree (asset);
CREATE INDEX ix_tasks_state ON public.tasks USING btree (state);
