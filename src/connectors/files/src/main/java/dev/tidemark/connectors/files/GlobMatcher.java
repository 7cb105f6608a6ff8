package dev.tidemark.connectors.files;

import java.io.File;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/**
 * Matches paths against a glob in the syntax of {@link java.nio.file.FileSystem#getPathMatcher}.
 * Java's own matcher backtracks, and can take hours for a few stars. This class tracks all possible
 * matches at once, so its time is at most the glob's length times the path's length.
 */
final class GlobMatcher implements Predicate<String> {
  /** A part of a glob. It maps the possible start positions to the possible end positions. */
  private interface Step {
    BitSet from(BitSet starts, int[] path);
  }

  private final int[] glob;
  private final Step whole;
  private int at;

  /** Throws {@link IllegalArgumentException} if the glob is malformed. */
  GlobMatcher(String text) {
    glob = characters(text);
    whole = sequence(false);
  }

  /** Windows ignores letter case in names. */
  private static int[] characters(String text) {
    return (File.separatorChar == '/' ? text : text.toLowerCase(Locale.ROOT))
        .codePoints()
        .toArray();
  }

  @Override
  public boolean test(String text) {
    int[] path = characters(text);
    BitSet start = new BitSet();
    start.set(0);
    return whole.from(start, path).get(path.length);
  }

  private Step sequence(boolean inGroup) {
    List<Step> steps = new ArrayList<>();
    while (at < glob.length && !(inGroup && (glob[at] == ',' || glob[at] == '}'))) {
      require(!inGroup || glob[at] != '{');
      steps.add(step());
    }
    return (starts, path) -> {
      BitSet reached = starts;
      for (int i = 0; i < steps.size() && !reached.isEmpty(); i++) {
        reached = steps.get(i).from(reached, path);
      }
      return reached;
    };
  }

  private Step step() {
    int character = next();
    return switch (character) {
      case '*' -> take('*') ? anyDepth() : many(found -> found != '/');
      case '?' -> one(found -> found != '/');
      case '[' -> one(bracket());
      case '{' -> group();
      default -> {
        int wanted = character == '\\' ? next() : character;
        yield one(found -> found == wanted);
      }
    };
  }

  /** Two stars and a slash stand for any number of folders, which may be none. */
  private Step anyDepth() {
    Step anything = many(found -> true);
    if (!take('/')) {
      return anything;
    }
    Step slash = one(found -> found == '/');
    return either(
        List.of(
            (starts, path) -> starts,
            (starts, path) -> slash.from(anything.from(starts, path), path)));
  }

  private Step group() {
    List<Step> choices = new ArrayList<>();
    do {
      choices.add(sequence(true));
    } while (next() == ',');
    return either(choices);
  }

  private IntPredicate bracket() {
    boolean negated = take('!');
    BitSet members = new BitSet();
    for (int first = next(); first != ']'; first = next()) {
      boolean isRange = at + 1 < glob.length && glob[at + 1] != ']' && take('-');
      int last = isRange ? next() : first;
      require(first != '/' && first <= last);
      members.set(first, last + 1);
    }
    require(!members.isEmpty());
    return found -> found != '/' && members.get(found) != negated;
  }

  private static Step either(List<Step> choices) {
    return (starts, path) -> {
      BitSet ends = new BitSet();
      choices.forEach(choice -> ends.or(choice.from(starts, path)));
      return ends;
    };
  }

  private static Step one(IntPredicate fits) {
    return (starts, path) -> {
      BitSet ends = new BitSet();
      for (int i = starts.nextSetBit(0); i >= 0 && i < path.length; i = starts.nextSetBit(i + 1)) {
        ends.set(i + 1, fits.test(path[i]));
      }
      return ends;
    };
  }

  private static Step many(IntPredicate fits) {
    return (starts, path) -> {
      BitSet ends = (BitSet) starts.clone();
      for (int i = ends.nextSetBit(0); i >= 0 && i < path.length; i = ends.nextSetBit(i + 1)) {
        if (fits.test(path[i])) {
          ends.set(i + 1);
        }
      }
      return ends;
    };
  }

  private int next() {
    require(at < glob.length);
    return glob[at++];
  }

  private boolean take(char wanted) {
    boolean found = at < glob.length && glob[at] == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("malformed glob");
    }
  }
}
