src: {connector: localfiles, entities: {t: {read: {sync: {mode: incremental, cursor: ts}}}}}
dst: {connector: sqlite, path: target.db}
lake: {connector: localfiles, root: lake}
