# Follows a PostgreSQL table's change log into a mirror and a history.
# Put in your own server and table, export the password, and run 'tidemark cdc setup' once.
app:
  connector: postgres
  host: localhost
  database: app
  user: replicator
  password: ${APP_PASSWORD}
  entities:
    public.orders:
      read:
        sync: { mode: cdc }

warehouse:
  connector: duckdb
  path: out/warehouse.duckdb
