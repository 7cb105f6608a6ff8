INSERT INTO [ {{ sink('dst', 'copy', strategy: 'merge', keys: ['id']) }},
              {{ sink('lake', 'log', strategy: 'append', duplicates: 'accept') }} ]
SELECT * FROM {{ source('src', 't') }}
