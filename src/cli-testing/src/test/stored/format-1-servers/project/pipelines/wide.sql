INSERT INTO {{ sink('dst', 'wide_log', duplicates: 'accept') }}
SELECT id, v FROM {{ source('inbox', 'wide', sync: {mode: 'incremental'}) }}
