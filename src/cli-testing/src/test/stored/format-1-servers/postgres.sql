CREATE SCHEMA tidemark;
CREATE TABLE public.items_copy (
    id integer NOT NULL,
    v character varying(20)
);
CREATE TABLE public.items_history (
    id integer NOT NULL,
    v character varying(20),
    valid_from timestamp with time zone NOT NULL,
    valid_to timestamp with time zone,
    is_current boolean
);
CREATE TABLE public.items_soft (
    id integer NOT NULL,
    v character varying(20),
    _deleted_at timestamp with time zone
);
CREATE TABLE public.orders_copy (
    id integer NOT NULL,
    v character varying(20),
    ts timestamp without time zone
);
CREATE TABLE public.orders_log (
    id integer,
    v character varying(20),
    ts timestamp without time zone
);
CREATE TABLE public.people_copy (
    id integer NOT NULL,
    v character varying(20)
);
CREATE TABLE public.people_history (
    id integer NOT NULL,
    v character varying(20),
    valid_from timestamp with time zone NOT NULL,
    valid_to timestamp with time zone,
    is_current boolean
);
CREATE TABLE public.people_soft (
    id integer NOT NULL,
    v character varying(20),
    _deleted_at timestamp with time zone
);
CREATE TABLE public.rates_history (
    id integer NOT NULL,
    v character varying(20),
    valid_from timestamp with time zone NOT NULL,
    valid_to timestamp with time zone,
    is_current boolean
);
CREATE TABLE public.rates_soft (
    id integer NOT NULL,
    v character varying(20),
    _deleted_at timestamp with time zone
);
CREATE TABLE public.tidemark_commits (
    project text NOT NULL,
    target text NOT NULL,
    format bigint,
    epoch bigint,
    inserted bigint,
    updated bigint,
    deleted bigint,
    superseded bigint,
    last_commit text,
    "position" text
);
CREATE UNLOGGED TABLE public.tidemark_stage_81d511a71711_93f3666dca92 (
    id integer,
    v character varying(20),
    tidemark_change smallint,
    tidemark_time timestamp with time zone,
    tidemark_kept text,
    tidemark_tag bigint
);
CREATE UNLOGGED TABLE public.tidemark_stage_ac4895aacdc3_d627c6e00ac5 (
    id integer,
    v character varying(20),
    ts timestamp without time zone,
    tidemark_tag bigint
);
CREATE UNLOGGED TABLE public.tidemark_stage_c23c99645e55_ab964b3057a5 (
    id integer,
    v character varying(20),
    tidemark_change smallint,
    tidemark_time timestamp with time zone,
    tidemark_kept text,
    tidemark_tag bigint
);
CREATE TABLE public.visits_log (
    id integer,
    v character varying(20),
    ts timestamp without time zone
);
CREATE TABLE public.wide_log (
    id bigint,
    v text
);
CREATE TABLE tidemark.tidemark_chunks (
    project text NOT NULL,
    key text NOT NULL,
    id text NOT NULL,
    contents text NOT NULL
);
CREATE TABLE tidemark.tidemark_history (
    project text NOT NULL,
    key text NOT NULL,
    version bigint NOT NULL,
    change text NOT NULL
);
CREATE TABLE tidemark.tidemark_notes (
    project text NOT NULL,
    key text NOT NULL,
    name text NOT NULL,
    text text NOT NULL
);
CREATE TABLE tidemark.tidemark_state (
    project text NOT NULL,
    key text NOT NULL,
    record text NOT NULL
);
CREATE TABLE tidemark.tidemark_store (
    format integer NOT NULL,
    project text NOT NULL
);
INSERT INTO public.items_copy VALUES (1, 'b');
INSERT INTO public.items_copy VALUES (4, 'a');
INSERT INTO public.items_history VALUES (3, 'a', '2026-12-27 07:52:04.686002+00', NULL, true);
INSERT INTO public.items_history VALUES (1, 'a', '2026-12-27 07:52:04.686002+00', '2026-12-27 07:52:10.952578+00', false);
INSERT INTO public.items_history VALUES (2, 'a', '2026-12-27 07:52:04.686002+00', '2026-12-27 07:52:10.959589+00', false);
INSERT INTO public.items_history VALUES (1, 'b', '2026-12-27 07:52:10.952578+00', NULL, true);
INSERT INTO public.items_soft VALUES (3, 'a', NULL);
INSERT INTO public.items_soft VALUES (1, 'b', NULL);
INSERT INTO public.items_soft VALUES (2, 'a', '2026-12-27 07:52:10.959589+00');
INSERT INTO public.orders_copy VALUES (2, 'a', '2024-01-02 09:00:00');
INSERT INTO public.orders_copy VALUES (1, 'b', '2024-01-03 09:00:00');
INSERT INTO public.orders_log VALUES (1, 'a', '2024-01-01 09:00:00');
INSERT INTO public.orders_log VALUES (2, 'a', '2024-01-02 09:00:00');
INSERT INTO public.people_copy VALUES (3, 'a');
INSERT INTO public.people_copy VALUES (1, 'b');
INSERT INTO public.people_history VALUES (3, 'a', '2026-12-27 07:52:06.399015+00', NULL, true);
INSERT INTO public.people_history VALUES (1, 'a', '2026-12-27 07:52:06.399015+00', '2026-12-27 07:52:10.952009+00', false);
INSERT INTO public.people_history VALUES (2, 'a', '2026-12-27 07:52:06.399015+00', '2026-12-27 07:52:10.959134+00', false);
INSERT INTO public.people_history VALUES (1, 'b', '2026-12-27 07:52:10.952009+00', NULL, true);
INSERT INTO public.people_soft VALUES (3, 'a', NULL);
INSERT INTO public.people_soft VALUES (1, 'b', NULL);
INSERT INTO public.people_soft VALUES (2, 'a', '2026-12-27 07:52:10.959134+00');
INSERT INTO public.rates_history VALUES (3, 'a', '2026-12-27 07:52:04.106+00', NULL, true);
INSERT INTO public.rates_history VALUES (2, 'a', '2026-12-27 07:52:04.106+00', '2026-12-27 07:52:10.979+00', false);
INSERT INTO public.rates_history VALUES (1, 'a', '2026-12-27 07:52:04.106+00', '2026-12-27 07:52:10.979+00', false);
INSERT INTO public.rates_history VALUES (1, 'b', '2026-12-27 07:52:10.979+00', NULL, true);
INSERT INTO public.rates_soft VALUES (3, 'a', NULL);
INSERT INTO public.rates_soft VALUES (2, 'a', '2026-12-27 07:52:10.979+00');
INSERT INTO public.rates_soft VALUES (1, 'b', NULL);
INSERT INTO public.tidemark_commits VALUES ('stored', 'orders_copy', 1, 2, 0, 1, 0, 0, '20261227T075215381Z-8474a7-1', '{"src.orders":"2024-01-03T09:00:00.000000"}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'orders_log', 1, 1, 2, 0, 0, 0, '20261227T075204106Z-528bbc-5', '{"src.orders":"2024-01-02T09:00:00.000000"}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'visits_log', 1, 1, 2, 0, 0, 0, '20261227T075204106Z-528bbc-11', '{"src.visits":"2024-01-02T09:00:00.000000"}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'wide_log', 1, 1, 1, 0, 0, 0, '20261227T075204106Z-528bbc-12', '{"inbox.wide":"2024-01-01T00:00:00.000000"}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'items_history', 1, 2, 0, 1, 1, 0, '20261227T075210979Z-cffed7-2', '{"src.items":"@{position 2}"}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'items_soft', 1, 2, 0, 1, 1, 0, '20261227T075210979Z-cffed7-3', '{"src.items":"@{position 2}"}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'people_copy', 1, 2, 0, 1, 1, 0, '20261227T075210979Z-cffed7-6', '{"src.people":"@{position 2}"}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'people_history', 1, 2, 0, 1, 1, 0, '20261227T075210979Z-cffed7-7', '{"src.people":"@{position 2}"}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'people_soft', 1, 2, 0, 1, 1, 0, '20261227T075210979Z-cffed7-8', '{"src.people":"@{position 2}"}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'rates_history', 1, 2, 0, 1, 1, 0, '20261227T075210979Z-cffed7-9', '{}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'rates_soft', 1, 2, 0, 1, 1, 0, '20261227T075210979Z-cffed7-10', '{}');
INSERT INTO public.tidemark_commits VALUES ('stored', 'items_copy', 1, 3, 1, 0, 1, 0, '20261227T075214471Z-b78ae7-1', '{"src.items":"@{position 3}"}');
INSERT INTO public.tidemark_stage_81d511a71711_93f3666dca92 VALUES (4, 'a', 0, '2026-12-27 07:52:14.449251+00', NULL, 869187564077056);
INSERT INTO public.tidemark_stage_81d511a71711_93f3666dca92 VALUES (3, NULL, 1, '2026-12-27 07:52:14.449493+00', NULL, 869187564077057);
INSERT INTO public.tidemark_stage_ac4895aacdc3_d627c6e00ac5 VALUES (1, 'b', '2024-01-03 09:00:00', 1997915706884096);
INSERT INTO public.tidemark_stage_c23c99645e55_ab964b3057a5 VALUES (4, 'a', 0, '2026-12-27 07:52:14.449251+00', NULL, 1496918509223936);
INSERT INTO public.tidemark_stage_c23c99645e55_ab964b3057a5 VALUES (3, NULL, 1, '2026-12-27 07:52:14.449493+00', NULL, 1496918509223937);
INSERT INTO public.visits_log VALUES (1, 'a', '2024-01-01 09:00:00');
INSERT INTO public.visits_log VALUES (2, 'a', '2024-01-02 09:00:00');
INSERT INTO public.wide_log VALUES (1, 'a');
INSERT INTO tidemark.tidemark_chunks VALUES ('stored', 'src.orders', '7eb1db408eb0', '1704186000000000 2b5534700aeb6f276e57e9fa');
INSERT INTO tidemark.tidemark_chunks VALUES ('stored', 'src.visits', '7eb1db408eb0', '1704186000000000 2b5534700aeb6f276e57e9fa');
INSERT INTO tidemark.tidemark_chunks VALUES ('stored', 'inbox.wide', '252894fafac0', '2705a76117b449e5a6285773 261719 1704067200000000');
INSERT INTO tidemark.tidemark_chunks VALUES ('stored', 'inbox.wide', '8b615c3afaad', 'csv
{"format":1,"declared":false,"columns":{"id":"bigint","v":"varchar","c0@{padding}":"varchar","c1@{padding}":"varchar","c2@{padding}":"varchar","c3@{padding}":"varchar","c4@{padding}":"varchar","c5@{padding}":"varchar","c6@{padding}":"varchar","c7@{padding}":"varchar","c8@{padding}":"varchar","c9@{padding}":"varchar","c10@{padding}":"varchar","c11@{padding}":"varchar","c12@{padding}":"varchar","c13@{padding}":"varchar","c14@{padding}":"varchar","c15@{padding}":"varchar","c16@{padding}":"varchar","c17@{padding}":"varchar","c18@{padding}":"varchar","c19@{padding}":"varchar","c20@{padding}":"varchar","c21@{padding}":"varchar","c22@{padding}":"varchar","c23@{padding}":"varchar","c24@{padding}":"varchar","c25@{padding}":"varchar","c26@{padding}":"varchar","c27@{padding}":"varchar","c28@{padding}":"varchar","c29@{padding}":"varchar","c30@{padding}":"varchar","c31@{padding}":"varchar","c32@{padding}":"varchar","c33@{padding}":"varchar","c34@{padding}":"varchar","c35@{padding}":"varchar","c36@{padding}":"varchar","c37@{padding}":"varchar","c38@{padding}":"varchar","c39@{padding}":"varchar","c40@{padding}":"varchar","c41@{padding}":"varchar","c42@{padding}":"varchar","c43@{padding}":"varchar","c44@{padding}":"varchar","c45@{padding}":"varchar","c46@{padding}":"varchar","c47@{padding}":"varchar","c48@{padding}":"varchar","c49@{padding}":"varchar","c50@{padding}":"varchar","c51@{padding}":"varchar","c52@{padding}":"varchar","c53@{padding}":"varchar","c54@{padding}":"varchar","c55@{padding}":"varchar","c56@{padding}":"varchar","c57@{padding}":"varchar","c58@{padding}":"varchar","c59@{padding}":"varchar","c60@{padding}":"varchar","c61@{padding}":"varchar","c62@{padding}":"varchar","c63@{padding}":"varchar","c64@{padding}":"varchar","c65@{padding}":"varchar","c66@{padding}":"varchar","c67@{padding}":"varchar","c68@{padding}":"varchar","c69@{padding}":"varchar","c70@{padding}":"varchar","c71@{padding}":"varchar","c72@{padding}":"varchar","c73@{padding}":"varchar","c74@{padding}":"varchar","c75@{padding}":"varchar","c76@{padding}":"varchar","c77@{padding}":"varchar","c78@{padding}":"varchar","c79@{padding}":"varchar","c80@{padding}":"varchar","c81@{padding}":"varchar","c82@{padding}":"varchar","c83@{padding}":"varchar","c84@{padding}":"varchar","c85@{padding}":"varchar","c86@{padding}":"varchar","c87@{padding}":"varchar","c88@{padding}":"varchar","c89@{padding}":"varchar","c90@{padding}":"varchar","c91@{padding}":"varchar","c92@{padding}":"varchar","c93@{padding}":"varchar","c94@{padding}":"varchar","c95@{padding}":"varchar","c96@{padding}":"varchar","c97@{padding}":"varchar","c98@{padding}":"varchar","c99@{padding}":"varchar","c100@{padding}":"varchar","c101@{padding}":"varchar","c102@{padding}":"varchar","c103@{padding}":"varchar","c104@{padding}":"varchar","c105@{padding}":"varchar","c106@{padding}":"varchar","c107@{padding}":"varchar","c108@{padding}":"varchar","c109@{padding}":"varchar","c110@{padding}":"varchar","c111@{padding}":"varchar","c112@{padding}":"varchar","c113@{padding}":"varchar","c114@{padding}":"varchar","c115@{padding}":"varchar","c116@{padding}":"varchar","c117@{padding}":"varchar","c118@{padding}":"varchar","c119@{padding}":"varchar","c120@{padding}":"varchar","c121@{padding}":"varchar","c122@{padding}":"varchar","c123@{padding}":"varchar","c124@{padding}":"varchar","c125@{padding}":"varchar","c126@{padding}":"varchar","c127@{padding}":"varchar","c128@{padding}":"varchar","c129@{padding}":"varchar","c130@{padding}":"varchar","c131@{padding}":"varchar","c132@{padding}":"varchar","c133@{padding}":"varchar","c134@{padding}":"varchar","c135@{padding}":"varchar","c136@{padding}":"varchar","c137@{padding}":"varchar","c138@{padding}":"varchar","c139@{padding}":"varchar","c140@{padding}":"varchar","c141@{padding}":"varchar","c142@{padding}":"varchar","c143@{padding}":"varchar","c144@{padding}":"varchar","c145@{padding}":"varchar","c146@{padding}":"varchar","c147@{padding}":"varchar","c148@{padding}":"varchar","c149@{padding}":"varchar","c150@{padding}":"varchar","c151@{padding}":"varchar","c152@{padding}":"varchar","c153@{padding}":"varchar","c154@{padding}":"varchar","c155@{padding}":"varchar","c156@{padding}":"varchar","c157@{padding}":"varchar","c158@{padding}":"varchar","c159@{padding}":"varchar","c160@{padding}":"varchar","c161@{padding}":"varchar","c162@{padding}":"varchar","c163@{padding}":"varchar","c164@{padding}":"varchar","c165@{padding}":"varchar","c166@{padding}":"varchar","c167@{padding}":"varchar","c168@{padding}":"varchar","c169@{padding}":"varchar","c170@{padding}":"varchar","c171@{padding}":"varchar","c172@{padding}":"varchar","c173@{padding}":"varchar","c174@{padding}":"varchar","c175@{padding}":"varchar","c176@{padding}":"varchar","c177@{padding}":"varchar","c178@{padding}":"varchar","c179@{padding}":"varchar","c180@{padding}":"varchar","c181@{padding}":"varchar","c182@{padding}":"varchar","c183@{padding}":"varchar","c184@{padding}":"varchar","c185@{padding}":"varchar","c186@{padding}":"varchar","c187@{padding}":"varchar","c188@{padding}":"varchar","c189@{padding}":"varchar","c190@{padding}":"varchar","c191@{padding}":"varchar","c192@{padding}":"varchar","c193@{padding}":"varchar","c194@{padding}":"varchar","c195@{padding}":"varchar","c196@{padding}":"varchar","c197@{padding}":"varchar","c198@{padding}":"varchar","c199@{padding}":"varchar","c200@{padding}":"varchar","c201@{padding}":"varchar","c202@{padding}":"varchar","c203@{padding}":"varchar","c204@{padding}":"varchar","c205@{padding}":"varchar","c206@{padding}":"varchar","c207@{padding}":"varchar","c208@{padding}":"varchar","c209@{padding}":"varchar","c210@{padding}":"varchar","c211@{padding}":"varchar","c212@{padding}":"varchar","c213@{padding}":"varchar","c214@{padding}":"varchar","c215@{padding}":"varchar","c216@{padding}":"varchar","c217@{padding}":"varchar","c218@{padding}":"varchar","c219@{padding}":"varchar","c220@{padding}":"varchar","c221@{padding}":"varchar","c222@{padding}":"varchar","c223@{padding}":"varchar","c224@{padding}":"varchar","c225@{padding}":"varchar","c226@{padding}":"varchar","c227@{padding}":"varchar","c228@{padding}":"varchar","c229@{padding}":"varchar","c230@{padding}":"varchar","c231@{padding}":"varchar","c232@{padding}":"varchar","c233@{padding}":"varchar","c234@{padding}":"varchar","c235@{padding}":"varchar","c236@{padding}":"varchar","c237@{padding}":"varchar","c238@{padding}":"varchar","c239@{padding}":"varchar","c240@{padding}":"varchar","c241@{padding}":"varchar","c242@{padding}":"varchar","c243@{padding}":"varchar","c244@{padding}":"varchar","c245@{padding}":"varchar","c246@{padding}":"varchar","c247@{padding}":"varchar","c248@{padding}":"varchar","c249@{padding}":"varchar","c250@{padding}":"varchar","c251@{padding}":"varchar","c252@{padding}":"varchar","c253@{padding}":"varchar","c254@{padding}":"varchar","c255@{padding}":"varchar","c256@{padding}":"varchar","c257@{padding}":"varchar","c258@{padding}":"varchar","c259@{padding}":"varchar"},"evidence":{}}');
INSERT INTO tidemark.tidemark_chunks VALUES ('stored', 'src.items', 'e880f98abc7b', '[{"sink":"dst.items_copy","load":{"commit":"20261227T075214471Z-b78ae7-1","epoch":2,"staged":{"columns":[{"name":"id","type":{"kind":"INTEGER","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"integer"}},{"name":"v","type":{"kind":"TEXT","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"character varying(20)"}},{"name":"tidemark_change","type":{"kind":"SMALLINT","precision":0,"scale":0}},{"name":"tidemark_time","type":{"kind":"TIMESTAMPTZ","precision":0,"scale":0}},{"name":"tidemark_kept","type":{"kind":"TEXT","precision":0,"scale":0}}]},"merge":{"keys":["id"],"orderBy":[],"refusesRepeats":false,"keepsHigher":false},"empties":false,"tracking":{"onDelete":"DELETE","history":false,"sweeps":false,"micros":1798357934449493,"replays":false}},"receipts":[{"split":0,"location":"539777","rows":2,"bytes":0}],"position":"{\"src.items\":\"@{position 3}\"}"},{"sink":"dst.items_history","load":{"commit":"20261227T075214471Z-b78ae7-2","epoch":2,"staged":{"columns":[{"name":"id","type":{"kind":"INTEGER","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"integer"}},{"name":"v","type":{"kind":"TEXT","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"character varying(20)"}},{"name":"tidemark_change","type":{"kind":"SMALLINT","precision":0,"scale":0}},{"name":"tidemark_time","type":{"kind":"TIMESTAMPTZ","precision":0,"scale":0}},{"name":"tidemark_kept","type":{"kind":"TEXT","precision":0,"scale":0}}]},"merge":{"keys":["id"],"orderBy":[],"refusesRepeats":false,"keepsHigher":false},"empties":false,"tracking":{"onDelete":"DELETE","history":true,"sweeps":false,"micros":1798357934449493,"replays":false}},"receipts":[{"split":0,"location":"404747","rows":2,"bytes":0}],"position":"{\"src.items\":\"@{position 3}\"}"},{"sink":"dst.items_soft","load":{"commit":"20261227T075214471Z-b78ae7-3","epoch":2,"staged":{"columns":[{"name":"id","type":{"kind":"INTEGER","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"integer"}},{"name":"v","type":{"kind":"TEXT","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"character varying(20)"}},{"name":"tidemark_change","type":{"kind":"SMALLINT","precision":0,"scale":0}},{"name":"tidemark_time","type":{"kind":"TIMESTAMPTZ","precision":0,"scale":0}},{"name":"tidemark_kept","type":{"kind":"TEXT","precision":0,"scale":0}}]},"merge":{"keys":["id"],"orderBy":[],"refusesRepeats":false,"keepsHigher":false},"empties":false,"tracking":{"onDelete":"SOFT","history":false,"sweeps":false,"micros":1798357934449493,"replays":false}},"receipts":[{"split":0,"location":"697057","rows":2,"bytes":0}],"position":"{\"src.items\":\"@{position 3}\"}"}]');
INSERT INTO tidemark.tidemark_chunks VALUES ('stored', 'src.orders', 'b34b5f5a60a6', '1704272400000000 1390c2ba471c4575db4ea3be');
INSERT INTO tidemark.tidemark_chunks VALUES ('stored', 'src.orders', '8d4efbc330c6', '[{"sink":"dst.orders_copy","load":{"commit":"20261227T075215381Z-8474a7-1","epoch":1,"staged":{"columns":[{"name":"id","type":{"kind":"WIRE","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"integer"}},{"name":"v","type":{"kind":"WIRE","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"character varying(20)"}},{"name":"ts","type":{"kind":"TIMESTAMP","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"timestamp without time zone"}}]},"merge":{"keys":["id"],"orderBy":["ts"],"refusesRepeats":false,"keepsHigher":false},"empties":false},"receipts":[{"split":0,"location":"319411","rows":1,"bytes":0}],"position":"{\"src.orders\":\"2024-01-03T09:00:00.000000\"}"},{"sink":"dst.orders_log","load":{"commit":"20261227T075215381Z-8474a7-2","epoch":1,"staged":{"columns":[{"name":"id","type":{"kind":"WIRE","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"integer"}},{"name":"v","type":{"kind":"WIRE","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"character varying(20)"}},{"name":"ts","type":{"kind":"TIMESTAMP","precision":0,"scale":0},"nativeType":{"dialect":"postgres","sql":"timestamp without time zone"}}]},"empties":false},"receipts":[{"split":0,"location":"930352","rows":1,"bytes":0}],"position":"{\"src.orders\":\"2024-01-03T09:00:00.000000\"}"}]');
INSERT INTO tidemark.tidemark_history VALUES ('stored', 'src.items', 2, '{"at":"2026-12-27T07:52:05Z","action":"run","by":"20261227T075204106Z-528bbc","after":"lsn @{position 1}"}');
INSERT INTO tidemark.tidemark_history VALUES ('stored', 'src.orders', 2, '{"at":"2026-12-27T07:52:05Z","action":"run","by":"20261227T075204106Z-528bbc","after":"timestamp 2024-01-02T09:00:00.000000"}');
INSERT INTO tidemark.tidemark_history VALUES ('stored', 'src.people', 2, '{"at":"2026-12-27T07:52:06Z","action":"run","by":"20261227T075204106Z-528bbc","after":"lsn @{position 1}"}');
INSERT INTO tidemark.tidemark_history VALUES ('stored', 'src.visits', 2, '{"at":"2026-12-27T07:52:08Z","action":"run","by":"20261227T075204106Z-528bbc","after":"timestamp 2024-01-02T09:00:00.000000"}');
INSERT INTO tidemark.tidemark_history VALUES ('stored', 'inbox.wide', 2, '{"at":"2026-12-27T07:52:10Z","action":"run","by":"20261227T075204106Z-528bbc","after":"timestamptz 2024-01-01T00:00:00.000000"}');
INSERT INTO tidemark.tidemark_history VALUES ('stored', 'src.items', 4, '{"at":"2026-12-27T07:52:11Z","action":"run","by":"20261227T075210979Z-cffed7","before":"lsn @{position 1}","after":"lsn @{position 2}"}');
INSERT INTO tidemark.tidemark_history VALUES ('stored', 'src.people', 4, '{"at":"2026-12-27T07:52:13Z","action":"run","by":"20261227T075210979Z-cffed7","before":"lsn @{position 1}","after":"lsn @{position 2}"}');
INSERT INTO tidemark.tidemark_notes VALUES ('stored', '.runs', '2026-12-27', 'kept');
INSERT INTO tidemark.tidemark_notes VALUES ('stored', '.runs.2026-12-27', '20261227T075215381Z-8474a7', '{"format":1,"id":"20261227T075215381Z-8474a7","startedAt":"2026-12-27T07:52:15.381Z","durationMs":35,"entities":[]}');
INSERT INTO tidemark.tidemark_notes VALUES ('stored', '.runs.2026-12-27', '20261227T075204106Z-528bbc', '{"format":1,"id":"20261227T075204106Z-528bbc","startedAt":"2026-12-27T07:52:04.106Z","durationMs":6799,"exitCode":0,"entities":[{"key":"src.items","status":"success","rows":3,"durationMs":1128,"after":"lsn @{position 1}","caughtUp":true,"lagSeconds":1,"sinks":{"dst.items_copy":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.items_history":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.items_soft":{"inserted":3,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"src.orders","status":"success","rows":2,"durationMs":822,"after":"timestamp 2024-01-02T09:00:00.000000","goal":"timestamp 2024-01-02T09:00:00.000000","caughtUp":true,"lagSeconds":94171926,"sinks":{"dst.orders_copy":{"inserted":2,"updated":0,"deleted":0,"superseded":0},"dst.orders_log":{"inserted":2,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"src.people","status":"success","rows":3,"durationMs":806,"after":"lsn @{position 1}","caughtUp":true,"lagSeconds":2,"sinks":{"dst.people_copy":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.people_history":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.people_soft":{"inserted":3,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"src.rates","status":"success","rows":3,"durationMs":680,"caughtUp":true,"sinks":{"dst.rates_history":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.rates_soft":{"inserted":3,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"src.visits","status":"success","rows":2,"durationMs":627,"after":"timestamp 2024-01-02T09:00:00.000000","goal":"timestamp 2024-01-02T09:00:00.000000","caughtUp":true,"lagSeconds":94171928,"sinks":{"dst.visits_log":{"inserted":2,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"inbox.wide","status":"success","rows":1,"durationMs":2559,"after":"timestamptz 2024-01-01T00:00:00.000000","goal":"timestamptz 2024-01-01T00:00:00.000000","caughtUp":true,"lagSeconds":94290730,"sinks":{"dst.wide_log":{"inserted":1,"updated":0,"deleted":0,"superseded":0}},"errors":[]}]}');
INSERT INTO tidemark.tidemark_notes VALUES ('stored', '.slot.src/tidemark_src_ad8b8077', 'made', '@{position 2}');
INSERT INTO tidemark.tidemark_notes VALUES ('stored', '.runs.2026-12-27', '20261227T075210979Z-cffed7', '{"format":1,"id":"20261227T075210979Z-cffed7","startedAt":"2026-12-27T07:52:10.979Z","durationMs":3428,"exitCode":0,"entities":[{"key":"src.items","status":"success","rows":2,"durationMs":1089,"before":"lsn @{position 1}","after":"lsn @{position 2}","caughtUp":true,"lagSeconds":1,"sinks":{"dst.items_copy":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.items_history":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.items_soft":{"inserted":0,"updated":1,"deleted":1,"superseded":0}},"errors":[]},{"key":"src.orders","status":"success","rows":0,"durationMs":224,"before":"timestamp 2024-01-02T09:00:00.000000","after":"timestamp 2024-01-02T09:00:00.000000","goal":"timestamp 2024-01-02T09:00:00.000000","caughtUp":true,"lagSeconds":94171932,"sinks":{},"errors":[]},{"key":"src.people","status":"success","rows":2,"durationMs":851,"before":"lsn @{position 1}","after":"lsn @{position 2}","caughtUp":true,"lagSeconds":2,"sinks":{"dst.people_copy":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.people_history":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.people_soft":{"inserted":0,"updated":1,"deleted":1,"superseded":0}},"errors":[]},{"key":"src.rates","status":"success","rows":2,"durationMs":695,"caughtUp":true,"sinks":{"dst.rates_history":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.rates_soft":{"inserted":0,"updated":1,"deleted":1,"superseded":0}},"errors":[]},{"key":"src.visits","status":"success","rows":0,"durationMs":211,"before":"timestamp 2024-01-02T09:00:00.000000","after":"timestamp 2024-01-02T09:00:00.000000","goal":"timestamp 2024-01-02T09:00:00.000000","caughtUp":true,"lagSeconds":94171934,"sinks":{},"errors":[]},{"key":"inbox.wide","status":"success","rows":0,"durationMs":213,"before":"timestamptz 2024-01-01T00:00:00.000000","after":"timestamptz 2024-01-01T00:00:00.000000","caughtUp":true,"lagSeconds":94290734,"sinks":{},"errors":[]}]}');
INSERT INTO tidemark.tidemark_notes VALUES ('stored', '.runs.2026-12-27', '20261227T075214471Z-b78ae7', '{"format":1,"id":"20261227T075214471Z-b78ae7","startedAt":"2026-12-27T07:52:14.471Z","durationMs":33,"entities":[]}');
INSERT INTO tidemark.tidemark_state VALUES ('stored', 'src.items', '{"format":1,"key":"src.items","version":5,"committed":{"track":{"cursor":"log","type":"LSN","origin":"postgres:stored_source of cluster @{cluster}","mode":"log"},"position":{"watermark":"lsn @{position 2}","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"log":{"micros":1798357930959589,"began":1798357924686002,"memory":"{\"format\":1,\"table\":@{items oid},\"publication\":\"@{items publication}\",\"columns\":[{\"number\":1,\"name\":\"id\",\"type\":\"integer\"},{\"number\":2,\"name\":\"v\",\"type\":\"character varying(20)\"}],\"parts\":[{\"oid\":@{items oid},\"file\":@{items oid}}]}"}},"sinks":{"dst.items_copy":{"commit":"20261227T075210979Z-cffed7-1","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.items_history":{"commit":"20261227T075210979Z-cffed7-2","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.items_soft":{"commit":"20261227T075210979Z-cffed7-3","epoch":2,"columns":{"id":"integer","v":"varchar"}}}},"intent":{"run":"20261227T075214471Z-b78ae7","job":"20261227T075214471Z-b78ae7-1","entities":["src.items"],"deliveries":"e880f98abc7b","base":{"track":{"cursor":"log","type":"LSN","origin":"postgres:stored_source of cluster @{cluster}","mode":"log"},"position":{"watermark":"lsn @{position 2}","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"log":{"micros":1798357930959589,"began":1798357924686002,"memory":"{\"format\":1,\"table\":@{items oid},\"publication\":\"@{items publication}\",\"columns\":[{\"number\":1,\"name\":\"id\",\"type\":\"integer\"},{\"number\":2,\"name\":\"v\",\"type\":\"character varying(20)\"}],\"parts\":[{\"oid\":@{items oid},\"file\":@{items oid}}]}"}},"sinks":{"dst.items_copy":{"commit":"20261227T075210979Z-cffed7-1","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.items_history":{"commit":"20261227T075210979Z-cffed7-2","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.items_soft":{"commit":"20261227T075210979Z-cffed7-3","epoch":2,"columns":{"id":"integer","v":"varchar"}}}},"next":{"track":{"cursor":"log","type":"LSN","origin":"postgres:stored_source of cluster @{cluster}","mode":"log"},"position":{"watermark":"lsn @{position 3}","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"log":{"micros":1798357934449493,"began":1798357924686002,"memory":"{\"format\":1,\"table\":@{items oid},\"publication\":\"@{items publication}\",\"columns\":[{\"number\":1,\"name\":\"id\",\"type\":\"integer\"},{\"number\":2,\"name\":\"v\",\"type\":\"character varying(20)\"}],\"parts\":[{\"oid\":@{items oid},\"file\":@{items oid}}]}"}},"sinks":{"dst.items_copy":{"commit":"20261227T075214471Z-b78ae7-1","epoch":3,"columns":{"id":"integer","v":"varchar"}},"dst.items_history":{"commit":"20261227T075214471Z-b78ae7-2","epoch":3,"columns":{"id":"integer","v":"varchar"}},"dst.items_soft":{"commit":"20261227T075214471Z-b78ae7-3","epoch":3,"columns":{"id":"integer","v":"varchar"}}}}}}');
INSERT INTO tidemark.tidemark_state VALUES ('stored', 'src.orders', '{"format":1,"key":"src.orders","version":3,"committed":{"track":{"cursor":"ts","type":"TIMESTAMP","origin":"postgres:stored_source of cluster @{cluster}"},"position":{"watermark":"timestamp 2024-01-02T09:00:00.000000","floor":{"value":"timestamp 2024-01-02T08:00:00.000000","inclusive":true},"seen":"7eb1db408eb0","fingerprinted":{"id":"wire integer","ts":"timestamp","v":"wire character varying(20)"},"pins":{},"horizon":"timestamp 2024-01-02T09:00:00.000000","nulls":0,"futures":0},"sinks":{"dst.orders_copy":{"commit":"20261227T075204106Z-528bbc-4","epoch":1,"columns":{"id":"wire","ts":"timestamp","v":"wire"}},"dst.orders_log":{"commit":"20261227T075204106Z-528bbc-5","epoch":1,"columns":{"id":"wire","ts":"timestamp","v":"wire"}}}},"intent":{"run":"20261227T075215381Z-8474a7","job":"20261227T075215381Z-8474a7-1","entities":["src.orders"],"deliveries":"8d4efbc330c6","base":{"track":{"cursor":"ts","type":"TIMESTAMP","origin":"postgres:stored_source of cluster @{cluster}"},"position":{"watermark":"timestamp 2024-01-02T09:00:00.000000","floor":{"value":"timestamp 2024-01-02T08:00:00.000000","inclusive":true},"seen":"7eb1db408eb0","fingerprinted":{"id":"wire integer","ts":"timestamp","v":"wire character varying(20)"},"pins":{},"horizon":"timestamp 2024-01-02T09:00:00.000000","nulls":0,"futures":0},"sinks":{"dst.orders_copy":{"commit":"20261227T075204106Z-528bbc-4","epoch":1,"columns":{"id":"wire","ts":"timestamp","v":"wire"}},"dst.orders_log":{"commit":"20261227T075204106Z-528bbc-5","epoch":1,"columns":{"id":"wire","ts":"timestamp","v":"wire"}}}},"next":{"track":{"cursor":"ts","type":"TIMESTAMP","origin":"postgres:stored_source of cluster @{cluster}"},"position":{"watermark":"timestamp 2024-01-03T09:00:00.000000","floor":{"value":"timestamp 2024-01-03T08:00:00.000000","inclusive":true},"seen":"b34b5f5a60a6","fingerprinted":{"id":"wire integer","ts":"timestamp","v":"wire character varying(20)"},"pins":{},"horizon":"timestamp 2024-01-03T09:00:00.000000","nulls":0,"futures":0},"sinks":{"dst.orders_copy":{"commit":"20261227T075215381Z-8474a7-1","epoch":2,"columns":{"id":"wire","ts":"timestamp","v":"wire"}},"dst.orders_log":{"commit":"20261227T075215381Z-8474a7-2","epoch":2,"columns":{"id":"wire","ts":"timestamp","v":"wire"}}}}}}');
INSERT INTO tidemark.tidemark_state VALUES ('stored', 'src.visits', '{"format":1,"key":"src.visits","version":2,"committed":{"track":{"cursor":"ts","type":"TIMESTAMP","origin":"postgres:stored_source of cluster @{cluster}"},"position":{"watermark":"timestamp 2024-01-02T09:00:00.000000","floor":{"value":"timestamp 2024-01-02T08:00:00.000000","inclusive":true},"seen":"7eb1db408eb0","fingerprinted":{"id":"wire integer","ts":"timestamp","v":"wire character varying(20)"},"pins":{},"horizon":"timestamp 2024-01-02T09:00:00.000000","nulls":0,"futures":0},"sinks":{"dst.visits_log":{"commit":"20261227T075204106Z-528bbc-11","epoch":1,"columns":{"id":"wire","ts":"timestamp","v":"wire"}}}}}');
INSERT INTO tidemark.tidemark_state VALUES ('stored', 'inbox.wide', '{"format":1,"key":"inbox.wide","version":2,"committed":{"track":{"cursor":"modified_time","type":"TIMESTAMPTZ","origin":"./in/wide.csv","mode":"files"},"position":{"watermark":"timestamptz 2024-01-01T00:00:00.000000","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"files":{"shards":{"2":"252894fafac0"},"count":1,"memory":"8b615c3afaad"}},"sinks":{"dst.wide_log":{"commit":"20261227T075204106Z-528bbc-12","epoch":1,"columns":{"id":"bigint","v":"varchar"}}}}}');
INSERT INTO tidemark.tidemark_state VALUES ('stored', 'src.people', '{"format":1,"key":"src.people","version":4,"committed":{"track":{"cursor":"log","type":"LSN","origin":"postgres:stored_source of cluster @{cluster}","mode":"log"},"position":{"watermark":"lsn @{position 2}","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"log":{"micros":1798357930959134,"began":1798357926399015,"memory":"{\"format\":1,\"table\":@{people oid},\"publication\":\"@{people publication}\",\"columns\":[{\"number\":1,\"name\":\"id\",\"type\":\"integer\"},{\"number\":2,\"name\":\"v\",\"type\":\"character varying(20)\"}],\"parts\":[{\"oid\":@{people oid},\"file\":@{people oid}}]}"}},"sinks":{"dst.people_copy":{"commit":"20261227T075210979Z-cffed7-6","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.people_history":{"commit":"20261227T075210979Z-cffed7-7","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.people_soft":{"commit":"20261227T075210979Z-cffed7-8","epoch":2,"columns":{"id":"integer","v":"varchar"}}}}}');
INSERT INTO tidemark.tidemark_state VALUES ('stored', 'src.rates', '{"format":1,"key":"src.rates","version":4,"committed":{"sinks":{"dst.rates_history":{"commit":"20261227T075210979Z-cffed7-9","epoch":2,"columns":{"id":"wire","v":"wire"}},"dst.rates_soft":{"commit":"20261227T075210979Z-cffed7-10","epoch":2,"columns":{"id":"wire","v":"wire"}}}}}');
INSERT INTO tidemark.tidemark_store VALUES (1, 'stored');
ALTER TABLE ONLY public.items_copy
    ADD CONSTRAINT items_copy_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.items_history
    ADD CONSTRAINT items_history_pkey PRIMARY KEY (id, valid_from);
ALTER TABLE ONLY public.items_soft
    ADD CONSTRAINT items_soft_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.orders_copy
    ADD CONSTRAINT orders_copy_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.people_copy
    ADD CONSTRAINT people_copy_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.people_history
    ADD CONSTRAINT people_history_pkey PRIMARY KEY (id, valid_from);
ALTER TABLE ONLY public.people_soft
    ADD CONSTRAINT people_soft_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rates_history
    ADD CONSTRAINT rates_history_pkey PRIMARY KEY (id, valid_from);
ALTER TABLE ONLY public.rates_soft
    ADD CONSTRAINT rates_soft_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tidemark_commits
    ADD CONSTRAINT tidemark_commits_pkey PRIMARY KEY (project, target);
ALTER TABLE ONLY tidemark.tidemark_chunks
    ADD CONSTRAINT tidemark_chunks_pkey PRIMARY KEY (project, key, id);
ALTER TABLE ONLY tidemark.tidemark_history
    ADD CONSTRAINT tidemark_history_pkey PRIMARY KEY (project, key, version);
ALTER TABLE ONLY tidemark.tidemark_notes
    ADD CONSTRAINT tidemark_notes_pkey PRIMARY KEY (project, key, name);
ALTER TABLE ONLY tidemark.tidemark_state
    ADD CONSTRAINT tidemark_state_pkey PRIMARY KEY (project, key);
ALTER TABLE ONLY tidemark.tidemark_store
    ADD CONSTRAINT tidemark_store_pkey PRIMARY KEY (format);
