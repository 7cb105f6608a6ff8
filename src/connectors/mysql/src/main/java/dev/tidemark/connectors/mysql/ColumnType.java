package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.joining;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of a column's type that decide what its stored values mean.
 *
 * @param size a length, the digits of a decimal, or the digits of a second; 0 if there is none
 * @param charset empty unless the type is text
 * @param members the values of an enum or a set, in order
 * @param comment empty unless it names one of our types
 */
record ColumnType(
    String base,
    long size,
    int scale,
    boolean isUnsigned,
    String charset,
    List<String> members,
    String comment) {
  private static final Pattern SIZE = Pattern.compile("\\w+\\((\\d+)(?:,(\\d+))?\\)");
  private static final Pattern COMMENT = Pattern.compile(" COMMENT '([^']*)'$");
  private static final int BIGINT_DIGITS = 20;

  /** Matches one quoted member of an enum or a set. */
  static final Pattern MEMBER = Pattern.compile("'(?:[^']|'')*+'");

  /** Parses a type in the form that {@link MySqlTypes#normalise} returns. */
  static ColumnType of(String type) {
    String base = MySqlTypes.base(type);
    Matcher sized = SIZE.matcher(type);
    long size = sized.lookingAt() ? Long.parseLong(sized.group(1)) : 0;
    int scale = sized.lookingAt() && sized.group(2) != null ? Integer.parseInt(sized.group(2)) : 0;
    Matcher commented = COMMENT.matcher(type);
    String comment = commented.find() ? commented.group(1) : "";
    boolean hasMembers = base.matches("enum|set");
    Matcher member = MEMBER.matcher(hasMembers ? commented.replaceFirst("") : "");
    List<String> members = member.results().map(text -> SqlTokens.unescape(text.group())).toList();
    String collation = MySqlTypes.collation(type).orElse(base.equals("json") ? "utf8mb4" : "");
    String charset = charsetName(collation.replaceFirst("_.*", ""));
    boolean isUnsigned = !hasMembers && MySqlTypes.isUnsigned(type);
    return new ColumnType(base, size, scale, isUnsigned, charset, members, comment);
  }

  /** The standard name of a character set, which is empty for binary data. */
  static String charsetName(String charset) {
    return charset.equals("utf8") ? "utf8mb3" : charset.equals("binary") ? "" : charset;
  }

  /** The opposite of {@link #of}, except that it always names the binary collation. */
  String sql() {
    String sign = isUnsigned ? " unsigned" : "";
    String collation =
        charset.isEmpty() || base.equals("json") ? "" : MySqlTypes.COLLATE + charset + "_bin";
    return MySqlTypes.withComment(base + arguments() + sign + collation, comment);
  }

  private String arguments() {
    if (!members.isEmpty()) {
      return members.stream()
          .map(member -> "'" + member.replace("\\", "\\\\").replace("'", "''") + "'")
          .collect(joining(",", "(", ")"));
    }
    boolean hasScale = base.equals("decimal") || scale > 0;
    return hasScale ? "(" + size + "," + scale + ")" : size > 0 ? "(" + size + ")" : "";
  }

  ColumnType withUnsigned(boolean unsigned) {
    return new ColumnType(base, size, scale, unsigned, charset, members, comment);
  }

  ColumnType withMembers(List<String> listed) {
    return new ColumnType(base, size, scale, isUnsigned, charset, listed, comment);
  }

  /** A text type becomes its binary counterpart if the character set is empty, and the reverse. */
  ColumnType withCharset(String name) {
    if (name.equals(charset) || !base.matches("(var)?(char|binary)|.*(text|blob)|enum|set")) {
      return this;
    }
    String renamed =
        name.isEmpty()
            ? base.replace("char", "binary").replace("text", "blob")
            : base.replace("binary", "char").replace("blob", "text");
    return new ColumnType(renamed, size, scale, isUnsigned, name, members, comment);
  }

  /** Whether a value that was logged in an earlier type has the same meaning in this type. */
  boolean readsLike(ColumnType earlier) {
    return isUnsigned == earlier.isUnsigned
        && charset.equals(earlier.charset)
        && members.size() >= earlier.members.size()
        && membersAsListed().subList(0, earlier.members.size()).equals(earlier.membersAsListed());
  }

  /** The members as the catalog lists them, with a question mark for each emoji. */
  List<String> membersAsListed() {
    return members.stream().map(member -> member.replaceAll("[^\\x00-\\uFFFF]", "?")).toList();
  }

  /**
   * Whether changing a column from an earlier type to this type is sure to keep every value.
   *
   * @param isStrict whether the change would have failed on a value that does not fit
   */
  boolean keepsValuesOf(ColumnType old, boolean isStrict) {
    boolean keepsCharacters =
        charset.equals(old.charset)
            || (!charset.isEmpty()
                && !old.charset.isEmpty()
                && (isStrict || charset.equals("utf8mb4")));
    if (!keepsCharacters) {
      return false;
    }
    if (!members.isEmpty()) {
      return base.equals(old.base) && keepsMembersOf(old, isStrict);
    }
    if (base.matches("varchar|varbinary|.*text|.*blob")) {
      // Even a strict session cuts spaces from the end of a value that is too long.
      return old.base.matches("(var)?(char|binary)|.*text|.*blob|enum|set|json")
          && maxLength() >= old.maxLength();
    }
    if (isExact() && old.isExact()) {
      return scale >= old.scale && (isStrict || holdsRangeOf(old));
    }
    return base.equals(old.base)
        && scale == old.scale
        && (isStrict || !isUnsigned || old.isUnsigned)
        && (base.equals("binary") ? size == old.size : size >= old.size);
  }

  /** A removed member may match a new one in another letter case, or be read as an index. */
  private boolean keepsMembersOf(ColumnType old, boolean isStrict) {
    Set<String> kept = new HashSet<>(membersAsListed());
    Set<String> had = new HashSet<>(old.membersAsListed());
    boolean keepsOrder =
        base.equals("enum")
            || membersAsListed().stream()
                .filter(had::contains)
                .toList()
                .equals(old.membersAsListed().stream().filter(kept::contains).toList());
    return keepsOrder
        && (kept.containsAll(had)
            || (isStrict
                && had.containsAll(kept)
                && had.stream().noneMatch(member -> member.matches("\\d*"))));
  }

  private boolean isExact() {
    return base.equals("decimal") || MySqlTypes.bits(base) > 0;
  }

  private boolean holdsRangeOf(ColumnType old) {
    if (isUnsigned && !old.isUnsigned) {
      return false;
    }
    if (base.equals("decimal")) {
      return size - scale >= (old.base.equals("decimal") ? old.size - old.scale : BIGINT_DIGITS);
    }
    return !old.base.equals("decimal")
        && MySqlTypes.bits(base) + (isUnsigned ? 1 : 0)
            >= MySqlTypes.bits(old.base) + (old.isUnsigned ? 1 : 0);
  }

  /** The length of the longest value of a text or binary type. */
  private long maxLength() {
    return switch (base.replace("blob", "text")) {
      case "enum" -> members.stream().mapToLong(String::length).max().orElse(0);
      case "set" -> String.join(",", members).length();
      case "tinytext" -> (1L << 8) - 1;
      case "text" -> size > 0 ? size : (1L << 16) - 1;
      case "mediumtext" -> (1L << 24) - 1;
      case "longtext", "json" -> (1L << 32) - 1;
      default -> size;
    };
  }
}
