INSERT INTO {{ sink('lake', 'log', duplicates: 'accept', partition_by: ['id']) }}
FROM {{ source('src', 't', path: 'in/*.csv', sync: {mode: 'incremental'}) }}
