-- orders equals the source. order_history has one row for each version of an order.
INSERT INTO [ {{ sink('warehouse', 'orders', strategy: 'merge', on_delete: 'delete') }},
              {{ sink('warehouse', 'order_history', strategy: 'scd2') }} ]
SELECT * FROM {{ source('app', 'public.orders') }}
