INSERT INTO [
  {{ sink('dst', 'items_copy', strategy: 'merge', on_delete: 'delete') }},
  {{ sink('dst', 'items_history', strategy: 'scd2') }},
  {{ sink('dst', 'items_soft', strategy: 'merge', on_delete: 'soft') }}]
SELECT * FROM {{ source('src', 'items', sync: {mode: 'cdc'}) }}
