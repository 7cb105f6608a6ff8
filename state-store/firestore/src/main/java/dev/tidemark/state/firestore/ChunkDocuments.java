package dev.tidemark.state.firestore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.core.ApiFuture;
import com.google.api.core.ApiFutures;
import com.google.cloud.firestore.Blob;
import com.google.cloud.firestore.CollectionReference;
import com.google.cloud.firestore.DocumentSnapshot;
import com.google.cloud.firestore.QueryDocumentSnapshot;
import com.google.cloud.firestore.WriteResult;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Stores the chunks of one record, each cut into parts that fit into a document. */
record ChunkDocuments(FirestoreDocuments documents, CollectionReference parts) {
  /** The contents of a chunk, which are empty if it has no parts. */
  String read(String id) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    // A query's results come in the order of their ids.
    for (DocumentSnapshot part : documents.all(parts.whereEqualTo("chunk", id))) {
      if (part.get("bytes") instanceof Blob blob) {
        bytes.writeBytes(blob.toBytes());
      }
    }
    return bytes.toString(UTF_8);
  }

  /** The token makes Firestore give a part a new update time, even if its bytes are the same. */
  void write(String id, String contents, String token) {
    byte[] bytes = contents.getBytes(UTF_8);
    for (int start = 0; start < bytes.length; start += FirestoreDocuments.FIELD_BYTES) {
      int end = Math.min(bytes.length, start + FirestoreDocuments.FIELD_BYTES);
      Blob part = Blob.fromBytes(Arrays.copyOfRange(bytes, start, end));
      String name = id + "-" + FirestoreDocuments.sortable(start / FirestoreDocuments.FIELD_BYTES);
      documents.await(parts.document(name).set(Map.of("chunk", id, "bytes", part, "token", token)));
    }
  }

  /**
   * The parts that a new version does not refer to. List them before the first attempt to commit
   * that version. A later list could include the new chunks of the next writer.
   */
  List<QueryDocumentSnapshot> partsOutside(Set<String> referenced) {
    return documents.all(parts.select("chunk")).stream()
        .filter(part -> !referenced.contains(CompressibleText.text(part, "chunk")))
        .toList();
  }

  /**
   * Deletes each part unless another writer has written it since it was listed. A failure is
   * harmless, because the update has committed, and the next update deletes what is left.
   */
  static void deleteUnchanged(FirestoreDocuments documents, List<QueryDocumentSnapshot> listed) {
    List<ApiFuture<WriteResult>> deletes =
        listed.stream()
            .map(part -> part.getReference().delete(FirestoreDocuments.unchanged(part)))
            .toList();
    try {
      documents.await(ApiFutures.successfulAsList(deletes));
    } catch (TidemarkException e) {
      System.getLogger(ChunkDocuments.class.getName())
          .log(System.Logger.Level.INFO, "old chunks were not deleted", e);
    }
  }
}
