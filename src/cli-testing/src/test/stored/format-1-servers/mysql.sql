SET sql_mode = 'NO_BACKSLASH_ESCAPES';
CREATE TABLE `items_copy` (
  `id` int(11) NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO items_copy VALUES (1, 'b');
INSERT INTO items_copy VALUES (4, 'a');
CREATE TABLE `items_history` (
  `id` int(11) NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  `valid_from` datetime(6) NOT NULL COMMENT 'tidemark: timestamptz',
  `valid_to` datetime(6) DEFAULT NULL COMMENT 'tidemark: timestamptz',
  `is_current` tinyint(1) DEFAULT NULL COMMENT 'tidemark: boolean',
  PRIMARY KEY (`id`,`valid_from`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO items_history VALUES (1, 'a', '2026-12-27 07:51:52.365662', '2026-12-27 07:51:57.000000', 0);
INSERT INTO items_history VALUES (1, 'b', '2026-12-27 07:51:57.000000', NULL, 1);
INSERT INTO items_history VALUES (2, 'a', '2026-12-27 07:51:52.365662', '2026-12-27 07:51:57.000001', 0);
INSERT INTO items_history VALUES (3, 'a', '2026-12-27 07:51:52.365662', NULL, 1);
CREATE TABLE `items_soft` (
  `id` int(11) NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  `_deleted_at` datetime(6) DEFAULT NULL COMMENT 'tidemark: timestamptz',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO items_soft VALUES (1, 'b', NULL);
INSERT INTO items_soft VALUES (2, 'a', '2026-12-27 07:51:57.000001');
INSERT INTO items_soft VALUES (3, 'a', NULL);
CREATE TABLE `orders_copy` (
  `id` int(11) NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  `ts` datetime DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO orders_copy VALUES (1, 'b', '2024-01-03 09:00:00');
INSERT INTO orders_copy VALUES (2, 'a', '2024-01-02 09:00:00');
CREATE TABLE `orders_log` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(20) DEFAULT NULL,
  `ts` datetime DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO orders_log VALUES (1, 'a', '2024-01-01 09:00:00');
INSERT INTO orders_log VALUES (2, 'a', '2024-01-02 09:00:00');
CREATE TABLE `people_copy` (
  `id` int(11) NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO people_copy VALUES (1, 'b');
INSERT INTO people_copy VALUES (3, 'a');
CREATE TABLE `people_history` (
  `id` int(11) NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  `valid_from` datetime(6) NOT NULL COMMENT 'tidemark: timestamptz',
  `valid_to` datetime(6) DEFAULT NULL COMMENT 'tidemark: timestamptz',
  `is_current` tinyint(1) DEFAULT NULL COMMENT 'tidemark: boolean',
  PRIMARY KEY (`id`,`valid_from`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO people_history VALUES (1, 'a', '2026-12-27 07:51:54.312138', '2026-12-27 07:51:57.000000', 0);
INSERT INTO people_history VALUES (1, 'b', '2026-12-27 07:51:57.000000', NULL, 1);
INSERT INTO people_history VALUES (2, 'a', '2026-12-27 07:51:54.312138', '2026-12-27 07:51:57.000001', 0);
INSERT INTO people_history VALUES (3, 'a', '2026-12-27 07:51:54.312138', NULL, 1);
CREATE TABLE `people_soft` (
  `id` int(11) NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  `_deleted_at` datetime(6) DEFAULT NULL COMMENT 'tidemark: timestamptz',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO people_soft VALUES (1, 'b', NULL);
INSERT INTO people_soft VALUES (2, 'a', '2026-12-27 07:51:57.000001');
INSERT INTO people_soft VALUES (3, 'a', NULL);
CREATE TABLE `rates_history` (
  `id` int(11) NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  `valid_from` datetime(6) NOT NULL COMMENT 'tidemark: timestamptz',
  `valid_to` datetime(6) DEFAULT NULL COMMENT 'tidemark: timestamptz',
  `is_current` tinyint(1) DEFAULT NULL COMMENT 'tidemark: boolean',
  PRIMARY KEY (`id`,`valid_from`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO rates_history VALUES (1, 'a', '2026-12-27 07:51:51.905000', '2026-12-27 07:51:57.441000', 0);
INSERT INTO rates_history VALUES (1, 'b', '2026-12-27 07:51:57.441000', NULL, 1);
INSERT INTO rates_history VALUES (2, 'a', '2026-12-27 07:51:51.905000', '2026-12-27 07:51:57.441000', 0);
INSERT INTO rates_history VALUES (3, 'a', '2026-12-27 07:51:51.905000', NULL, 1);
CREATE TABLE `rates_soft` (
  `id` int(11) NOT NULL,
  `v` varchar(20) DEFAULT NULL,
  `_deleted_at` datetime(6) DEFAULT NULL COMMENT 'tidemark: timestamptz',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO rates_soft VALUES (1, 'b', NULL);
INSERT INTO rates_soft VALUES (2, 'a', '2026-12-27 07:51:57.441000');
INSERT INTO rates_soft VALUES (3, 'a', NULL);
CREATE TABLE `tidemark_chunks` (
  `project` varchar(100) NOT NULL,
  `key` varchar(100) NOT NULL,
  `id` varchar(250) NOT NULL,
  `contents` longtext NOT NULL,
  PRIMARY KEY (`project`,`key`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO tidemark_chunks VALUES ('stored', 'inbox.wide', '252894fafac0', '2705a76117b449e5a6285773 261719 1704067200000000');
INSERT INTO tidemark_chunks VALUES ('stored', 'inbox.wide', '8b615c3afaad', 'csv
{"format":1,"declared":false,"columns":{"id":"bigint","v":"varchar","c0@{padding}":"varchar","c1@{padding}":"varchar","c2@{padding}":"varchar","c3@{padding}":"varchar","c4@{padding}":"varchar","c5@{padding}":"varchar","c6@{padding}":"varchar","c7@{padding}":"varchar","c8@{padding}":"varchar","c9@{padding}":"varchar","c10@{padding}":"varchar","c11@{padding}":"varchar","c12@{padding}":"varchar","c13@{padding}":"varchar","c14@{padding}":"varchar","c15@{padding}":"varchar","c16@{padding}":"varchar","c17@{padding}":"varchar","c18@{padding}":"varchar","c19@{padding}":"varchar","c20@{padding}":"varchar","c21@{padding}":"varchar","c22@{padding}":"varchar","c23@{padding}":"varchar","c24@{padding}":"varchar","c25@{padding}":"varchar","c26@{padding}":"varchar","c27@{padding}":"varchar","c28@{padding}":"varchar","c29@{padding}":"varchar","c30@{padding}":"varchar","c31@{padding}":"varchar","c32@{padding}":"varchar","c33@{padding}":"varchar","c34@{padding}":"varchar","c35@{padding}":"varchar","c36@{padding}":"varchar","c37@{padding}":"varchar","c38@{padding}":"varchar","c39@{padding}":"varchar","c40@{padding}":"varchar","c41@{padding}":"varchar","c42@{padding}":"varchar","c43@{padding}":"varchar","c44@{padding}":"varchar","c45@{padding}":"varchar","c46@{padding}":"varchar","c47@{padding}":"varchar","c48@{padding}":"varchar","c49@{padding}":"varchar","c50@{padding}":"varchar","c51@{padding}":"varchar","c52@{padding}":"varchar","c53@{padding}":"varchar","c54@{padding}":"varchar","c55@{padding}":"varchar","c56@{padding}":"varchar","c57@{padding}":"varchar","c58@{padding}":"varchar","c59@{padding}":"varchar","c60@{padding}":"varchar","c61@{padding}":"varchar","c62@{padding}":"varchar","c63@{padding}":"varchar","c64@{padding}":"varchar","c65@{padding}":"varchar","c66@{padding}":"varchar","c67@{padding}":"varchar","c68@{padding}":"varchar","c69@{padding}":"varchar","c70@{padding}":"varchar","c71@{padding}":"varchar","c72@{padding}":"varchar","c73@{padding}":"varchar","c74@{padding}":"varchar","c75@{padding}":"varchar","c76@{padding}":"varchar","c77@{padding}":"varchar","c78@{padding}":"varchar","c79@{padding}":"varchar","c80@{padding}":"varchar","c81@{padding}":"varchar","c82@{padding}":"varchar","c83@{padding}":"varchar","c84@{padding}":"varchar","c85@{padding}":"varchar","c86@{padding}":"varchar","c87@{padding}":"varchar","c88@{padding}":"varchar","c89@{padding}":"varchar","c90@{padding}":"varchar","c91@{padding}":"varchar","c92@{padding}":"varchar","c93@{padding}":"varchar","c94@{padding}":"varchar","c95@{padding}":"varchar","c96@{padding}":"varchar","c97@{padding}":"varchar","c98@{padding}":"varchar","c99@{padding}":"varchar","c100@{padding}":"varchar","c101@{padding}":"varchar","c102@{padding}":"varchar","c103@{padding}":"varchar","c104@{padding}":"varchar","c105@{padding}":"varchar","c106@{padding}":"varchar","c107@{padding}":"varchar","c108@{padding}":"varchar","c109@{padding}":"varchar","c110@{padding}":"varchar","c111@{padding}":"varchar","c112@{padding}":"varchar","c113@{padding}":"varchar","c114@{padding}":"varchar","c115@{padding}":"varchar","c116@{padding}":"varchar","c117@{padding}":"varchar","c118@{padding}":"varchar","c119@{padding}":"varchar","c120@{padding}":"varchar","c121@{padding}":"varchar","c122@{padding}":"varchar","c123@{padding}":"varchar","c124@{padding}":"varchar","c125@{padding}":"varchar","c126@{padding}":"varchar","c127@{padding}":"varchar","c128@{padding}":"varchar","c129@{padding}":"varchar","c130@{padding}":"varchar","c131@{padding}":"varchar","c132@{padding}":"varchar","c133@{padding}":"varchar","c134@{padding}":"varchar","c135@{padding}":"varchar","c136@{padding}":"varchar","c137@{padding}":"varchar","c138@{padding}":"varchar","c139@{padding}":"varchar","c140@{padding}":"varchar","c141@{padding}":"varchar","c142@{padding}":"varchar","c143@{padding}":"varchar","c144@{padding}":"varchar","c145@{padding}":"varchar","c146@{padding}":"varchar","c147@{padding}":"varchar","c148@{padding}":"varchar","c149@{padding}":"varchar","c150@{padding}":"varchar","c151@{padding}":"varchar","c152@{padding}":"varchar","c153@{padding}":"varchar","c154@{padding}":"varchar","c155@{padding}":"varchar","c156@{padding}":"varchar","c157@{padding}":"varchar","c158@{padding}":"varchar","c159@{padding}":"varchar","c160@{padding}":"varchar","c161@{padding}":"varchar","c162@{padding}":"varchar","c163@{padding}":"varchar","c164@{padding}":"varchar","c165@{padding}":"varchar","c166@{padding}":"varchar","c167@{padding}":"varchar","c168@{padding}":"varchar","c169@{padding}":"varchar","c170@{padding}":"varchar","c171@{padding}":"varchar","c172@{padding}":"varchar","c173@{padding}":"varchar","c174@{padding}":"varchar","c175@{padding}":"varchar","c176@{padding}":"varchar","c177@{padding}":"varchar","c178@{padding}":"varchar","c179@{padding}":"varchar","c180@{padding}":"varchar","c181@{padding}":"varchar","c182@{padding}":"varchar","c183@{padding}":"varchar","c184@{padding}":"varchar","c185@{padding}":"varchar","c186@{padding}":"varchar","c187@{padding}":"varchar","c188@{padding}":"varchar","c189@{padding}":"varchar","c190@{padding}":"varchar","c191@{padding}":"varchar","c192@{padding}":"varchar","c193@{padding}":"varchar","c194@{padding}":"varchar","c195@{padding}":"varchar","c196@{padding}":"varchar","c197@{padding}":"varchar","c198@{padding}":"varchar","c199@{padding}":"varchar","c200@{padding}":"varchar","c201@{padding}":"varchar","c202@{padding}":"varchar","c203@{padding}":"varchar","c204@{padding}":"varchar","c205@{padding}":"varchar","c206@{padding}":"varchar","c207@{padding}":"varchar","c208@{padding}":"varchar","c209@{padding}":"varchar","c210@{padding}":"varchar","c211@{padding}":"varchar","c212@{padding}":"varchar","c213@{padding}":"varchar","c214@{padding}":"varchar","c215@{padding}":"varchar","c216@{padding}":"varchar","c217@{padding}":"varchar","c218@{padding}":"varchar","c219@{padding}":"varchar","c220@{padding}":"varchar","c221@{padding}":"varchar","c222@{padding}":"varchar","c223@{padding}":"varchar","c224@{padding}":"varchar","c225@{padding}":"varchar","c226@{padding}":"varchar","c227@{padding}":"varchar","c228@{padding}":"varchar","c229@{padding}":"varchar","c230@{padding}":"varchar","c231@{padding}":"varchar","c232@{padding}":"varchar","c233@{padding}":"varchar","c234@{padding}":"varchar","c235@{padding}":"varchar","c236@{padding}":"varchar","c237@{padding}":"varchar","c238@{padding}":"varchar","c239@{padding}":"varchar","c240@{padding}":"varchar","c241@{padding}":"varchar","c242@{padding}":"varchar","c243@{padding}":"varchar","c244@{padding}":"varchar","c245xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx');
INSERT INTO tidemark_chunks VALUES ('stored', 'inbox.wide', '8b615c3afaad.00001', 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx":"varchar","c246@{padding}":"varchar","c247@{padding}":"varchar","c248@{padding}":"varchar","c249@{padding}":"varchar","c250@{padding}":"varchar","c251@{padding}":"varchar","c252@{padding}":"varchar","c253@{padding}":"varchar","c254@{padding}":"varchar","c255@{padding}":"varchar","c256@{padding}":"varchar","c257@{padding}":"varchar","c258@{padding}":"varchar","c259@{padding}":"varchar"},"evidence":{}}');
INSERT INTO tidemark_chunks VALUES ('stored', 'src.items', 'a2ad0a7e777b', '[{"sink":"dst.items_copy","load":{"commit":"20261227T075200874Z-a5c8e8-1","epoch":2,"staged":{"columns":[{"name":"id","type":{"kind":"INTEGER","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"int"}},{"name":"v","type":{"kind":"TEXT","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"varchar(20) COLLATE utf8mb4_general_ci"}},{"name":"tidemark_change","type":{"kind":"SMALLINT","precision":0,"scale":0}},{"name":"tidemark_time","type":{"kind":"TIMESTAMPTZ","precision":0,"scale":0}},{"name":"tidemark_kept","type":{"kind":"TEXT","precision":0,"scale":0}}]},"merge":{"keys":["id"],"orderBy":[],"refusesRepeats":false,"keepsHigher":false},"empties":false,"tracking":{"onDelete":"DELETE","history":false,"sweeps":false,"micros":1798357920000001,"replays":false}},"receipts":[{"split":0,"location":"891074","rows":2,"bytes":0}],"position":"{\"src.items\":\"@{position 3}\"}"},{"sink":"dst.items_history","load":{"commit":"20261227T075200874Z-a5c8e8-2","epoch":2,"staged":{"columns":[{"name":"id","type":{"kind":"INTEGER","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"int"}},{"name":"v","type":{"kind":"TEXT","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"varchar(20) COLLATE utf8mb4_general_ci"}},{"name":"tidemark_change","type":{"kind":"SMALLINT","precision":0,"scale":0}},{"name":"tidemark_time","type":{"kind":"TIMESTAMPTZ","precision":0,"scale":0}},{"name":"tidemark_kept","type":{"kind":"TEXT","precision":0,"scale":0}}]},"merge":{"keys":["id"],"orderBy":[],"refusesRepeats":false,"keepsHigher":false},"empties":false,"tracking":{"onDelete":"DELETE","history":true,"sweeps":false,"micros":1798357920000001,"replays":false}},"receipts":[{"split":0,"location":"958476","rows":2,"bytes":0}],"position":"{\"src.items\":\"@{position 3}\"}"},{"sink":"dst.items_soft","load":{"commit":"20261227T075200874Z-a5c8e8-3","epoch":2,"staged":{"columns":[{"name":"id","type":{"kind":"INTEGER","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"int"}},{"name":"v","type":{"kind":"TEXT","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"varchar(20) COLLATE utf8mb4_general_ci"}},{"name":"tidemark_change","type":{"kind":"SMALLINT","precision":0,"scale":0}},{"name":"tidemark_time","type":{"kind":"TIMESTAMPTZ","precision":0,"scale":0}},{"name":"tidemark_kept","type":{"kind":"TEXT","precision":0,"scale":0}}]},"merge":{"keys":["id"],"orderBy":[],"refusesRepeats":false,"keepsHigher":false},"empties":false,"tracking":{"onDelete":"SOFT","history":false,"sweeps":false,"micros":1798357920000001,"replays":false}},"receipts":[{"split":0,"location":"46389","rows":2,"bytes":0}],"position":"{\"src.items\":\"@{position 3}\"}"}]');
INSERT INTO tidemark_chunks VALUES ('stored', 'src.orders', '39e1716291b2', '1704186000000000 b5c4d4ea4dd5898ab0cb252e');
INSERT INTO tidemark_chunks VALUES ('stored', 'src.orders', '591d0aa45368', '[{"sink":"dst.orders_copy","load":{"commit":"20261227T075201718Z-9f513a-1","epoch":1,"staged":{"columns":[{"name":"id","type":{"kind":"INTEGER","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"int"}},{"name":"v","type":{"kind":"TEXT","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"varchar(20) COLLATE utf8mb4_general_ci"}},{"name":"ts","type":{"kind":"TIMESTAMP","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"datetime"}}]},"merge":{"keys":["id"],"orderBy":["ts"],"refusesRepeats":false,"keepsHigher":false},"empties":false},"receipts":[{"split":0,"location":"484258","rows":1,"bytes":0}],"position":"{\"src.orders\":\"2024-01-03T09:00:00.000000\"}"},{"sink":"dst.orders_log","load":{"commit":"20261227T075201718Z-9f513a-2","epoch":1,"staged":{"columns":[{"name":"id","type":{"kind":"INTEGER","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"int"}},{"name":"v","type":{"kind":"TEXT","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"varchar(20) COLLATE utf8mb4_general_ci"}},{"name":"ts","type":{"kind":"TIMESTAMP","precision":0,"scale":0},"nativeType":{"dialect":"mysql","sql":"datetime"}}]},"empties":false},"receipts":[{"split":0,"location":"1017627","rows":1,"bytes":0}],"position":"{\"src.orders\":\"2024-01-03T09:00:00.000000\"}"}]');
INSERT INTO tidemark_chunks VALUES ('stored', 'src.orders', '9c4d9f0b10a7', '1704272400000000 ed00a8c75851f106f570cb7e');
INSERT INTO tidemark_chunks VALUES ('stored', 'src.visits', '39e1716291b2', '1704186000000000 b5c4d4ea4dd5898ab0cb252e');
CREATE TABLE `tidemark_commits` (
  `project` varchar(384) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `target` varchar(384) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `format` bigint(20) DEFAULT NULL,
  `epoch` bigint(20) DEFAULT NULL,
  `inserted` bigint(20) DEFAULT NULL,
  `updated` bigint(20) DEFAULT NULL,
  `deleted` bigint(20) DEFAULT NULL,
  `superseded` bigint(20) DEFAULT NULL,
  `last_commit` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  `position` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  PRIMARY KEY (`project`,`target`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO tidemark_commits VALUES ('stored', 'items_copy', 1, 3, 1, 0, 1, 0, '20261227T075200874Z-a5c8e8-1', '{"src.items":"@{position 3}"}');
INSERT INTO tidemark_commits VALUES ('stored', 'items_history', 1, 2, 0, 1, 1, 0, '20261227T075157441Z-9bfb26-2', '{"src.items":"@{position 2}"}');
INSERT INTO tidemark_commits VALUES ('stored', 'items_soft', 1, 2, 0, 1, 1, 0, '20261227T075157441Z-9bfb26-3', '{"src.items":"@{position 2}"}');
INSERT INTO tidemark_commits VALUES ('stored', 'orders_copy', 1, 2, 0, 1, 0, 0, '20261227T075201718Z-9f513a-1', '{"src.orders":"2024-01-03T09:00:00.000000"}');
INSERT INTO tidemark_commits VALUES ('stored', 'orders_log', 1, 1, 2, 0, 0, 0, '20261227T075151905Z-2d88a4-5', '{"src.orders":"2024-01-02T09:00:00.000000"}');
INSERT INTO tidemark_commits VALUES ('stored', 'people_copy', 1, 2, 0, 1, 1, 0, '20261227T075157441Z-9bfb26-6', '{"src.people":"@{position 2}"}');
INSERT INTO tidemark_commits VALUES ('stored', 'people_history', 1, 2, 0, 1, 1, 0, '20261227T075157441Z-9bfb26-7', '{"src.people":"@{position 2}"}');
INSERT INTO tidemark_commits VALUES ('stored', 'people_soft', 1, 2, 0, 1, 1, 0, '20261227T075157441Z-9bfb26-8', '{"src.people":"@{position 2}"}');
INSERT INTO tidemark_commits VALUES ('stored', 'rates_history', 1, 2, 0, 1, 1, 0, '20261227T075157441Z-9bfb26-9', '{}');
INSERT INTO tidemark_commits VALUES ('stored', 'rates_soft', 1, 2, 0, 1, 1, 0, '20261227T075157441Z-9bfb26-10', '{}');
INSERT INTO tidemark_commits VALUES ('stored', 'visits_log', 1, 1, 2, 0, 0, 0, '20261227T075151905Z-2d88a4-11', '{"src.visits":"2024-01-02T09:00:00.000000"}');
INSERT INTO tidemark_commits VALUES ('stored', 'wide_log', 1, 1, 1, 0, 0, 0, '20261227T075151905Z-2d88a4-12', '{"inbox.wide":"2024-01-01T00:00:00.000000"}');
CREATE TABLE `tidemark_history` (
  `project` varchar(100) NOT NULL,
  `key` varchar(100) NOT NULL,
  `version` bigint(20) NOT NULL,
  `change` longtext NOT NULL,
  PRIMARY KEY (`project`,`key`,`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO tidemark_history VALUES ('stored', 'inbox.wide', 2, '{"at":"2026-12-27T07:51:57Z","action":"run","by":"20261227T075151905Z-2d88a4","after":"timestamptz 2024-01-01T00:00:00.000000"}');
INSERT INTO tidemark_history VALUES ('stored', 'src.items', 2, '{"at":"2026-12-27T07:51:53Z","action":"run","by":"20261227T075151905Z-2d88a4","after":"binlog @{position 1}"}');
INSERT INTO tidemark_history VALUES ('stored', 'src.items', 4, '{"at":"2026-12-27T07:51:58Z","action":"run","by":"20261227T075157441Z-9bfb26","before":"binlog @{position 1}","after":"binlog @{position 2}"}');
INSERT INTO tidemark_history VALUES ('stored', 'src.orders', 2, '{"at":"2026-12-27T07:51:53Z","action":"run","by":"20261227T075151905Z-2d88a4","after":"timestamp 2024-01-02T09:00:00.000000"}');
INSERT INTO tidemark_history VALUES ('stored', 'src.people', 2, '{"at":"2026-12-27T07:51:54Z","action":"run","by":"20261227T075151905Z-2d88a4","after":"binlog @{position 1}"}');
INSERT INTO tidemark_history VALUES ('stored', 'src.people', 4, '{"at":"2026-12-27T07:51:59Z","action":"run","by":"20261227T075157441Z-9bfb26","before":"binlog @{position 1}","after":"binlog @{position 2}"}');
INSERT INTO tidemark_history VALUES ('stored', 'src.visits', 2, '{"at":"2026-12-27T07:51:55Z","action":"run","by":"20261227T075151905Z-2d88a4","after":"timestamp 2024-01-02T09:00:00.000000"}');
CREATE TABLE `tidemark_notes` (
  `project` varchar(100) NOT NULL,
  `key` varchar(100) NOT NULL,
  `name` varchar(250) NOT NULL,
  `text` longtext NOT NULL,
  PRIMARY KEY (`project`,`key`,`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO tidemark_notes VALUES ('stored', '.runs', '2026-12-27', 'kept');
INSERT INTO tidemark_notes VALUES ('stored', '.runs.2026-12-27', '20261227T075151905Z-2d88a4', '{"format":1,"id":"20261227T075151905Z-2d88a4","startedAt":"2026-12-27T07:51:51.905Z","durationMs":5506,"exitCode":0,"entities":[{"key":"src.items","status":"success","rows":3,"durationMs":1201,"after":"binlog @{position 1}","caughtUp":true,"lagSeconds":1,"sinks":{"dst.items_copy":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.items_history":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.items_soft":{"inserted":3,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"src.orders","status":"success","rows":2,"durationMs":834,"after":"timestamp 2024-01-02T09:00:00.000000","goal":"timestamp 2024-01-02T09:00:00.000000","caughtUp":true,"lagSeconds":94171914,"sinks":{"dst.orders_copy":{"inserted":2,"updated":0,"deleted":0,"superseded":0},"dst.orders_log":{"inserted":2,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"src.people","status":"success","rows":3,"durationMs":930,"after":"binlog @{position 1}","caughtUp":true,"lagSeconds":3,"sinks":{"dst.people_copy":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.people_history":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.people_soft":{"inserted":3,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"src.rates","status":"success","rows":3,"durationMs":489,"caughtUp":true,"sinks":{"dst.rates_history":{"inserted":3,"updated":0,"deleted":0,"superseded":0},"dst.rates_soft":{"inserted":3,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"src.visits","status":"success","rows":2,"durationMs":424,"after":"timestamp 2024-01-02T09:00:00.000000","goal":"timestamp 2024-01-02T09:00:00.000000","caughtUp":true,"lagSeconds":94171915,"sinks":{"dst.visits_log":{"inserted":2,"updated":0,"deleted":0,"superseded":0}},"errors":[]},{"key":"inbox.wide","status":"success","rows":1,"durationMs":1513,"after":"timestamptz 2024-01-01T00:00:00.000000","goal":"timestamptz 2024-01-01T00:00:00.000000","caughtUp":true,"lagSeconds":94290717,"sinks":{"dst.wide_log":{"inserted":1,"updated":0,"deleted":0,"superseded":0}},"errors":[]}]}');
INSERT INTO tidemark_notes VALUES ('stored', '.runs.2026-12-27', '20261227T075157441Z-9bfb26', '{"format":1,"id":"20261227T075157441Z-9bfb26","startedAt":"2026-12-27T07:51:57.441Z","durationMs":3406,"exitCode":0,"entities":[{"key":"src.items","status":"success","rows":2,"durationMs":1015,"before":"binlog @{position 1}","after":"binlog @{position 2}","caughtUp":true,"lagSeconds":1,"sinks":{"dst.items_copy":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.items_history":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.items_soft":{"inserted":0,"updated":1,"deleted":1,"superseded":0}},"errors":[]},{"key":"src.orders","status":"success","rows":0,"durationMs":151,"before":"timestamp 2024-01-02T09:00:00.000000","after":"timestamp 2024-01-02T09:00:00.000000","goal":"timestamp 2024-01-02T09:00:00.000000","caughtUp":true,"lagSeconds":94171918,"sinks":{},"errors":[]},{"key":"src.people","status":"success","rows":2,"durationMs":912,"before":"binlog @{position 1}","after":"binlog @{position 2}","caughtUp":true,"lagSeconds":2,"sinks":{"dst.people_copy":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.people_history":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.people_soft":{"inserted":0,"updated":1,"deleted":1,"superseded":0}},"errors":[]},{"key":"src.rates","status":"success","rows":2,"durationMs":1040,"caughtUp":true,"sinks":{"dst.rates_history":{"inserted":0,"updated":1,"deleted":1,"superseded":0},"dst.rates_soft":{"inserted":0,"updated":1,"deleted":1,"superseded":0}},"errors":[]},{"key":"src.visits","status":"success","rows":0,"durationMs":123,"before":"timestamp 2024-01-02T09:00:00.000000","after":"timestamp 2024-01-02T09:00:00.000000","goal":"timestamp 2024-01-02T09:00:00.000000","caughtUp":true,"lagSeconds":94171920,"sinks":{},"errors":[]},{"key":"inbox.wide","status":"success","rows":0,"durationMs":119,"before":"timestamptz 2024-01-01T00:00:00.000000","after":"timestamptz 2024-01-01T00:00:00.000000","caughtUp":true,"lagSeconds":94290720,"sinks":{},"errors":[]}]}');
INSERT INTO tidemark_notes VALUES ('stored', '.runs.2026-12-27', '20261227T075200874Z-a5c8e8', '{"format":1,"id":"20261227T075200874Z-a5c8e8","startedAt":"2026-12-27T07:52:00.874Z","durationMs":36,"entities":[]}');
INSERT INTO tidemark_notes VALUES ('stored', '.runs.2026-12-27', '20261227T075201718Z-9f513a', '{"format":1,"id":"20261227T075201718Z-9f513a","startedAt":"2026-12-27T07:52:01.718Z","durationMs":36,"entities":[]}');
CREATE TABLE `tidemark_stage_81d511a71711_2477b7b92cd0` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(20) DEFAULT NULL,
  `tidemark_change` smallint(6) DEFAULT NULL,
  `tidemark_time` datetime(6) DEFAULT NULL COMMENT 'tidemark: timestamptz',
  `tidemark_kept` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  `tidemark_tag` bigint(20) NOT NULL,
  PRIMARY KEY (`tidemark_tag`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO tidemark_stage_81d511a71711_2477b7b92cd0 VALUES (4, 'a', 0, '2026-12-27 07:52:00.000000', NULL, 2058311537000448);
INSERT INTO tidemark_stage_81d511a71711_2477b7b92cd0 VALUES (3, NULL, 1, '2026-12-27 07:52:00.000001', NULL, 2058311537000449);
CREATE TABLE `tidemark_stage_ac4895aacdc3_72e6d474085a` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(20) DEFAULT NULL,
  `ts` datetime DEFAULT NULL,
  `tidemark_tag` bigint(20) NOT NULL,
  PRIMARY KEY (`tidemark_tag`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO tidemark_stage_ac4895aacdc3_72e6d474085a VALUES (1, 'b', '2024-01-03 09:00:00', 2185337342263296);
CREATE TABLE `tidemark_stage_c23c99645e55_63b47791ab9e` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(20) DEFAULT NULL,
  `tidemark_change` smallint(6) DEFAULT NULL,
  `tidemark_time` datetime(6) DEFAULT NULL COMMENT 'tidemark: timestamptz',
  `tidemark_kept` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  `tidemark_tag` bigint(20) NOT NULL,
  PRIMARY KEY (`tidemark_tag`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO tidemark_stage_c23c99645e55_63b47791ab9e VALUES (4, 'a', 0, '2026-12-27 07:52:00.000000', NULL, 99619618947072);
INSERT INTO tidemark_stage_c23c99645e55_63b47791ab9e VALUES (3, NULL, 1, '2026-12-27 07:52:00.000001', NULL, 99619618947073);
CREATE TABLE `tidemark_state` (
  `project` varchar(100) NOT NULL,
  `key` varchar(100) NOT NULL,
  `record` longtext NOT NULL,
  PRIMARY KEY (`project`,`key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO tidemark_state VALUES ('stored', 'inbox.wide', '{"format":1,"key":"inbox.wide","version":2,"committed":{"track":{"cursor":"modified_time","type":"TIMESTAMPTZ","origin":"./in/wide.csv","mode":"files"},"position":{"watermark":"timestamptz 2024-01-01T00:00:00.000000","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"files":{"shards":{"2":"252894fafac0"},"count":1,"memory":"8b615c3afaad"}},"sinks":{"dst.wide_log":{"commit":"20261227T075151905Z-2d88a4-12","epoch":1,"columns":{"id":"bigint","v":"varchar"}}}}}');
INSERT INTO tidemark_state VALUES ('stored', 'src.items', '{"format":1,"key":"src.items","version":5,"committed":{"track":{"cursor":"log","type":"BINLOG","origin":"mysql:db1 at 127.0.0.1:@{port}","mode":"log"},"position":{"watermark":"binlog @{position 2}","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"log":{"micros":1798357917000001,"began":1798357912365662,"memory":"{\"format\":1,\"file\":{\"number\":1,\"created\":@{binlog created},\"server\":1},\"columns\":[{\"name\":\"id\",\"type\":\"int\"},{\"name\":\"v\",\"type\":\"varchar(20) COLLATE utf8mb4_general_ci\"}]}"}},"sinks":{"dst.items_copy":{"commit":"20261227T075157441Z-9bfb26-1","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.items_history":{"commit":"20261227T075157441Z-9bfb26-2","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.items_soft":{"commit":"20261227T075157441Z-9bfb26-3","epoch":2,"columns":{"id":"integer","v":"varchar"}}}},"intent":{"run":"20261227T075200874Z-a5c8e8","job":"20261227T075200874Z-a5c8e8-1","entities":["src.items"],"deliveries":"a2ad0a7e777b","base":{"track":{"cursor":"log","type":"BINLOG","origin":"mysql:db1 at 127.0.0.1:@{port}","mode":"log"},"position":{"watermark":"binlog @{position 2}","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"log":{"micros":1798357917000001,"began":1798357912365662,"memory":"{\"format\":1,\"file\":{\"number\":1,\"created\":@{binlog created},\"server\":1},\"columns\":[{\"name\":\"id\",\"type\":\"int\"},{\"name\":\"v\",\"type\":\"varchar(20) COLLATE utf8mb4_general_ci\"}]}"}},"sinks":{"dst.items_copy":{"commit":"20261227T075157441Z-9bfb26-1","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.items_history":{"commit":"20261227T075157441Z-9bfb26-2","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.items_soft":{"commit":"20261227T075157441Z-9bfb26-3","epoch":2,"columns":{"id":"integer","v":"varchar"}}}},"next":{"track":{"cursor":"log","type":"BINLOG","origin":"mysql:db1 at 127.0.0.1:@{port}","mode":"log"},"position":{"watermark":"binlog @{position 3}","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"log":{"micros":1798357920000001,"began":1798357912365662,"memory":"{\"format\":1,\"file\":{\"number\":1,\"created\":@{binlog created},\"server\":1},\"columns\":[{\"name\":\"id\",\"type\":\"int\"},{\"name\":\"v\",\"type\":\"varchar(20) COLLATE utf8mb4_general_ci\"}]}"}},"sinks":{"dst.items_copy":{"commit":"20261227T075200874Z-a5c8e8-1","epoch":3,"columns":{"id":"integer","v":"varchar"}},"dst.items_history":{"commit":"20261227T075200874Z-a5c8e8-2","epoch":3,"columns":{"id":"integer","v":"varchar"}},"dst.items_soft":{"commit":"20261227T075200874Z-a5c8e8-3","epoch":3,"columns":{"id":"integer","v":"varchar"}}}}}}');
INSERT INTO tidemark_state VALUES ('stored', 'src.orders', '{"format":1,"key":"src.orders","version":3,"committed":{"track":{"cursor":"ts","type":"TIMESTAMP","origin":"mysql:db1 at 127.0.0.1:@{port}"},"position":{"watermark":"timestamp 2024-01-02T09:00:00.000000","floor":{"value":"timestamp 2024-01-02T08:00:00.000000","inclusive":true},"seen":"39e1716291b2","fingerprinted":{"id":"integer","ts":"timestamp","v":"varchar"},"pins":{},"horizon":"timestamp 2024-01-02T09:00:00.000000","nulls":0,"futures":0},"sinks":{"dst.orders_copy":{"commit":"20261227T075151905Z-2d88a4-4","epoch":1,"columns":{"id":"integer","ts":"timestamp","v":"varchar"}},"dst.orders_log":{"commit":"20261227T075151905Z-2d88a4-5","epoch":1,"columns":{"id":"integer","ts":"timestamp","v":"varchar"}}}},"intent":{"run":"20261227T075201718Z-9f513a","job":"20261227T075201718Z-9f513a-1","entities":["src.orders"],"deliveries":"591d0aa45368","base":{"track":{"cursor":"ts","type":"TIMESTAMP","origin":"mysql:db1 at 127.0.0.1:@{port}"},"position":{"watermark":"timestamp 2024-01-02T09:00:00.000000","floor":{"value":"timestamp 2024-01-02T08:00:00.000000","inclusive":true},"seen":"39e1716291b2","fingerprinted":{"id":"integer","ts":"timestamp","v":"varchar"},"pins":{},"horizon":"timestamp 2024-01-02T09:00:00.000000","nulls":0,"futures":0},"sinks":{"dst.orders_copy":{"commit":"20261227T075151905Z-2d88a4-4","epoch":1,"columns":{"id":"integer","ts":"timestamp","v":"varchar"}},"dst.orders_log":{"commit":"20261227T075151905Z-2d88a4-5","epoch":1,"columns":{"id":"integer","ts":"timestamp","v":"varchar"}}}},"next":{"track":{"cursor":"ts","type":"TIMESTAMP","origin":"mysql:db1 at 127.0.0.1:@{port}"},"position":{"watermark":"timestamp 2024-01-03T09:00:00.000000","floor":{"value":"timestamp 2024-01-03T08:00:00.000000","inclusive":true},"seen":"9c4d9f0b10a7","fingerprinted":{"id":"integer","ts":"timestamp","v":"varchar"},"pins":{},"horizon":"timestamp 2024-01-03T09:00:00.000000","nulls":0,"futures":0},"sinks":{"dst.orders_copy":{"commit":"20261227T075201718Z-9f513a-1","epoch":2,"columns":{"id":"integer","ts":"timestamp","v":"varchar"}},"dst.orders_log":{"commit":"20261227T075201718Z-9f513a-2","epoch":2,"columns":{"id":"integer","ts":"timestamp","v":"varchar"}}}}}}');
INSERT INTO tidemark_state VALUES ('stored', 'src.people', '{"format":1,"key":"src.people","version":4,"committed":{"track":{"cursor":"log","type":"BINLOG","origin":"mysql:db1 at 127.0.0.1:@{port}","mode":"log"},"position":{"watermark":"binlog @{position 2}","fingerprinted":{},"pins":{},"nulls":0,"futures":0,"log":{"micros":1798357917000001,"began":1798357914312138,"memory":"{\"format\":1,\"file\":{\"number\":1,\"created\":@{binlog created},\"server\":1},\"columns\":[{\"name\":\"id\",\"type\":\"int\"},{\"name\":\"v\",\"type\":\"varchar(20) COLLATE utf8mb4_general_ci\"}]}"}},"sinks":{"dst.people_copy":{"commit":"20261227T075157441Z-9bfb26-6","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.people_history":{"commit":"20261227T075157441Z-9bfb26-7","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.people_soft":{"commit":"20261227T075157441Z-9bfb26-8","epoch":2,"columns":{"id":"integer","v":"varchar"}}}}}');
INSERT INTO tidemark_state VALUES ('stored', 'src.rates', '{"format":1,"key":"src.rates","version":4,"committed":{"sinks":{"dst.rates_history":{"commit":"20261227T075157441Z-9bfb26-9","epoch":2,"columns":{"id":"integer","v":"varchar"}},"dst.rates_soft":{"commit":"20261227T075157441Z-9bfb26-10","epoch":2,"columns":{"id":"integer","v":"varchar"}}}}}');
INSERT INTO tidemark_state VALUES ('stored', 'src.visits', '{"format":1,"key":"src.visits","version":2,"committed":{"track":{"cursor":"ts","type":"TIMESTAMP","origin":"mysql:db1 at 127.0.0.1:@{port}"},"position":{"watermark":"timestamp 2024-01-02T09:00:00.000000","floor":{"value":"timestamp 2024-01-02T08:00:00.000000","inclusive":true},"seen":"39e1716291b2","fingerprinted":{"id":"integer","ts":"timestamp","v":"varchar"},"pins":{},"horizon":"timestamp 2024-01-02T09:00:00.000000","nulls":0,"futures":0},"sinks":{"dst.visits_log":{"commit":"20261227T075151905Z-2d88a4-11","epoch":1,"columns":{"id":"integer","ts":"timestamp","v":"varchar"}}}}}');
CREATE TABLE `tidemark_store` (
  `format` int(11) NOT NULL,
  `project` longtext NOT NULL,
  PRIMARY KEY (`format`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC;
INSERT INTO tidemark_store VALUES (1, 'stored');
CREATE TABLE `visits_log` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(20) DEFAULT NULL,
  `ts` datetime DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO visits_log VALUES (1, 'a', '2024-01-01 09:00:00');
INSERT INTO visits_log VALUES (2, 'a', '2024-01-02 09:00:00');
CREATE TABLE `wide_log` (
  `id` bigint(20) DEFAULT NULL,
  `v` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
INSERT INTO wide_log VALUES (1, 'a');
