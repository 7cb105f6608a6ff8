package dev.tidemark.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.cli.output.Terminal;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * Parses a command line, runs its verb, and turns what goes wrong into a message and an exit code.
 */
@Command(
    name = "tidemark",
    description =
        "Copies what changed in a table, a change log or a folder into a database or a lake.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Cli.Version.class,
    sortOptions = false,
    usageHelpWidth = 100,
    footer =
        "%nExit codes: 0 done, 1 a load, check or comparison failed, 2 bad usage or project, 3"
            + " fatal or cancelled, 4 an entity was busy.")
public final class Cli {

  private static final List<Class<?>> VERBS =
      List.of(
          InitVerb.class,
          ValidateVerb.class,
          PlanVerb.class,
          RunVerb.class,
          VerifyVerb.class,
          CompactVerb.class,
          RunsVerb.class,
          ReportVerb.class,
          ResetVerb.class,
          StateVerb.class,
          CdcVerb.class,
          CompletionVerb.class,
          SchemaVerb.class);

  private Cli() {}

  static CommandLine everyVerb() {
    return with(VERBS);
  }

  private static CommandLine with(List<Class<?>> verbs) {
    CommandLine root = new CommandLine(new Cli());
    verbs.forEach(verb -> root.addSubcommand(new CommandLine(verb)));
    return root;
  }

  /** Reading a verb's options takes time, so only the one that is named is read. */
  private static CommandLine forLine(List<String> line) {
    List<Class<?>> named =
        VERBS.stream()
            .filter(
                verb ->
                    !line.isEmpty()
                        && verb.getSimpleName()
                            .toLowerCase(Locale.ROOT)
                            .equals(line.get(0) + "verb"))
            .toList();
    return with(named.isEmpty() ? VERBS : named);
  }

  /** Runs one command, and returns its exit code. */
  public static int run(CommandContext context, String... arguments) {
    Terminal terminal = context.terminal();
    List<String> all = List.of(arguments);
    int separator = all.contains("--") ? all.indexOf("--") : all.size();
    Verb verb = null;
    try {
      if (all.isEmpty()) {
        everyVerb().usage(terminal.err());
        return ErrorCode.USAGE.exitCode();
      }
      List<String> own = all.subList(0, separator);
      verb = PlainRunParser.parse(own).or(() -> parse(own, terminal)).orElse(null);
      return verb == null
          ? 0
          : verb.start(context, all.subList(Math.min(separator + 1, all.size()), all.size()));
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError e) {
      List<Problem> problems =
          e instanceof TidemarkException known
              ? known.problems()
              : List.of(JobFailure.of(e).problem());
      problems.forEach(terminal::report);
      if (verb != null && verb.debug) {
        terminal.trace(e);
      }
      return problems.get(0).code().exitCode();
    } finally {
      terminal.flush();
    }
  }

  /** Returns the verb with its options. Empty if help was asked for, and has been printed. */
  private static Optional<Verb> parse(List<String> line, Terminal terminal) {
    CommandLine root =
        forLine(line).setOut(terminal.out()).setErr(terminal.err()).setExpandAtFiles(false);
    try {
      CommandLine.ParseResult parsed = root.parseArgs(line.toArray(String[]::new));
      if (CommandLine.printHelpIfRequested(parsed)) {
        return Optional.empty();
      }
      CommandLine last = parsed.asCommandLineList().get(parsed.asCommandLineList().size() - 1);
      if (!(last.getCommand() instanceof Verb chosen)) {
        throw new TidemarkException(
            ErrorCode.USAGE,
            "a verb is missing",
            "add one of " + String.join(", ", last.getSubcommands().keySet()));
      }
      return Optional.of(chosen);
    } catch (CommandLine.ParameterException e) {
      throw new TidemarkException(misuse(e));
    }
  }

  private static Problem misuse(CommandLine.ParameterException e) {
    CommandLine command = e.getCommandLine();
    String help = "see '" + command.getCommandSpec().qualifiedName() + " --help'";
    if (!(e instanceof CommandLine.UnmatchedArgumentException unknown)
        || unknown.getUnmatched().isEmpty()) {
      return new Problem(ErrorCode.USAGE, String.valueOf(e.getMessage()), help);
    }
    // A value or a URL may hold a password.
    String word =
        unknown
            .getUnmatched()
            .get(0)
            .replaceFirst("(?s)=.*", "")
            .replaceFirst("(?s)(jdbc:\\w+:|://).*", "$1...");

    boolean isOption = word.startsWith("-");
    Set<String> known =
        isOption
            ? command.getCommandSpec().optionsMap().keySet()
            : command.getSubcommands().keySet();
    String what =
        isOption ? "unknown option " : known.isEmpty() ? "unexpected argument " : "unknown verb ";
    return new Problem(
        ErrorCode.USAGE,
        what + Problem.quote(word),
        NameSuggestions.nearest(word, known).orElse(help));
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "tidemark "
            + requireNonNullElse(
                Cli.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}
