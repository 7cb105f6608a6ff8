package dev.tidemark.spi.type;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a {@link Schema}, indexed by name. Callers look up each column in turn, so a
 * search through the list would take quadratic time for a wide table.
 */
final class ColumnIndex extends AbstractList<Column> implements RandomAccess, Serializable {
  private static final long serialVersionUID = 1;

  private final Column[] columns;

  /** Most schemas are never searched, so this is built on first use. */
  private transient volatile @Nullable NameList names;

  ColumnIndex(List<Column> columns) {
    this.columns = List.copyOf(columns).toArray(Column[]::new);
  }

  @Override
  public Column get(int index) {
    return columns[index];
  }

  @Override
  public int size() {
    return columns.length;
  }

  NameList names() {
    NameList known = names;
    if (known == null) {
      known = new NameList(this);
      names = known;
    }
    return known;
  }

  /** The names in order, as a list that finds a name without a search. */
  static final class NameList extends AbstractList<String> implements RandomAccess, Serializable {
    private static final long serialVersionUID = 1;

    private final String[] inOrder;
    private final transient Map<String, Integer> positions = new HashMap<>();
    private final transient Map<String, List<Column>> byAnyCase =
        new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private NameList(List<Column> columns) {
      inOrder = columns.stream().map(Column::name).toArray(String[]::new);
      for (int i = 0; i < inOrder.length; i++) {
        positions.putIfAbsent(inOrder[i], i);
        byAnyCase.computeIfAbsent(inOrder[i], absent -> new ArrayList<>(1)).add(columns.get(i));
      }
    }

    /** The columns that have this name in some letter case. */
    List<Column> alike(String name) {
      return byAnyCase.getOrDefault(name, List.of());
    }

    @Override
    public String get(int index) {
      return inOrder[index];
    }

    @Override
    public int size() {
      return inOrder.length;
    }

    @Override
    public int indexOf(@Nullable Object name) {
      return positions.getOrDefault(name, -1);
    }

    @Override
    public boolean contains(@Nullable Object name) {
      return positions.containsKey(name);
    }

    /** A job carries only the names. */
    private Object writeReplace() {
      return List.of(inOrder);
    }
  }
}
