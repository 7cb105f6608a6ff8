package dev.tidemark.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Reads numbers and text in the encodings of the binlog. */
final class BinlogBytes {
  private BinlogBytes() {}

  static long littleEndian(ByteBuffer in, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value |= Byte.toUnsignedLong(in.get()) << (Byte.SIZE * i);
    }
    return value;
  }

  static long bigEndian(ByteBuffer in, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value = value << Byte.SIZE | Byte.toUnsignedLong(in.get());
    }
    return value;
  }

  /** A small number takes one byte. For a larger one, the first byte says how many follow. */
  static int packedInt(ByteBuffer in) {
    int first = Byte.toUnsignedInt(in.get());
    return first < 252 ? first : (int) littleEndian(in, first == 252 ? 2 : first == 253 ? 3 : 8);
  }

  static byte[] bytes(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  static String text(ByteBuffer in, int length) {
    return new String(bytes(in, length), UTF_8);
  }
}
