package dev.tidemark.testing.sqlserver;

import dev.tidemark.testing.sqlserver.Frame.Argument;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Answers a connection's RPC requests, which is how the driver runs prepared statements. */
final class RemoteCalls {
  private static final int EXECUTE_SQL = 10;
  private static final int EXECUTE = 12;
  private static final int PREPARE_AND_EXECUTE = 13;
  private static final int UNPREPARE = 15;
  private static final byte SEPARATOR = -1;

  /** For each handle, the SQL and the declarations of its parameters. */
  private final List<List<Argument>> prepared = new ArrayList<>();

  /** Answers the next call of a request. */
  void answer(ByteBuffer in, Frame frame) {
    int nameLength = in.getShort();
    int known = nameLength < 0 ? in.getShort() : 0;
    String name = Decoder.text(in, Math.max(0, nameLength));
    List<Argument> arguments = arguments(in.position(in.position() + 2));
    switch (known) {
      case 0 ->
          frame.reply.status(
              Procedures.call(ObjectName.parse(name).orElseThrow(), arguments, frame));
      case EXECUTE_SQL -> frame.reply.status(Procedures.executeSql(arguments, frame));
      case EXECUTE ->
          execute(frame.number(arguments.get(0).value()), arguments.stream().skip(1), frame);
      case PREPARE_AND_EXECUTE -> {
        prepared.add(List.of(arguments.get(2), arguments.get(1)));
        execute(prepared.size(), arguments.stream().skip(3), frame);
        frame.reply.handle(prepared.size());
      }
      case UNPREPARE -> frame.reply.status(0);
      default -> throw SqlError.unsupported("the procedure number " + known);
    }
    frame.reply.done(Reply.DONE_PROC, in.hasRemaining() ? Reply.IN_BATCH : 0, Reply.EXECUTE, 0);
  }

  private void execute(long handle, Stream<Argument> values, Frame frame) {
    frame.reply.status(
        Procedures.executeSql(
            Stream.concat(prepared.get((int) handle - 1).stream(), values).toList(), frame));
  }

  private static List<Argument> arguments(ByteBuffer in) {
    List<Argument> arguments = new ArrayList<>();
    try {
      for (byte length; in.hasRemaining() && (length = in.get()) != SEPARATOR; ) {
        String name = Decoder.text(in, length);
        SqlType type = Decoder.type(in.position(in.position() + 1));
        arguments.add(new Argument(name, Term.constant(Decoder.value(in, type), type)));
      }
    } catch (RuntimeException e) {
      // The rest of the request cannot be found.
      in.position(in.limit());
      throw e;
    }
    return arguments;
  }
}
