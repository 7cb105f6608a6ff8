package dev.tidemark.project.template;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.FileLine;
import java.util.List;

/** One part of a pipeline file, which is plain text or a template call. */
public sealed interface TemplateSegment {
  /** Text that is passed on as it is. */
  record Text(String text) implements TemplateSegment {}

  /**
   * A template call.
   *
   * @param lineBreaks how many it spans, so that what replaces it can keep later lines in place
   * @param quote the SQL quote that it stands in, such as {@code '}; empty if there is none
   */
  record Call(
      String name,
      List<ConfigNode> arguments,
      ConfigNode.Mapping options,
      FileLine place,
      int lineBreaks,
      String quote)
      implements TemplateSegment {}
}
