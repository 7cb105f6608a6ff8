#Signature file v4.1
#Version 1.0

CLSS public final dev.tidemark.beam.IncrementalRead
intf org.apache.beam.sdk.values.PInput
intf org.apache.beam.sdk.values.POutput
meth public boolean isCaughtUp()
meth public java.util.Map<org.apache.beam.sdk.values.TupleTag<?>,org.apache.beam.sdk.values.PValue> expand()
meth public org.apache.beam.sdk.Pipeline getPipeline()
meth public org.apache.beam.sdk.values.PCollection<java.lang.Void> apply(dev.tidemark.beam.TidemarkIO$Commit)
meth public org.apache.beam.sdk.values.PCollection<java.lang.Void> apply(java.lang.String,dev.tidemark.beam.TidemarkIO$Commit)
meth public org.apache.beam.sdk.values.PCollection<org.apache.beam.sdk.values.Row> rows()
meth public void finishSpecifyingOutput(java.lang.String,org.apache.beam.sdk.values.PInput,org.apache.beam.sdk.transforms.PTransform<?,?>)
supr java.lang.Object
hfds rows,rowsTag,source,splits,splitsTag

CLSS public final dev.tidemark.beam.StagedWrite
intf org.apache.beam.sdk.values.POutput
meth public java.util.Map<org.apache.beam.sdk.values.TupleTag<?>,org.apache.beam.sdk.values.PValue> expand()
meth public org.apache.beam.sdk.Pipeline getPipeline()
meth public void finishSpecifyingOutput(java.lang.String,org.apache.beam.sdk.values.PInput,org.apache.beam.sdk.transforms.PTransform<?,?>)
supr java.lang.Object
hfds receipts,target

CLSS public final dev.tidemark.beam.TidemarkIO
innr public final static Commit
innr public final static Read
innr public final static Write
meth public !varargs static dev.tidemark.beam.TidemarkIO$Commit commit(dev.tidemark.beam.StagedWrite[])
meth public static dev.tidemark.beam.TidemarkIO$Read read(dev.tidemark.api.Tidemark,java.lang.String,java.lang.String)
meth public static dev.tidemark.beam.TidemarkIO$Write append(dev.tidemark.api.Tidemark,java.lang.String,java.lang.String)
meth public static dev.tidemark.beam.TidemarkIO$Write merge(dev.tidemark.api.Tidemark,java.lang.String,java.lang.String)
supr java.lang.Object

CLSS public final static dev.tidemark.beam.TidemarkIO$Commit
 outer dev.tidemark.beam.TidemarkIO
meth public dev.tidemark.beam.TidemarkIO$Commit after(org.apache.beam.sdk.values.PCollection<?>)
meth public java.util.Map<org.apache.beam.sdk.values.TupleTag<?>,org.apache.beam.sdk.values.PValue> getAdditionalInputs()
meth public org.apache.beam.sdk.values.PCollection<java.lang.Void> expand(org.apache.beam.sdk.values.PInput)
supr org.apache.beam.sdk.transforms.PTransform<org.apache.beam.sdk.values.PInput,org.apache.beam.sdk.values.PCollection<java.lang.Void>>
hfds serialVersionUID,signals,writes

CLSS public final static dev.tidemark.beam.TidemarkIO$Read
 outer dev.tidemark.beam.TidemarkIO
meth public dev.tidemark.beam.IncrementalRead expand(org.apache.beam.sdk.values.PBegin)
meth public dev.tidemark.beam.TidemarkIO$Read withCursor(java.lang.String)
meth public dev.tidemark.beam.TidemarkIO$Read withLookback(java.time.Duration)
meth public dev.tidemark.beam.TidemarkIO$Read withMaxWindow(java.time.Duration)
meth public dev.tidemark.beam.TidemarkIO$Read withNewFilesOnly()
meth public dev.tidemark.beam.TidemarkIO$Read withSettings(java.util.Map<java.lang.String,?>)
supr org.apache.beam.sdk.transforms.PTransform<org.apache.beam.sdk.values.PBegin,dev.tidemark.beam.IncrementalRead>
hfds serialVersionUID,settings

CLSS public final static dev.tidemark.beam.TidemarkIO$Write
 outer dev.tidemark.beam.TidemarkIO
meth public !varargs dev.tidemark.beam.TidemarkIO$Write withKeys(java.lang.String[])
meth public !varargs dev.tidemark.beam.TidemarkIO$Write withOrderBy(java.lang.String[])
meth public dev.tidemark.beam.StagedWrite expand(org.apache.beam.sdk.values.PCollection<org.apache.beam.sdk.values.Row>)
meth public dev.tidemark.beam.TidemarkIO$Write withNumShards(int)
meth public dev.tidemark.beam.TidemarkIO$Write withSettings(java.util.Map<java.lang.String,?>)
supr org.apache.beam.sdk.transforms.PTransform<org.apache.beam.sdk.values.PCollection<org.apache.beam.sdk.values.Row>,dev.tidemark.beam.StagedWrite>
hfds serialVersionUID,settings,shards

CLSS abstract interface dev.tidemark.beam.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public abstract interface java.io.Serializable

CLSS public java.lang.Object
cons public init()
meth protected java.lang.Object clone() throws java.lang.CloneNotSupportedException
meth protected void finalize() throws java.lang.Throwable
 anno 0 java.lang.Deprecated(boolean forRemoval=false, java.lang.String since="9")
meth public boolean equals(java.lang.Object)
meth public final java.lang.Class<?> getClass()
meth public final void notify()
meth public final void notifyAll()
meth public final void wait() throws java.lang.InterruptedException
meth public final void wait(long) throws java.lang.InterruptedException
meth public final void wait(long,int) throws java.lang.InterruptedException
meth public int hashCode()
meth public java.lang.String toString()

CLSS public abstract interface java.lang.annotation.Annotation
meth public abstract boolean equals(java.lang.Object)
meth public abstract int hashCode()
meth public abstract java.lang.Class<? extends java.lang.annotation.Annotation> annotationType()
meth public abstract java.lang.String toString()

CLSS public abstract interface !annotation java.lang.annotation.Documented
 anno 0 java.lang.annotation.Documented()
 anno 0 java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy value=RUNTIME)
 anno 0 java.lang.annotation.Target(java.lang.annotation.ElementType[] value=[ANNOTATION_TYPE])
intf java.lang.annotation.Annotation

CLSS public abstract interface !annotation java.lang.annotation.Retention
 anno 0 java.lang.annotation.Documented()
 anno 0 java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy value=RUNTIME)
 anno 0 java.lang.annotation.Target(java.lang.annotation.ElementType[] value=[ANNOTATION_TYPE])
intf java.lang.annotation.Annotation
meth public abstract java.lang.annotation.RetentionPolicy value()

CLSS public abstract interface !annotation java.lang.annotation.Target
 anno 0 java.lang.annotation.Documented()
 anno 0 java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy value=RUNTIME)
 anno 0 java.lang.annotation.Target(java.lang.annotation.ElementType[] value=[ANNOTATION_TYPE])
intf java.lang.annotation.Annotation
meth public abstract java.lang.annotation.ElementType[] value()

CLSS public abstract org.apache.beam.sdk.transforms.PTransform
intf java.io.Serializable
intf org.apache.beam.sdk.transforms.display.HasDisplayData
supr java.lang.Object

CLSS public abstract interface org.apache.beam.sdk.transforms.display.HasDisplayData

CLSS public abstract interface org.apache.beam.sdk.values.PInput

CLSS public abstract interface org.apache.beam.sdk.values.POutput

CLSS public abstract interface !annotation org.jspecify.annotations.NullMarked
 anno 0 java.lang.annotation.Documented()
 anno 0 java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy value=RUNTIME)
 anno 0 java.lang.annotation.Target(java.lang.annotation.ElementType[] value=[MODULE, PACKAGE, TYPE, METHOD, CONSTRUCTOR])
intf java.lang.annotation.Annotation

