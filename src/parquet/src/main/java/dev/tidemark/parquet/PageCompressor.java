package dev.tidemark.parquet;

import com.github.luben.zstd.Zstd;
import dev.tidemark.spi.batch.Batch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** Compresses pages by calling the codecs directly, which avoids loading Hadoop's settings. */
final class PageCompressor implements CompressionCodecFactory.BytesInputCompressor {
  private final CompressionCodecName codec;
  private final ByteArrayOutputStream zipped = new ByteArrayOutputStream();
  private byte[] output = new byte[0];

  PageCompressor(CompressionCodecName codec) {
    this.codec = codec;
  }

  @Override
  public BytesInput compress(BytesInput bytes) throws IOException {
    if (codec == CompressionCodecName.UNCOMPRESSED) {
      return bytes;
    }
    if (codec == CompressionCodecName.GZIP) {
      zipped.reset();
      try (OutputStream gzip = new GZIPOutputStream(zipped)) {
        bytes.writeAllTo(gzip);
      }
      return BytesInput.from(zipped);
    }
    // A page is one array already, so this copies nothing.
    ByteBuffer page = bytes.toByteBuffer(HeapByteBufferAllocator.getInstance(), unused -> {});
    int start = page.arrayOffset() + page.position();
    int length = page.remaining();
    boolean isZstd = codec == CompressionCodecName.ZSTD;
    int most = isZstd ? (int) Zstd.compressBound(length) : Snappy.maxCompressedLength(length);
    if (output.length < most) {
      output = new byte[most + Math.min(most, Batch.MAX_BYTES) / 4];
    }
    byte[] input = page.array();
    long size =
        isZstd
            ? Zstd.compressByteArray(
                output, 0, output.length, input, start, length, Zstd.defaultCompressionLevel())
            : Snappy.compress(input, start, length, output, 0);
    return BytesInput.from(output, 0, Math.toIntExact(size));
  }

  @Override
  public CompressionCodecName getCodecName() {
    return codec;
  }

  @Override
  public void release() {
    // Both buffers are on the heap.
  }
}
