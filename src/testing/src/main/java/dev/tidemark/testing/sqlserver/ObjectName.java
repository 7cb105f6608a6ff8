package dev.tidemark.testing.sqlserver;

import java.util.Locale;
import java.util.Optional;

/** The name of a table, a view or a procedure. */
record ObjectName(String schema, String name) {
  /** Reads a name that was given as a string. */
  static Optional<ObjectName> parse(String text) {
    Tokens tokens = new Tokens(text);
    return tokens.attempt(tokens::objectName).filter(name -> tokens.at(Tokens.Kind.END));
  }

  /** The same for every spelling. */
  String key() {
    return (schema + "\0" + name).toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return schema + "." + name;
  }
}
