#Signature file v4.1
#Version 1.0

CLSS public final dev.tidemark.api.FlowResult
supr java.lang.Record

CLSS public abstract interface dev.tidemark.api.RunListener
intf dev.tidemark.spi.progress.ProgressListener
meth public void flowFinished(dev.tidemark.api.FlowResult)
meth public void flowStarted(java.util.List<java.lang.String>,java.util.List<java.lang.String>)
meth public void jobDetached(java.lang.String,java.util.Optional<java.lang.String>,java.util.List<java.lang.String>)
meth public void runStarted(java.lang.String,java.util.List<java.lang.String>)

CLSS public final dev.tidemark.api.RunRequest
supr java.lang.Object

CLSS public final dev.tidemark.api.RunResult
cons public init(java.lang.String,java.util.List<dev.tidemark.api.FlowResult>,java.util.List<dev.tidemark.spi.problem.Problem>,java.time.Duration)
meth public dev.tidemark.api.SinkResult sink(java.lang.String)
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public int exitCode()
meth public java.lang.String runId()
meth public java.time.Duration duration()
meth public java.util.List<dev.tidemark.api.FlowResult> flows()
meth public java.util.List<dev.tidemark.api.SinkResult> sinks()
meth public java.util.List<dev.tidemark.api.SourceResult> sources()
meth public java.util.List<dev.tidemark.spi.problem.Problem> errors()
meth public java.util.List<dev.tidemark.spi.problem.Problem> warnings()
supr java.lang.Record
hfds duration,flows,runId,warnings

CLSS public final dev.tidemark.api.SinkResult
cons public init(java.lang.String,dev.tidemark.api.Status,long,long,long,java.util.List<dev.tidemark.api.SourceResult>)
meth public dev.tidemark.api.Status status()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String name()
meth public java.util.List<dev.tidemark.api.SourceResult> sources()
meth public long deleted()
meth public long inserted()
meth public long updated()
supr java.lang.Record
hfds deleted,inserted,name,sources,status,updated

CLSS public final dev.tidemark.api.SourceResult
supr java.lang.Record

CLSS public final !enum dev.tidemark.api.Status
fld public final static dev.tidemark.api.Status FAILED
fld public final static dev.tidemark.api.Status SKIPPED
fld public final static dev.tidemark.api.Status SUCCESS
meth public static dev.tidemark.api.Status valueOf(java.lang.String)
meth public static dev.tidemark.api.Status[] values()
supr java.lang.Enum<dev.tidemark.api.Status>

CLSS public final dev.tidemark.api.Tidemark
innr public final static Builder
meth public dev.tidemark.api.RunResult run(dev.tidemark.api.RunRequest)
meth public dev.tidemark.api.RunResult run(dev.tidemark.api.RunRequest,dev.tidemark.api.RunListener)
meth public dev.tidemark.api.Tidemark on(dev.tidemark.pipelines.runner.RunnerAdapter,java.util.function.UnaryOperator<dev.tidemark.engine.backend.Backends>,dev.tidemark.project.unattended.RunSeries)
 anno 0 org.apache.beam.sdk.annotations.Internal()
meth public dev.tidemark.project.ExternalFlows externalFlows()
 anno 0 org.apache.beam.sdk.annotations.Internal()
meth public static dev.tidemark.api.Tidemark open(java.nio.file.Path)
meth public static dev.tidemark.api.Tidemark$Builder builder(java.lang.String)
supr java.lang.Object
hfds backends,project,runner,series

CLSS public final static dev.tidemark.api.Tidemark$Builder
 outer dev.tidemark.api.Tidemark
meth public dev.tidemark.api.Tidemark build()
meth public dev.tidemark.api.Tidemark$Builder connection(java.lang.String,java.util.Map<java.lang.String,?>)
meth public dev.tidemark.api.Tidemark$Builder directory(java.nio.file.Path)
meth public dev.tidemark.api.Tidemark$Builder pipeline(java.lang.String,java.lang.String)
meth public dev.tidemark.api.Tidemark$Builder state(java.util.Map<java.lang.String,?>)
supr java.lang.Object
hfds connections,directory,pipelines,settings

CLSS abstract interface dev.tidemark.api.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public abstract interface dev.tidemark.spi.progress.ProgressListener
meth public boolean isCancelled()
meth public void changesRead(java.lang.String,long)
meth public void publishing(java.lang.String)
meth public void requireNotCancelled()
meth public void rowsExpected(java.lang.String,long)
meth public void rowsRead(java.lang.String,long)
meth public void splitsRead(java.lang.String,int)
meth public void warn(dev.tidemark.spi.problem.Problem)

CLSS public abstract interface java.io.Serializable

CLSS public abstract interface java.lang.Comparable<%0 extends java.lang.Object>
meth public abstract int compareTo({java.lang.Comparable%0})

CLSS public abstract java.lang.Enum<%0 extends java.lang.Enum<{java.lang.Enum%0}>>
cons protected init(java.lang.String,int)
innr public final static EnumDesc
intf java.io.Serializable
intf java.lang.Comparable<{java.lang.Enum%0}>
intf java.lang.constant.Constable
meth protected final java.lang.Object clone() throws java.lang.CloneNotSupportedException
meth protected final void finalize()
meth public final boolean equals(java.lang.Object)
meth public final int compareTo({java.lang.Enum%0})
meth public final int hashCode()
meth public final int ordinal()
meth public final java.lang.Class<{java.lang.Enum%0}> getDeclaringClass()
meth public final java.lang.String name()
meth public final java.util.Optional<java.lang.Enum$EnumDesc<{java.lang.Enum%0}>> describeConstable()
meth public java.lang.String toString()
meth public static <%0 extends java.lang.Enum<{%%0}>> {%%0} valueOf(java.lang.Class<{%%0}>,java.lang.String)
supr java.lang.Object
hfds name,ordinal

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

CLSS public abstract java.lang.Record
cons protected init()
meth public abstract boolean equals(java.lang.Object)
meth public abstract int hashCode()
meth public abstract java.lang.String toString()
supr java.lang.Object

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

CLSS public abstract interface java.lang.constant.Constable
meth public abstract java.util.Optional<? extends java.lang.constant.ConstantDesc> describeConstable()

CLSS public abstract interface !annotation org.jspecify.annotations.NullMarked
 anno 0 java.lang.annotation.Documented()
 anno 0 java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy value=RUNTIME)
 anno 0 java.lang.annotation.Target(java.lang.annotation.ElementType[] value=[MODULE, PACKAGE, TYPE, METHOD, CONSTRUCTOR])
intf java.lang.annotation.Annotation

