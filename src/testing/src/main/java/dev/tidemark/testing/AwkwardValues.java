package dev.tidemark.testing;

/** A PostgreSQL table of values that loaders often change. It needs an enum type {@code mood}. */
public final class AwkwardValues {
  public static final String COLUMNS =
      """
      id int PRIMARY KEY, free numeric, year numeric(4,0), wide numeric(38,18), txt text, doc jsonb, day date, at timestamp,
      atz timestamptz, clock time, flag boolean, small smallint, big bigint, f4 real, f8 float8, uid uuid, bin bytea, gap interval, mood mood
      """;
  public static final String ROWS =
      """
      (1, 1 / 7.0, 1987, 99999999999999999999.999999999999999999, '', '{"n": 1234567890123456789012345}', '1500-03-01', '2024-03-31 02:30:00.000001',
       '1969-12-31 23:59:59.999999+00', '23:59:59.999999', true, -32768, -9223372036854775808, 0.1, 0.30000000000000004,
       'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\\x00ff', '1 mon 2 days 00:00:03.5', 'fine'),
      (2, 1e50, -1, -99999999999999999999.999999999999999999, E'a,"b"\\n\\\\ 𝄞', '[]', '9999-12-31', '0001-01-01', '2024-01-01 00:00+05:45', '00:00', false,
       32767, 9223372036854775807, 3.4e38, 5e-324, '00000000-0000-0000-0000-000000000000', '', '-1 year', 'fine'),
      (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
      """;

  private AwkwardValues() {}
}
