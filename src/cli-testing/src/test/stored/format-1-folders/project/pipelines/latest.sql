INSERT INTO [
  {{ sink('lake', 'latest', format: 'csv', strategy: 'replace') }},
  {{ sink('cloud', 'latest', format: 'csv', strategy: 'replace') }}]
SELECT * FROM {{ source('inbox', 'latest') }}
