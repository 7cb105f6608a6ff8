#Signature file v4.1
#Version 1.0

CLSS public abstract interface dev.tidemark.spi.ConnectorFactory
meth public abstract dev.tidemark.spi.Sink sink(dev.tidemark.spi.spec.WriteSpec)
meth public abstract dev.tidemark.spi.Source source(dev.tidemark.spi.spec.ReadSpec)
meth public abstract java.lang.String name()
meth public abstract java.util.List<dev.tidemark.spi.config.Option<?>> connectionOptions()
meth public abstract java.util.Set<dev.tidemark.spi.spec.Capability> capabilities()
meth public boolean passesWireFormat(dev.tidemark.spi.type.Column)
meth public dev.tidemark.spi.DataLocation locate(dev.tidemark.spi.spec.ConnectionSpec)
meth public dev.tidemark.spi.spec.ReadSpec readBack(dev.tidemark.spi.spec.WriteSpec)
meth public dev.tidemark.spi.spec.WriteSpec coordinate(dev.tidemark.spi.spec.WriteSpec,java.util.List<dev.tidemark.spi.spec.WriteSpec>)
meth public java.util.List<dev.tidemark.spi.config.Option<?>> readOptions()
meth public java.util.List<dev.tidemark.spi.config.Option<?>> writeOptions()
meth public void checkReadOnCluster(dev.tidemark.spi.spec.ReadSpec)
meth public void warmUp()

CLSS public abstract interface dev.tidemark.spi.SupportsChangeLog
meth public abstract dev.tidemark.spi.log.ChangeLog log(dev.tidemark.spi.spec.ReadSpec,java.lang.String)
meth public dev.tidemark.spi.type.Column asLogged(dev.tidemark.spi.type.Column)

CLSS public abstract dev.tidemark.spi.testing.ConnectorContract
fld protected dev.tidemark.spi.Sink sink
fld protected dev.tidemark.spi.testing.ConnectorUnderTest specs
fld protected java.nio.file.Path folder
 anno 0 org.junit.jupiter.api.io.TempDir(java.lang.Class<? extends org.junit.jupiter.api.io.TempDirFactory> factory=class org.junit.jupiter.api.io.TempDirFactory, org.junit.jupiter.api.io.CleanupMode cleanup=DEFAULT)
fld public final static dev.tidemark.spi.type.Schema PAIRS
supr java.lang.Object

CLSS public final dev.tidemark.spi.testing.ConnectorUnderTest
supr java.lang.Record
hfds PLACE,connection,folder

CLSS public final dev.tidemark.spi.testing.InMemoryConnector
cons public init()
intf dev.tidemark.spi.ConnectorFactory
intf dev.tidemark.spi.SupportsChangeLog
meth public dev.tidemark.spi.Sink sink(dev.tidemark.spi.spec.WriteSpec)
meth public dev.tidemark.spi.Source source(dev.tidemark.spi.spec.ReadSpec)
meth public dev.tidemark.spi.log.ChangeLog log(dev.tidemark.spi.spec.ReadSpec,java.lang.String)
meth public java.lang.String name()
meth public java.util.List<dev.tidemark.spi.config.Option<?>> connectionOptions()
meth public java.util.Set<dev.tidemark.spi.spec.Capability> capabilities()
supr java.lang.Object
hfds DATABASE

CLSS public final dev.tidemark.spi.testing.InMemoryDatabase
intf java.lang.AutoCloseable
supr java.lang.Object

CLSS public final dev.tidemark.spi.testing.InMemoryDatabase$Transaction
 outer dev.tidemark.spi.testing.InMemoryDatabase
meth public !varargs dev.tidemark.spi.testing.InMemoryDatabase$Transaction delete(java.lang.String,java.lang.String[])
meth public !varargs dev.tidemark.spi.testing.InMemoryDatabase$Transaction put(java.lang.String,java.lang.String[])
meth public dev.tidemark.spi.testing.InMemoryDatabase$Transaction truncate(java.lang.String)
meth public void commit()
meth public void rollback()
supr java.lang.Object
hfds changes,id

CLSS public abstract dev.tidemark.spi.testing.MergeContract
fld protected final java.util.List warnings
fld protected final static dev.tidemark.spi.SinkLoad$Merge BY_KEY
supr dev.tidemark.spi.testing.ConnectorContract

CLSS public final dev.tidemark.spi.testing.SampleBatches
fld public final static java.util.List<java.lang.String> FLAT
meth public !varargs static dev.tidemark.spi.batch.Batch of(dev.tidemark.spi.type.Schema,java.lang.String[])
meth public static dev.tidemark.spi.batch.Batch random(dev.tidemark.spi.type.Schema,java.util.Random,int)
meth public static dev.tidemark.spi.batch.Batch random(dev.tidemark.spi.type.Schema,java.util.Random,int,boolean)
meth public static dev.tidemark.spi.type.Schema schema(java.util.List<java.lang.String>)
meth public static java.util.List<java.lang.String> text(dev.tidemark.spi.batch.Batch)
meth public static void insertAsText(java.sql.Connection,java.lang.String,java.util.List<java.lang.String>,dev.tidemark.spi.batch.Batch) throws java.sql.SQLException
supr java.lang.Object

CLSS abstract interface dev.tidemark.spi.testing.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public abstract interface java.lang.AutoCloseable
meth public abstract void close() throws java.lang.Exception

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

CLSS public abstract interface !annotation org.jspecify.annotations.NullMarked
 anno 0 java.lang.annotation.Documented()
 anno 0 java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy value=RUNTIME)
 anno 0 java.lang.annotation.Target(java.lang.annotation.ElementType[] value=[MODULE, PACKAGE, TYPE, METHOD, CONSTRUCTOR])
intf java.lang.annotation.Annotation

