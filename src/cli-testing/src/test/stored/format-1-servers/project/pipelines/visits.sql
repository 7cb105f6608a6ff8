INSERT INTO {{ sink('dst', 'visits_log', duplicates: 'accept') }}
SELECT * FROM {{ source('src', 'visits', sync: {mode: 'incremental', cursor: 'ts', lookback: '1h'}) }}
