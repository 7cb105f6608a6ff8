package dev.tidemark.state.firestore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.firestore.Blob;
import com.google.cloud.firestore.DocumentSnapshot;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.StateJson;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;

/**
 * Stores text in a field of a document. Text that would not fit, such as the record of a table with
 * a thousand columns and many sinks, is stored as compressed bytes.
 */
final class CompressibleText {
  private CompressibleText() {}

  /** The value to store. It is compressed if the text is longer than {@code maxBytes}. */
  static Object of(String text, int maxBytes) {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length <= maxBytes) {
      return text;
    }
    try (DeflaterInputStream packing = new DeflaterInputStream(new ByteArrayInputStream(bytes))) {
      byte[] packed = packing.readAllBytes();
      if (packed.length > FirestoreDocuments.FIELD_BYTES) {
        String size = "a record of the state takes " + packed.length + " bytes when compressed";
        throw new TidemarkException(
            ErrorCode.UNREADABLE_STATE,
            size + ", and Firestore has room for " + FirestoreDocuments.FIELD_BYTES,
            "give the pipeline fewer sinks or columns, or keep the state in PostgreSQL");
      }
      return Blob.fromBytes(packed);
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  static String text(DocumentSnapshot document, String field) {
    Object value = document.get(field);
    if (value instanceof String text) {
      return text;
    }
    TidemarkException damaged =
        StateJson.damaged("the document " + document.getReference().getPath());
    if (!(value instanceof Blob packed)) {
      throw damaged;
    }
    try (InflaterInputStream bytes = new InflaterInputStream(packed.toByteString().newInput())) {
      return new String(bytes.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw damaged.because(e);
    }
  }
}
