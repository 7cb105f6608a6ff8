INSERT INTO {{ sink('lake', 'parts', format: 'csv', duplicates: 'accept') }}
SELECT * FROM {{ source('inbox', 'parts', format: 'parquet', sync: {mode: 'incremental'}) }}
