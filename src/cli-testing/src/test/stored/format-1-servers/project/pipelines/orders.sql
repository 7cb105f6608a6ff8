INSERT INTO [{{ sink('dst', 'orders_copy', strategy: 'merge', keys: ['id']) }}, {{ sink('dst', 'orders_log', duplicates: 'accept') }}]
SELECT * FROM {{ source('src', 'orders', sync: {mode: 'incremental', cursor: 'ts', lookback: '1h'}) }}
