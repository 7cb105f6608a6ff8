INSERT INTO {{ sink('lake', 'sales', format: 'csv', duplicates: 'accept') }}
SELECT * FROM {{ source('inbox', 'sales', format: 'csv', sync: {mode: 'incremental'}) }}
