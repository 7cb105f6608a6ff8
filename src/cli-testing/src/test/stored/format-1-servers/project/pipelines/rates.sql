INSERT INTO [
  {{ sink('dst', 'rates_history', strategy: 'scd2', keys: ['id']) }},
  {{ sink('dst', 'rates_soft', strategy: 'merge', keys: ['id'], on_delete: 'soft') }}]
SELECT * FROM {{ source('src', 'rates') }}
