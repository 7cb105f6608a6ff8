INSERT INTO {{ sink('cloud', 'scans_log', format: 'csv', duplicates: 'accept') }}
SELECT * FROM {{ source('cloud', 'scans', format: 'csv', sync: {mode: 'incremental'}) }}
