INSERT INTO [
  {{ sink('dst', 'people_copy', strategy: 'merge', on_delete: 'delete') }},
  {{ sink('dst', 'people_history', strategy: 'scd2') }},
  {{ sink('dst', 'people_soft', strategy: 'merge', on_delete: 'soft') }}]
SELECT * FROM {{ source('src', 'people', sync: {mode: 'cdc'}) }}
