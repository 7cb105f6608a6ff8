INSERT INTO {{ sink('lake', 'events', format: 'csv', duplicates: 'accept') }}
SELECT * FROM {{ source('inbox', 'events', format: 'json', sync: {mode: 'incremental'}) }}
