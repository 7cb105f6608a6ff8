#Signature file v4.1
#Version 1.0

CLSS public final dev.tidemark.spi.AuditColumns
fld public final static dev.tidemark.spi.type.Column LOADED_AT
fld public final static dev.tidemark.spi.type.Column RUN_ID
fld public final static dev.tidemark.spi.type.Column SOURCE_FILE
supr java.lang.Object

CLSS public final dev.tidemark.spi.CommandScope
intf java.lang.AutoCloseable
meth public static boolean atEnd(java.lang.Runnable)
meth public static dev.tidemark.spi.CommandScope open()
meth public void close()
supr java.lang.Object
hfds CLEAN_UPS,open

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

CLSS public abstract interface dev.tidemark.spi.DataLocation
innr public final static Bucket
innr public final static Embedded
innr public final static Folder
innr public final static Host

CLSS public final dev.tidemark.spi.DataLocation$Bucket
intf dev.tidemark.spi.DataLocation
supr java.lang.Record

CLSS public final static dev.tidemark.spi.DataLocation$Embedded
 outer dev.tidemark.spi.DataLocation
cons public init()
intf dev.tidemark.spi.DataLocation
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
supr java.lang.Record

CLSS public final static dev.tidemark.spi.DataLocation$Folder
 outer dev.tidemark.spi.DataLocation
cons public init(java.nio.file.Path)
intf dev.tidemark.spi.DataLocation
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.nio.file.Path root()
supr java.lang.Record
hfds root

CLSS public final static dev.tidemark.spi.DataLocation$Host
 outer dev.tidemark.spi.DataLocation
cons public init(java.lang.String)
cons public init(java.lang.String,java.util.List<java.nio.file.Path>)
intf dev.tidemark.spi.DataLocation
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String address()
meth public java.util.List<java.nio.file.Path> driverJars()
supr java.lang.Record
hfds address,driverJars

CLSS public abstract interface dev.tidemark.spi.JdbcLink
intf java.lang.AutoCloseable
meth public abstract java.sql.Connection connection()
meth public abstract void close()
meth public boolean isPooled()
meth public void beginWithTimeouts() throws java.sql.SQLException

CLSS public abstract interface dev.tidemark.spi.RowChecksums
fld public final static int BUCKETS = 256

CLSS public final static dev.tidemark.spi.RowChecksums$Sum
 outer dev.tidemark.spi.RowChecksums
cons public init(long,java.lang.String)
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String hashes()
meth public long rows()
supr java.lang.Record
hfds hashes,rows

CLSS public final dev.tidemark.spi.RowCounts
cons public init(long,long,long,long)
fld public final static dev.tidemark.spi.RowCounts NONE
intf java.io.Serializable
meth public dev.tidemark.spi.RowCounts plus(dev.tidemark.spi.RowCounts)
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public long deleted()
meth public long inserted()
meth public long superseded()
meth public long updated()
supr java.lang.Record
hfds deleted,inserted,superseded,updated

CLSS public final dev.tidemark.spi.RowSecurityFilter
cons public init(java.lang.String,java.lang.String,boolean,java.lang.String)
cons public init(java.lang.String,java.lang.String,boolean,java.lang.String,boolean)
meth public boolean admitsNoRow()
meth public boolean hidesEveryRow()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String cause()
meth public java.lang.String definition()
meth public java.lang.String fix()
supr java.lang.Record
hfds admitsNoRow,cause,definition,fix,hidesEveryRow

CLSS public final dev.tidemark.spi.ScanRequest
intf java.io.Serializable
supr java.lang.Record

CLSS public final dev.tidemark.spi.SchemaChangeWarnings
meth public static dev.tidemark.spi.problem.Problem added(dev.tidemark.spi.spec.WriteSpec,dev.tidemark.spi.SinkLoad,java.lang.String,java.lang.String)
meth public static dev.tidemark.spi.problem.Problem widened(dev.tidemark.spi.spec.WriteSpec,java.lang.String,java.lang.String,java.lang.String)
supr java.lang.Object

CLSS public abstract interface dev.tidemark.spi.Sink
fld public final static int TASK_ROUNDS = 3
intf java.lang.AutoCloseable
meth public abstract dev.tidemark.spi.RowCounts publish(dev.tidemark.spi.SinkLoad,java.util.List<dev.tidemark.spi.StagingReceipt>,java.lang.String)
meth public abstract dev.tidemark.spi.SinkLedger ledger()
meth public abstract dev.tidemark.spi.StagingWriter stage(dev.tidemark.spi.SinkLoad,int)
meth public abstract java.util.Optional<dev.tidemark.spi.RowCounts> abandon(dev.tidemark.spi.SinkLoad)
meth public abstract void close()
meth public abstract void prepare(dev.tidemark.spi.SinkLoad)
meth public abstract void removeStaging()
meth public java.util.List<dev.tidemark.spi.problem.Problem> check(dev.tidemark.spi.SinkLoad)
meth public java.util.List<java.lang.String> pendingTasks(dev.tidemark.spi.SinkLoad,java.util.List<dev.tidemark.spi.StagingReceipt>)
meth public void checkAccess()
meth public void runTask(dev.tidemark.spi.SinkLoad,java.lang.String)

CLSS public final dev.tidemark.spi.SinkLedger
supr java.lang.Record

CLSS public final dev.tidemark.spi.SinkLoad
intf java.io.Serializable
supr java.lang.Record

CLSS public final static dev.tidemark.spi.SinkLoad$Merge
 outer dev.tidemark.spi.SinkLoad
cons public init(java.util.List<java.lang.String>,java.util.List<java.lang.String>,boolean,boolean)
intf java.io.Serializable
meth public boolean keepsHigher()
meth public boolean refusesRepeats()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.util.List<java.lang.String> keys()
meth public java.util.List<java.lang.String> orderBy()
supr java.lang.Record
hfds keepsHigher,keys,orderBy,refusesRepeats

CLSS public final static dev.tidemark.spi.SinkLoad$Reload
 outer dev.tidemark.spi.SinkLoad
cons public init(java.lang.String,dev.tidemark.spi.cursor.CursorType,java.lang.String,java.lang.String)
intf java.io.Serializable
meth public dev.tidemark.spi.cursor.CursorType type()
meth public dev.tidemark.spi.cursor.Interval interval()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String column()
meth public java.lang.String first()
meth public java.lang.String last()
supr java.lang.Record
hfds column,first,last,type

CLSS public final static dev.tidemark.spi.SinkLoad$Tracking
 outer dev.tidemark.spi.SinkLoad
cons public init(dev.tidemark.spi.spec.OnDelete,boolean,boolean,long,boolean)
intf java.io.Serializable
meth public boolean history()
meth public boolean replays()
meth public boolean sweeps()
meth public dev.tidemark.spi.spec.OnDelete onDelete()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public long micros()
supr java.lang.Record
hfds history,micros,onDelete,replays,sweeps

CLSS public abstract interface dev.tidemark.spi.Source
innr public final static Description
innr public final static Splits
innr public final static Transaction
intf java.lang.AutoCloseable
meth public abstract dev.tidemark.spi.Source$Description describe()
meth public abstract dev.tidemark.spi.Source$Splits split(dev.tidemark.spi.ScanRequest,int,int)
meth public abstract dev.tidemark.spi.batch.BatchReader read(dev.tidemark.spi.ScanRequest,java.lang.String)
meth public abstract void close()
meth public boolean scansFromBound()
meth public java.util.List<dev.tidemark.spi.problem.Problem> cursorWarnings(dev.tidemark.spi.cursor.Cursor)
meth public java.util.Optional<dev.tidemark.spi.RowChecksums> checksums()
meth public java.util.Optional<dev.tidemark.spi.RowSecurityFilter> rowFilter()
meth public java.util.Optional<dev.tidemark.spi.SourceFolder> folder()
meth public java.util.Optional<dev.tidemark.spi.cursor.CursorStatistics> cursorStatistics(dev.tidemark.spi.cursor.Cursor)
meth public java.util.Optional<dev.tidemark.spi.cursor.RowVersionCounter> rowVersions(dev.tidemark.spi.cursor.Cursor)
meth public java.util.Optional<java.lang.String> exportSnapshot()
meth public java.util.Optional<java.time.ZonedDateTime> now()
meth public java.util.Set<dev.tidemark.spi.Source$Transaction> openTransactions()

CLSS public final static dev.tidemark.spi.Source$Description
 outer dev.tidemark.spi.Source
cons public init(dev.tidemark.spi.type.Schema,java.util.List<java.lang.String>,java.util.List<java.lang.String>,java.lang.String,java.util.List<dev.tidemark.spi.problem.Problem>)
cons public init(dev.tidemark.spi.type.Schema,java.util.List<java.lang.String>,java.util.List<java.lang.String>,java.lang.String,java.util.List<dev.tidemark.spi.problem.Problem>,java.util.List<java.lang.String>)
meth public dev.tidemark.spi.type.Schema columns()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String origin()
meth public java.util.List<dev.tidemark.spi.problem.Problem> warnings()
meth public java.util.List<java.lang.String> masked()
meth public java.util.List<java.lang.String> primaryKey()
meth public java.util.List<java.lang.String> splitBy()
supr java.lang.Record
hfds columns,masked,origin,primaryKey,splitBy,warnings

CLSS public final static dev.tidemark.spi.Source$Splits
 outer dev.tidemark.spi.Source
cons public init(java.util.List<java.lang.String>,long)
cons public init(java.util.List<java.lang.String>,long,boolean)
meth public boolean needSnapshot()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.util.List<java.lang.String> ids()
meth public long estimatedRows()
meth public static dev.tidemark.spi.Source$Splits whole(long)
supr java.lang.Record
hfds estimatedRows,ids,needSnapshot

CLSS public final dev.tidemark.spi.Source$Transaction
supr java.lang.Record

CLSS public final dev.tidemark.spi.SourceFile
cons public init(java.lang.String,long,java.time.Instant,java.lang.String)
cons public init(java.lang.String,long,java.time.Instant,java.lang.String,java.time.Instant)
fld public final static java.util.Comparator<dev.tidemark.spi.SourceFile> ORDER
meth public boolean hasHadTimestamp(long)
meth public dev.tidemark.spi.SourceFile asWritten()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String name()
meth public java.lang.String version()
meth public java.time.Instant modified()
meth public java.time.Instant updated()
meth public long micros()
meth public long size()
supr java.lang.Record
hfds modified,name,size,updated,version

CLSS public abstract interface dev.tidemark.spi.SourceFolder
innr public final static Contents
innr public final static FileChanged
meth public abstract dev.tidemark.spi.Source$Splits split(java.util.List<dev.tidemark.spi.SourceFile>,int,int)
meth public abstract dev.tidemark.spi.SourceFolder$Contents describe(java.util.List<dev.tidemark.spi.SourceFile>,java.lang.String)
meth public abstract java.lang.String origin()
meth public abstract java.util.List<dev.tidemark.spi.SourceFile> list()

CLSS public final static dev.tidemark.spi.SourceFolder$Contents
 outer dev.tidemark.spi.SourceFolder
cons public init(dev.tidemark.spi.Source$Description,java.lang.String,java.util.Set<java.lang.String>)
meth public dev.tidemark.spi.Source$Description description()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String schemaMemo()
meth public java.util.Set<java.lang.String> changedFiles()
supr java.lang.Record
hfds changedFiles,description,schemaMemo

CLSS public final static dev.tidemark.spi.SourceFolder$FileChanged
 outer dev.tidemark.spi.SourceFolder
cons public init(java.lang.String)
supr java.lang.RuntimeException
hfds serialVersionUID

CLSS public final dev.tidemark.spi.StagingReceipt
cons public init(int,java.lang.String,long,long)
intf java.io.Serializable
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public int split()
meth public java.lang.String location()
meth public long bytes()
meth public long rows()
meth public static long totalRows(java.util.List<dev.tidemark.spi.StagingReceipt>)
supr java.lang.Record
hfds bytes,location,rows,split

CLSS public abstract interface dev.tidemark.spi.StagingWriter
intf java.lang.AutoCloseable
meth public abstract dev.tidemark.spi.StagingReceipt finish()
meth public abstract void close()
meth public abstract void write(dev.tidemark.spi.batch.Batch)

CLSS public abstract interface dev.tidemark.spi.SupportsChangeLog
meth public abstract dev.tidemark.spi.log.ChangeLog log(dev.tidemark.spi.spec.ReadSpec,java.lang.String)
meth public dev.tidemark.spi.type.Column asLogged(dev.tidemark.spi.type.Column)

CLSS public abstract interface dev.tidemark.spi.SupportsCompaction
innr public final static Request
innr public final static Result
meth public abstract dev.tidemark.spi.SupportsCompaction$Result compact(dev.tidemark.spi.spec.WriteSpec,dev.tidemark.spi.SupportsCompaction$Request)

CLSS public final dev.tidemark.spi.SupportsCompaction$Request
supr java.lang.Record

CLSS public final static dev.tidemark.spi.SupportsCompaction$Result
 outer dev.tidemark.spi.SupportsCompaction
cons public init(long,long,long,long)
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public long filesDeleted()
meth public long filesRewritten()
meth public long filesWritten()
meth public long versionsExpired()
supr java.lang.Record
hfds filesDeleted,filesRewritten,filesWritten,versionsExpired

CLSS public abstract interface dev.tidemark.spi.SupportsDiscovery
innr public abstract interface static Catalog
innr public final static Table
innr public final static UrlSettings
meth public abstract dev.tidemark.spi.SupportsDiscovery$Catalog catalog(dev.tidemark.spi.spec.ConnectionSpec)
meth public abstract java.util.List<java.lang.String> urlPrefixes()
meth public abstract java.util.Optional<dev.tidemark.spi.SupportsDiscovery$UrlSettings> parseUrl(java.lang.String)
meth public java.util.Optional<dev.tidemark.spi.SupportsDiscovery$UrlSettings> parseUrl(java.lang.String,java.nio.file.Path)

CLSS public abstract interface static dev.tidemark.spi.SupportsDiscovery$Catalog
 outer dev.tidemark.spi.SupportsDiscovery
intf java.lang.AutoCloseable
meth public abstract java.util.List<dev.tidemark.spi.SupportsDiscovery$Table> tables()
meth public abstract java.util.Set<java.lang.String> requiredColumns(dev.tidemark.spi.SupportsDiscovery$Table)
meth public abstract void close()
meth public java.util.List<dev.tidemark.spi.spec.TableConstraints$Index> indexes(dev.tidemark.spi.SupportsDiscovery$Table)
meth public java.util.Map<java.lang.String,dev.tidemark.spi.spec.TableConstraints$EnumType> enums(dev.tidemark.spi.SupportsDiscovery$Table)

CLSS public final static dev.tidemark.spi.SupportsDiscovery$Table
 outer dev.tidemark.spi.SupportsDiscovery
cons public init(java.lang.String,java.lang.String,java.lang.String,boolean,boolean)
meth public boolean hasUniqueKey()
meth public boolean inDefaultSchema()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String entity()
meth public java.lang.String name()
meth public java.lang.String schema()
supr java.lang.Record
hfds entity,hasUniqueKey,inDefaultSchema,name,schema

CLSS public final static dev.tidemark.spi.SupportsDiscovery$UrlSettings
 outer dev.tidemark.spi.SupportsDiscovery
cons public init(java.util.Map<java.lang.String,java.lang.String>,java.lang.String,java.util.List<java.lang.String>)
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public java.lang.String password()
meth public java.lang.String toString()
meth public java.util.List<java.lang.String> schemas()
meth public java.util.Map<java.lang.String,java.lang.String> settings()
supr java.lang.Record
hfds password,schemas,settings

CLSS public abstract interface dev.tidemark.spi.SupportsFileStore
meth public abstract dev.tidemark.spi.file.FileStore store(dev.tidemark.spi.spec.ConnectionSpec)
meth public java.util.Optional<java.lang.String> uriScheme()

CLSS public abstract interface dev.tidemark.spi.SupportsForeignKeys
innr public final static Delivery
innr public final static ForeignKey
meth public abstract java.util.List<dev.tidemark.spi.RowCounts> publishTogether(java.util.List<dev.tidemark.spi.SupportsForeignKeys$Delivery>)
meth public abstract java.util.List<dev.tidemark.spi.SupportsForeignKeys$ForeignKey> foreignKeys(java.util.List<dev.tidemark.spi.spec.WriteSpec>)

CLSS public final static dev.tidemark.spi.SupportsForeignKeys$Delivery
 outer dev.tidemark.spi.SupportsForeignKeys
cons public init(dev.tidemark.spi.spec.WriteSpec,dev.tidemark.spi.SinkLoad,java.util.List<dev.tidemark.spi.StagingReceipt>,java.lang.String)
meth public dev.tidemark.spi.SinkLoad load()
meth public dev.tidemark.spi.spec.WriteSpec write()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String position()
meth public java.util.List<dev.tidemark.spi.StagingReceipt> receipts()
supr java.lang.Record
hfds load,position,receipts,write

CLSS public final static dev.tidemark.spi.SupportsForeignKeys$ForeignKey
 outer dev.tidemark.spi.SupportsForeignKeys
cons public init(dev.tidemark.spi.spec.EntityKey,dev.tidemark.spi.spec.EntityKey,boolean,java.lang.String)
meth public boolean deferrable()
meth public dev.tidemark.spi.spec.EntityKey child()
meth public dev.tidemark.spi.spec.EntityKey parent()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String deferStatement()
supr java.lang.Record
hfds child,deferStatement,deferrable,parent

CLSS public abstract interface dev.tidemark.spi.SupportsJdbc
meth public abstract dev.tidemark.spi.JdbcLink link(dev.tidemark.spi.spec.ConnectionSpec)

CLSS public abstract interface dev.tidemark.spi.SupportsOverlap
meth public abstract java.lang.String storeName(dev.tidemark.spi.spec.ConnectionSpec)

CLSS public final dev.tidemark.spi.TrackingColumns
fld public final static dev.tidemark.spi.type.Column DELETED_AT
fld public final static dev.tidemark.spi.type.Column IS_CURRENT
fld public final static dev.tidemark.spi.type.Column VALID_FROM
fld public final static dev.tidemark.spi.type.Column VALID_TO
meth public static dev.tidemark.spi.problem.TidemarkException notAHistoryTable(java.lang.String)
meth public static dev.tidemark.spi.type.Column deletedAt(java.util.Set<java.lang.String>)
meth public static dev.tidemark.spi.type.Schema of(dev.tidemark.spi.SinkLoad,java.util.Set<java.lang.String>)
meth public static void requireFreeNames(dev.tidemark.spi.SinkLoad,dev.tidemark.spi.spec.WriteSpec)
supr java.lang.Object
hfds PZ_DELETED_AT

CLSS public final dev.tidemark.spi.batch.Batch
cons public init(dev.tidemark.spi.type.Schema)
cons public init(dev.tidemark.spi.type.Schema,java.util.List<dev.tidemark.spi.batch.Vector>)
fld public final static int MAX_BYTES = 8388608
fld public final static int MAX_ROWS = 16384
meth public boolean isFull()
meth public dev.tidemark.spi.batch.Batch pick(dev.tidemark.spi.type.Schema)
meth public dev.tidemark.spi.batch.Batch where(java.util.function.IntPredicate)
meth public dev.tidemark.spi.batch.Vector vector(int)
meth public dev.tidemark.spi.type.Schema schema()
meth public int rows()
meth public long bytes()
meth public void addRow(dev.tidemark.spi.batch.Batch,int)
meth public void addRows(dev.tidemark.spi.batch.Batch,java.util.function.IntPredicate)
meth public void clear()
supr java.lang.Object
hfds schema,vectors

CLSS public final dev.tidemark.spi.batch.BatchConverter
cons public init(dev.tidemark.spi.type.Schema,java.lang.String)
meth public dev.tidemark.spi.batch.Batch apply(dev.tidemark.spi.batch.Batch)
supr java.lang.Object
hfds converted,fix

CLSS public abstract interface dev.tidemark.spi.batch.BatchReader
intf java.lang.AutoCloseable

CLSS public final dev.tidemark.spi.batch.DateTimes
fld public final static long INFINITE_DAYS = 2147483647
fld public final static long INFINITE_MICROS = 9223372036854775807
fld public final static long MICROS_PER_DAY = 86400000000
innr public final static Parsed
meth public static java.lang.String date(long)
meth public static java.lang.String time(long)
meth public static java.lang.String timestamp(long,char,boolean)
meth public static java.util.Optional<dev.tidemark.spi.batch.DateTimes$Parsed> parse(java.lang.String)
meth public static java.util.Optional<dev.tidemark.spi.batch.DateTimes$Parsed> parse(java.lang.String,java.time.format.DateTimeFormatter)
meth public static java.util.Optional<java.time.format.DateTimeFormatter> format(java.lang.String)
supr java.lang.Object
hfds ISO,MICROS_PER_SECOND,NANOS_PER_MICRO

CLSS public final dev.tidemark.spi.batch.DateTimes$Parsed
supr java.lang.Record

CLSS public final dev.tidemark.spi.batch.JsonText
fld public final static com.fasterxml.jackson.core.JsonFactory FACTORY
meth public static boolean isValid(java.lang.String)
meth public static java.lang.String copy(com.fasterxml.jackson.core.JsonParser) throws java.io.IOException
supr java.lang.Object

CLSS public final dev.tidemark.spi.batch.LargeValueErrors
meth public static boolean canBeLarge(dev.tidemark.spi.type.DataType)
meth public static dev.tidemark.spi.batch.ValueException pastLimit(long)
meth public static dev.tidemark.spi.problem.TidemarkException outOfMemory(dev.tidemark.spi.type.Schema,java.lang.OutOfMemoryError)
meth public static dev.tidemark.spi.problem.TidemarkException refused(java.lang.String,long)
supr java.lang.Object
hfds COLUMNS_SHOWN,LEAVE_OUT,RAISE_HEAP

CLSS public final dev.tidemark.spi.batch.ValueException
supr java.lang.RuntimeException

CLSS public final dev.tidemark.spi.batch.ValueFormatter
meth public static java.lang.String json(dev.tidemark.spi.batch.Vector,int)
meth public static java.lang.String jsonString(java.lang.String)
meth public static java.lang.String of(dev.tidemark.spi.batch.Vector,int)
meth public static java.lang.String of(double)
supr java.lang.Object

CLSS public final dev.tidemark.spi.batch.ValueParser
meth public static boolean isNumber(java.lang.String)
meth public static void add(dev.tidemark.spi.batch.Vector,java.lang.String)
supr java.lang.Object
hfds NOT_FINITE,NUMBER,UUID_DIGITS

CLSS public final dev.tidemark.spi.batch.Vector
supr java.lang.Object

CLSS abstract interface dev.tidemark.spi.batch.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public abstract interface dev.tidemark.spi.config.ConfigNode

CLSS public final static dev.tidemark.spi.config.ConfigNode$Empty
 outer dev.tidemark.spi.config.ConfigNode
cons public init(dev.tidemark.spi.problem.FileLine)
intf dev.tidemark.spi.config.ConfigNode
meth public dev.tidemark.spi.problem.FileLine place()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
supr java.lang.Record
hfds place

CLSS public final static dev.tidemark.spi.config.ConfigNode$Entry
 outer dev.tidemark.spi.config.ConfigNode
cons public init(java.lang.String,dev.tidemark.spi.config.ConfigNode,dev.tidemark.spi.problem.FileLine)
meth public dev.tidemark.spi.config.ConfigNode value()
meth public dev.tidemark.spi.problem.FileLine place()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String key()
supr java.lang.Record
hfds key,place,value

CLSS public final static dev.tidemark.spi.config.ConfigNode$Mapping
 outer dev.tidemark.spi.config.ConfigNode
cons public init(java.util.List<dev.tidemark.spi.config.ConfigNode$Entry>,dev.tidemark.spi.problem.FileLine)
intf dev.tidemark.spi.config.ConfigNode
meth public dev.tidemark.spi.config.ConfigNode$Mapping section(java.lang.String)
meth public dev.tidemark.spi.problem.FileLine place()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.util.List<dev.tidemark.spi.config.ConfigNode$Entry> entries()
meth public java.util.Optional<dev.tidemark.spi.config.ConfigNode> get(java.lang.String)
meth public static dev.tidemark.spi.config.ConfigNode$Mapping empty(dev.tidemark.spi.problem.FileLine)
supr java.lang.Record
hfds entries,place

CLSS public final static dev.tidemark.spi.config.ConfigNode$Scalar
 outer dev.tidemark.spi.config.ConfigNode
cons public init(java.lang.String,dev.tidemark.spi.problem.FileLine)
intf dev.tidemark.spi.config.ConfigNode
meth public dev.tidemark.spi.problem.FileLine place()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String text()
supr java.lang.Record
hfds place,text

CLSS public final static dev.tidemark.spi.config.ConfigNode$Sequence
 outer dev.tidemark.spi.config.ConfigNode
cons public init(java.util.List<dev.tidemark.spi.config.ConfigNode>,dev.tidemark.spi.problem.FileLine)
intf dev.tidemark.spi.config.ConfigNode
meth public dev.tidemark.spi.problem.FileLine place()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.util.List<dev.tidemark.spi.config.ConfigNode> items()
supr java.lang.Record
hfds items,place

CLSS public final dev.tidemark.spi.config.EnvironmentVariables
meth public static java.lang.String escape(java.lang.String)
meth public static java.lang.String expand(java.lang.String,dev.tidemark.spi.problem.FileLine)
meth public static java.lang.String require(java.lang.String,dev.tidemark.spi.problem.FileLine)
supr java.lang.Object
hfds REFERENCE

CLSS public final dev.tidemark.spi.config.Option
supr java.lang.Record

CLSS public final static !enum dev.tidemark.spi.config.Option$Use
 outer dev.tidemark.spi.config.Option
fld public final static dev.tidemark.spi.config.Option$Use CUSTOM
fld public final static dev.tidemark.spi.config.Option$Use IGNORED
fld public final static dev.tidemark.spi.config.Option$Use OPTIONAL
fld public final static dev.tidemark.spi.config.Option$Use REQUIRED
fld public final static dev.tidemark.spi.config.Option$Use SECRET
fld public final static dev.tidemark.spi.config.Option$Use UNSUPPORTED
meth public static dev.tidemark.spi.config.Option$Use valueOf(java.lang.String)
meth public static dev.tidemark.spi.config.Option$Use[] values()
supr java.lang.Enum<dev.tidemark.spi.config.Option$Use>

CLSS public final dev.tidemark.spi.config.OptionType<%0 extends java.io.Serializable>
cons public init(java.lang.String,java.util.function.Function<dev.tidemark.spi.config.ConfigNode,java.util.Optional<{dev.tidemark.spi.config.OptionType%0}>>)
cons public init(java.lang.String,java.util.function.Function<dev.tidemark.spi.config.ConfigNode,java.util.Optional<{dev.tidemark.spi.config.OptionType%0}>>,java.util.List<java.lang.String>)
fld public final static dev.tidemark.spi.config.OptionType<java.lang.Boolean> FLAG
fld public final static dev.tidemark.spi.config.OptionType<java.lang.Character> CHARACTER
fld public final static dev.tidemark.spi.config.OptionType<java.lang.String> NAME
fld public final static dev.tidemark.spi.config.OptionType<java.lang.String> PATH
fld public final static dev.tidemark.spi.config.OptionType<java.lang.String> TEXT
fld public final static dev.tidemark.spi.config.OptionType<java.time.Duration> DURATION
fld public final static dev.tidemark.spi.config.OptionType<java.util.ArrayList<java.lang.String>> NAMES
meth public !varargs static dev.tidemark.spi.config.OptionType<java.lang.String> oneOf(java.lang.String[])
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String description()
meth public java.util.List<java.lang.String> choices()
meth public java.util.function.Function<dev.tidemark.spi.config.ConfigNode,java.util.Optional<{dev.tidemark.spi.config.OptionType%0}>> reader()
meth public static <%0 extends java.io.Serializable> dev.tidemark.spi.config.OptionType<{%%0}> scalar(java.lang.String,java.util.function.Function<java.lang.String,java.util.Optional<{%%0}>>)
meth public static dev.tidemark.spi.config.OptionType<java.lang.Integer> number(int,int)
meth public static dev.tidemark.spi.config.OptionType<java.lang.String> matching(java.lang.String,java.lang.String)
meth public static java.util.Optional<java.time.Duration> duration(java.lang.String)
meth public {dev.tidemark.spi.config.OptionType%0} read(java.lang.String,dev.tidemark.spi.config.ConfigNode)
supr java.lang.Record
hfds choices,description,reader

CLSS public final dev.tidemark.spi.config.Options
cons public init(java.util.Map<java.lang.String,java.io.Serializable>,java.util.Map<java.lang.String,dev.tidemark.spi.problem.FileLine>,dev.tidemark.spi.problem.FileLine)
intf java.io.Serializable
meth public !varargs void refuse(java.lang.String,dev.tidemark.spi.config.Option<?>[])
meth public !varargs void refuseWithFix(java.lang.String,java.lang.String,dev.tidemark.spi.config.Option<?>[])
meth public <%0 extends java.io.Serializable> dev.tidemark.spi.config.Options with(dev.tidemark.spi.config.Option<{%%0}>,{%%0})
meth public <%0 extends java.io.Serializable> java.util.Optional<{%%0}> find(dev.tidemark.spi.config.Option<{%%0}>)
meth public <%0 extends java.io.Serializable> {%%0} get(dev.tidemark.spi.config.Option<{%%0}>)
meth public boolean has(dev.tidemark.spi.config.Option<?>)
meth public dev.tidemark.spi.problem.FileLine place()
meth public dev.tidemark.spi.problem.FileLine placeOf(dev.tidemark.spi.config.Option<?>)
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.util.Map<java.lang.String,dev.tidemark.spi.problem.FileLine> places()
meth public java.util.Map<java.lang.String,java.io.Serializable> values()
meth public static dev.tidemark.spi.config.Options of(java.util.Map<java.lang.String,java.io.Serializable>,dev.tidemark.spi.problem.FileLine)
meth public static dev.tidemark.spi.config.Options read(dev.tidemark.spi.config.ConfigNode$Mapping,java.util.List<dev.tidemark.spi.config.Option<?>>,java.util.function.Consumer<dev.tidemark.spi.config.ConfigNode$Entry>)
supr java.lang.Record
hfds place,places,values

CLSS public abstract interface dev.tidemark.spi.config.Secret
innr public final static !enum Origin
intf java.io.Serializable
meth public abstract dev.tidemark.spi.config.Secret$Origin origin()
meth public abstract java.lang.String reveal()

CLSS public final static !enum dev.tidemark.spi.config.Secret$Origin
 outer dev.tidemark.spi.config.Secret
fld public final static dev.tidemark.spi.config.Secret$Origin ENVIRONMENT
fld public final static dev.tidemark.spi.config.Secret$Origin FILE
fld public final static dev.tidemark.spi.config.Secret$Origin PROJECT
meth public static dev.tidemark.spi.config.Secret$Origin valueOf(java.lang.String)
meth public static dev.tidemark.spi.config.Secret$Origin[] values()
supr java.lang.Enum<dev.tidemark.spi.config.Secret$Origin>

CLSS abstract interface dev.tidemark.spi.config.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public final dev.tidemark.spi.cursor.Bound
intf java.io.Serializable
supr java.lang.Record

CLSS public final dev.tidemark.spi.cursor.Cursor
intf java.io.Serializable
supr java.lang.Record

CLSS public abstract interface static dev.tidemark.spi.cursor.Cursor$Reader
 outer dev.tidemark.spi.cursor.Cursor
meth public abstract dev.tidemark.spi.cursor.CursorValue read(dev.tidemark.spi.batch.Vector,int)

CLSS public final dev.tidemark.spi.cursor.CursorRange
cons public init(dev.tidemark.spi.cursor.Cursor,java.util.List<dev.tidemark.spi.cursor.Interval>,boolean)
intf java.io.Serializable
meth public boolean contains(dev.tidemark.spi.cursor.CursorValue)
meth public boolean isEmpty()
meth public boolean nulls()
meth public dev.tidemark.spi.cursor.Cursor cursor()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public java.lang.String toSql(java.lang.String,java.util.function.Function<dev.tidemark.spi.cursor.CursorValue,java.lang.String>)
meth public java.lang.String toString()
meth public java.util.List<dev.tidemark.spi.cursor.Interval> intervals()
meth public static dev.tidemark.spi.cursor.CursorRange of(dev.tidemark.spi.cursor.Cursor,dev.tidemark.spi.cursor.Interval)
supr java.lang.Record
hfds cursor,intervals,nulls

CLSS public abstract interface dev.tidemark.spi.cursor.CursorStatistics
meth public abstract java.util.Optional<dev.tidemark.spi.cursor.CursorValue> highest(dev.tidemark.spi.cursor.Interval,int)
meth public abstract java.util.Optional<dev.tidemark.spi.cursor.CursorValue> lowest(dev.tidemark.spi.cursor.Interval)
meth public abstract long count(dev.tidemark.spi.cursor.Interval)
meth public abstract long nulls()
meth public dev.tidemark.spi.cursor.CursorStatistics within(dev.tidemark.spi.cursor.Interval)
meth public java.util.Optional<dev.tidemark.spi.cursor.CursorValue> highest(dev.tidemark.spi.cursor.Interval)

CLSS public final !enum dev.tidemark.spi.cursor.CursorType
fld public final static dev.tidemark.spi.cursor.CursorType BINLOG
fld public final static dev.tidemark.spi.cursor.CursorType CDC_LSN
fld public final static dev.tidemark.spi.cursor.CursorType DATE
fld public final static dev.tidemark.spi.cursor.CursorType DATETIME2
fld public final static dev.tidemark.spi.cursor.CursorType DATETIMEOFFSET
fld public final static dev.tidemark.spi.cursor.CursorType DECIMAL
fld public final static dev.tidemark.spi.cursor.CursorType INTEGER
fld public final static dev.tidemark.spi.cursor.CursorType LSN
fld public final static dev.tidemark.spi.cursor.CursorType ROWVERSION
fld public final static dev.tidemark.spi.cursor.CursorType TEXT
fld public final static dev.tidemark.spi.cursor.CursorType TIMESTAMP
fld public final static dev.tidemark.spi.cursor.CursorType TIMESTAMPTZ
meth public boolean isLogPosition()
meth public boolean isNumber()
meth public boolean isText()
meth public boolean isZoned()
meth public dev.tidemark.spi.cursor.CursorValue at(dev.tidemark.spi.batch.DateTimes$Parsed,java.time.ZoneId)
meth public dev.tidemark.spi.cursor.CursorValue parse(java.lang.String)
meth public java.lang.String label()
meth public java.util.Optional<java.math.BigDecimal> distance(java.time.Duration)
meth public static boolean ordersTheSame(dev.tidemark.spi.type.Column,dev.tidemark.spi.type.Column)
meth public static dev.tidemark.spi.cursor.CursorType fromLabel(java.lang.String)
meth public static dev.tidemark.spi.cursor.CursorType valueOf(java.lang.String)
meth public static dev.tidemark.spi.cursor.CursorType[] values()
meth public static java.util.Optional<dev.tidemark.spi.cursor.CursorType> of(dev.tidemark.spi.type.Column)
meth public static java.util.Optional<dev.tidemark.spi.cursor.CursorType> of(dev.tidemark.spi.type.DataType)
supr java.lang.Enum<dev.tidemark.spi.cursor.CursorType>
hfds MICROS_PER_DAY,OF_SQL_SERVER

CLSS public final dev.tidemark.spi.cursor.CursorValue
intf java.io.Serializable
intf java.lang.Comparable
supr java.lang.Record
hfds number,type

CLSS public final dev.tidemark.spi.cursor.Interval
intf java.io.Serializable
supr java.lang.Record

CLSS public final dev.tidemark.spi.cursor.LogPositions
meth public static dev.tidemark.spi.cursor.CursorValue binlog(long,long)
meth public static dev.tidemark.spi.cursor.CursorValue lsn(long)
meth public static long fileOf(dev.tidemark.spi.cursor.CursorValue)
meth public static long offsetOf(dev.tidemark.spi.cursor.CursorValue)
supr java.lang.Object
hfds OFFSET_BITS

CLSS public final dev.tidemark.spi.cursor.RowVersionCounter
cons public init(dev.tidemark.spi.cursor.CursorValue,dev.tidemark.spi.cursor.CursorValue,java.lang.String)
meth public boolean isHeld()
meth public dev.tidemark.spi.cursor.CursorValue firstOpen()
meth public dev.tidemark.spi.cursor.CursorValue last()
meth public dev.tidemark.spi.cursor.Interval committedRange()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String advice()
supr java.lang.Record
hfds advice,firstOpen,last

CLSS abstract interface dev.tidemark.spi.cursor.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public final dev.tidemark.spi.file.FileChangedException
cons public init(java.lang.String)
supr java.io.IOException
hfds serialVersionUID

CLSS public abstract interface dev.tidemark.spi.file.FileStore
fld public final static int ANY_DEPTH = 2147483647
innr public final static Move
meth public abstract boolean createIfAbsent(java.lang.String,byte[]) throws java.io.IOException
meth public abstract boolean walk(java.lang.String,int,java.util.function.Predicate<java.lang.String>,java.util.function.Predicate<dev.tidemark.spi.file.StoredFile>) throws java.io.IOException
meth public abstract dev.tidemark.spi.file.UnfinishedFile create(java.lang.String) throws java.io.IOException
meth public abstract java.io.InputStream open(dev.tidemark.spi.file.StoredFile,long) throws java.io.IOException
meth public abstract java.lang.String nameOf(java.lang.String)
meth public abstract java.lang.String resolve(java.lang.String,dev.tidemark.spi.problem.FileLine)
meth public abstract java.lang.String root()
meth public abstract java.util.Optional<dev.tidemark.spi.file.StoredFile> stat(java.lang.String) throws java.io.IOException
meth public abstract java.util.Optional<java.nio.file.Path> local(java.lang.String)
meth public abstract void delete(java.util.List<java.lang.String>) throws java.io.IOException
meth public abstract void move(java.util.List<dev.tidemark.spi.file.FileStore$Move>) throws java.io.IOException
meth public java.lang.String externalUri(java.lang.String)
meth public static dev.tidemark.spi.problem.TidemarkException leavesRoot(java.lang.String,dev.tidemark.spi.problem.FileLine)
meth public static java.lang.String child(java.lang.String,java.lang.String)
meth public void list(java.lang.String,int,java.util.function.Predicate<java.lang.String>,java.util.function.Consumer<dev.tidemark.spi.file.StoredFile>) throws java.io.IOException

CLSS public final static dev.tidemark.spi.file.FileStore$Move
 outer dev.tidemark.spi.file.FileStore
cons public init(dev.tidemark.spi.file.StoredFile,java.lang.String)
meth public dev.tidemark.spi.file.StoredFile file()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String to()
supr java.lang.Record
hfds file,to

CLSS public final dev.tidemark.spi.file.StoredFile
cons public init(java.lang.String,long,java.time.Instant,java.lang.String)
cons public init(java.lang.String,long,java.time.Instant,java.lang.String,java.time.Instant)
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String name()
meth public java.lang.String path()
meth public java.lang.String version()
meth public java.time.Instant modified()
meth public java.time.Instant updated()
meth public long size()
supr java.lang.Record
hfds modified,path,size,updated,version

CLSS public abstract interface dev.tidemark.spi.file.UnfinishedFile
intf java.io.Closeable
meth public abstract java.io.OutputStream stream()
meth public abstract long finish() throws java.io.IOException

CLSS abstract interface dev.tidemark.spi.file.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public abstract interface dev.tidemark.spi.log.ChangeConsumer
meth public abstract boolean keepsHistory()
meth public abstract boolean takesDeletes()
meth public abstract dev.tidemark.spi.batch.Batch batch()
meth public abstract dev.tidemark.spi.log.LogCheckpoint checkpoint()
meth public abstract dev.tidemark.spi.spec.ReadSpec table()
meth public abstract dev.tidemark.spi.type.Schema columns()
meth public abstract java.util.List<java.lang.String> key()
meth public abstract void add(dev.tidemark.spi.log.ChangeKind,java.util.List<java.lang.Integer>)
meth public abstract void begin(java.time.Instant)
meth public abstract void commit(dev.tidemark.spi.cursor.CursorValue)
meth public abstract void commit(dev.tidemark.spi.cursor.CursorValue,java.util.function.Supplier<java.lang.String>)
meth public abstract void fail(dev.tidemark.spi.problem.Problem)
meth public abstract void rollback()
meth public abstract void truncate()
meth public abstract void updateContext(java.lang.String)
meth public abstract void warn(dev.tidemark.spi.problem.CountedWarning)
meth public void add(dev.tidemark.spi.log.ChangeKind)
meth public void markInsert()

CLSS public final !enum dev.tidemark.spi.log.ChangeKind
fld public final static dev.tidemark.spi.log.ChangeKind DELETE
fld public final static dev.tidemark.spi.log.ChangeKind PATCH
fld public final static dev.tidemark.spi.log.ChangeKind UPSERT
fld public final static dev.tidemark.spi.type.Column KEPT
fld public final static dev.tidemark.spi.type.Column KIND
fld public final static dev.tidemark.spi.type.Column TIME
supr java.lang.Enum
hfds code

CLSS public abstract interface dev.tidemark.spi.log.ChangeLog
intf java.lang.AutoCloseable

CLSS public final dev.tidemark.spi.log.LogCheckpoint
cons public init(dev.tidemark.spi.cursor.CursorValue,java.time.Instant,java.lang.String)
meth public dev.tidemark.spi.cursor.CursorValue position()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String context()
meth public java.time.Instant time()
supr java.lang.Record
hfds context,position,time

CLSS public final dev.tidemark.spi.log.Prerequisite
cons public init(java.lang.String,java.lang.String,java.util.List<java.lang.String>)
cons public init(java.lang.String,java.lang.String,java.util.List<java.lang.String>,boolean)
meth public !varargs static dev.tidemark.spi.log.Prerequisite ofSql(java.lang.String,java.lang.String[])
meth public boolean isManual()
meth public boolean losesChanges()
meth public dev.tidemark.spi.log.Prerequisite losingChanges()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String fix()
meth public java.lang.String what()
meth public java.util.List<java.lang.String> statements()
meth public static dev.tidemark.spi.log.Prerequisite manual(java.lang.String,java.lang.String)
supr java.lang.Record
hfds fix,losesChanges,statements,what

CLSS public final dev.tidemark.spi.log.ReplicationLag
supr java.lang.Record

CLSS public abstract interface dev.tidemark.spi.log.ReplicationSlot
meth public abstract boolean isLost()
meth public abstract java.lang.String dropStatement()
meth public abstract java.util.Optional<dev.tidemark.spi.cursor.CursorValue> confirmed()
meth public abstract java.util.Optional<dev.tidemark.spi.cursor.CursorValue> create()
meth public abstract void confirm(dev.tidemark.spi.cursor.CursorValue)
meth public abstract void drop()

CLSS abstract interface dev.tidemark.spi.log.package-info

CLSS abstract interface dev.tidemark.spi.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public final dev.tidemark.spi.problem.CountedWarning
cons public init(dev.tidemark.spi.problem.Problem,java.lang.String,long)
fld public final static java.lang.String COUNT = "{count}"
intf java.io.Serializable
meth public dev.tidemark.spi.problem.Problem warning()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String unit()
meth public long count()
meth public static java.util.List<dev.tidemark.spi.problem.Problem> sum(java.util.Collection<dev.tidemark.spi.problem.CountedWarning>)
meth public void addTo(java.util.Map<java.util.List<java.lang.Object>,dev.tidemark.spi.problem.CountedWarning>)
supr java.lang.Record
hfds count,unit,warning

CLSS public final !enum dev.tidemark.spi.problem.ErrorCode
fld public final static dev.tidemark.spi.problem.ErrorCode ABSENT_FIELD
fld public final static dev.tidemark.spi.problem.ErrorCode ASSUMED_ENCODING
fld public final static dev.tidemark.spi.problem.ErrorCode BAD_CURSOR
fld public final static dev.tidemark.spi.problem.ErrorCode BAD_KEY
fld public final static dev.tidemark.spi.problem.ErrorCode BAD_NAMES
fld public final static dev.tidemark.spi.problem.ErrorCode BAD_ROW
fld public final static dev.tidemark.spi.problem.ErrorCode BAD_VALUE
fld public final static dev.tidemark.spi.problem.ErrorCode BAD_WATERMARK
fld public final static dev.tidemark.spi.problem.ErrorCode BUSY
fld public final static dev.tidemark.spi.problem.ErrorCode CANCELLED
fld public final static dev.tidemark.spi.problem.ErrorCode CANNOT_COMPARE
fld public final static dev.tidemark.spi.problem.ErrorCode CHECK_FAILED
fld public final static dev.tidemark.spi.problem.ErrorCode CHECK_WARNS
fld public final static dev.tidemark.spi.problem.ErrorCode CLUSTER_FAILED
fld public final static dev.tidemark.spi.problem.ErrorCode COLUMNS_CHANGED
fld public final static dev.tidemark.spi.problem.ErrorCode CONFLICT
fld public final static dev.tidemark.spi.problem.ErrorCode CONNECTION_FAILED
fld public final static dev.tidemark.spi.problem.ErrorCode COPIED_IN_FULL
fld public final static dev.tidemark.spi.problem.ErrorCode DELIVERED_AGAIN
fld public final static dev.tidemark.spi.problem.ErrorCode DIFFERS
fld public final static dev.tidemark.spi.problem.ErrorCode FILES_LEFT
fld public final static dev.tidemark.spi.problem.ErrorCode FUTURE_CURSORS
fld public final static dev.tidemark.spi.problem.ErrorCode HELD_BACK
fld public final static dev.tidemark.spi.problem.ErrorCode ILLEGAL_PAIR
fld public final static dev.tidemark.spi.problem.ErrorCode INDEX_NOT_COPIED
fld public final static dev.tidemark.spi.problem.ErrorCode INTERNAL
fld public final static dev.tidemark.spi.problem.ErrorCode KEY_CYCLE
fld public final static dev.tidemark.spi.problem.ErrorCode LATE_COMMITS
fld public final static dev.tidemark.spi.problem.ErrorCode LINES_SKIPPED
fld public final static dev.tidemark.spi.problem.ErrorCode LOG_GAP
fld public final static dev.tidemark.spi.problem.ErrorCode LOG_KEPT
fld public final static dev.tidemark.spi.problem.ErrorCode LOG_NOT_READY
fld public final static dev.tidemark.spi.problem.ErrorCode MALFORMED_SQL
fld public final static dev.tidemark.spi.problem.ErrorCode MALFORMED_TEMPLATE
fld public final static dev.tidemark.spi.problem.ErrorCode MALFORMED_YAML
fld public final static dev.tidemark.spi.problem.ErrorCode MISSING_COLUMN
fld public final static dev.tidemark.spi.problem.ErrorCode MISSING_ENTITY
fld public final static dev.tidemark.spi.problem.ErrorCode MODE_CHOSEN
fld public final static dev.tidemark.spi.problem.ErrorCode NEW_TABLES
fld public final static dev.tidemark.spi.problem.ErrorCode NOT_COMPARED
fld public final static dev.tidemark.spi.problem.ErrorCode NOT_IN_LOG
fld public final static dev.tidemark.spi.problem.ErrorCode NOT_NOTIFIED
fld public final static dev.tidemark.spi.problem.ErrorCode NOT_RECORDED
fld public final static dev.tidemark.spi.problem.ErrorCode NOT_SUPPORTED
fld public final static dev.tidemark.spi.problem.ErrorCode NO_FILES
fld public final static dev.tidemark.spi.problem.ErrorCode NULL_CURSORS
fld public final static dev.tidemark.spi.problem.ErrorCode OTHER_COLUMNS
fld public final static dev.tidemark.spi.problem.ErrorCode OUT_OF_REACH
fld public final static dev.tidemark.spi.problem.ErrorCode OUT_OF_STEP
fld public final static dev.tidemark.spi.problem.ErrorCode OVERLAP_LIMIT
fld public final static dev.tidemark.spi.problem.ErrorCode OVERTAKEN
fld public final static dev.tidemark.spi.problem.ErrorCode PARTLY_PUBLISHED
fld public final static dev.tidemark.spi.problem.ErrorCode QUERY_CHANGED
fld public final static dev.tidemark.spi.problem.ErrorCode RANGE_CUT
fld public final static dev.tidemark.spi.problem.ErrorCode READ_AS_NULL
fld public final static dev.tidemark.spi.problem.ErrorCode READ_AS_TEXT
fld public final static dev.tidemark.spi.problem.ErrorCode READ_FAILED
fld public final static dev.tidemark.spi.problem.ErrorCode RECOVERED
fld public final static dev.tidemark.spi.problem.ErrorCode REPEATED_KEYS
fld public final static dev.tidemark.spi.problem.ErrorCode RETRYING
fld public final static dev.tidemark.spi.problem.ErrorCode ROWS_FILTERED
fld public final static dev.tidemark.spi.problem.ErrorCode ROWS_HIDDEN
fld public final static dev.tidemark.spi.problem.ErrorCode ROWS_REJECTED
fld public final static dev.tidemark.spi.problem.ErrorCode SCHEMA_CHANGED
fld public final static dev.tidemark.spi.problem.ErrorCode SHARDS_JOINED
fld public final static dev.tidemark.spi.problem.ErrorCode SLICE_ONLY
fld public final static dev.tidemark.spi.problem.ErrorCode SNAPSHOT_LOST
fld public final static dev.tidemark.spi.problem.ErrorCode SOURCE_AT_RISK
fld public final static dev.tidemark.spi.problem.ErrorCode SOURCE_BEHIND
fld public final static dev.tidemark.spi.problem.ErrorCode SQL_FAILED
fld public final static dev.tidemark.spi.problem.ErrorCode STAGING_LOST
fld public final static dev.tidemark.spi.problem.ErrorCode STARTED_OVER
fld public final static dev.tidemark.spi.problem.ErrorCode TABLES_GONE
fld public final static dev.tidemark.spi.problem.ErrorCode TABLES_LEFT_OUT
fld public final static dev.tidemark.spi.problem.ErrorCode UNAVAILABLE
fld public final static dev.tidemark.spi.problem.ErrorCode UNINDEXED_CURSOR
fld public final static dev.tidemark.spi.problem.ErrorCode UNKNOWN_KEY
fld public final static dev.tidemark.spi.problem.ErrorCode UNKNOWN_NAME
fld public final static dev.tidemark.spi.problem.ErrorCode UNREADABLE_PROJECT
fld public final static dev.tidemark.spi.problem.ErrorCode UNREADABLE_STATE
fld public final static dev.tidemark.spi.problem.ErrorCode UNSET_VARIABLE
fld public final static dev.tidemark.spi.problem.ErrorCode UNSTABLE_READ
fld public final static dev.tidemark.spi.problem.ErrorCode UNUSED_PATTERN
fld public final static dev.tidemark.spi.problem.ErrorCode USAGE
fld public final static dev.tidemark.spi.problem.ErrorCode VALUES_MASKED
fld public final static dev.tidemark.spi.problem.ErrorCode VALUE_DOES_NOT_FIT
fld public final static dev.tidemark.spi.problem.ErrorCode WAITING
fld public final static dev.tidemark.spi.problem.ErrorCode WRITE_FAILED
meth public int exitCode()
meth public java.lang.String id()
meth public java.lang.String meaning()
meth public static dev.tidemark.spi.problem.ErrorCode valueOf(java.lang.String)
meth public static dev.tidemark.spi.problem.ErrorCode[] values()
meth public static int exitCodeOf(java.util.Collection<dev.tidemark.spi.problem.Problem>)
supr java.lang.Enum<dev.tidemark.spi.problem.ErrorCode>
hfds exitCode,meaning,number

CLSS public final dev.tidemark.spi.problem.FileLine
cons public init(java.lang.String,long)
intf java.io.Serializable
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public java.lang.String file()
meth public java.lang.String toString()
meth public long line()
meth public static dev.tidemark.spi.problem.FileLine of(java.lang.String)
supr java.lang.Record
hfds file,line

CLSS public final dev.tidemark.spi.problem.NameSuggestions
meth public static java.lang.String among(java.lang.String,java.util.Collection<java.lang.String>)
meth public static java.util.Optional<java.lang.String> nearest(java.lang.String,java.util.Collection<java.lang.String>)
supr java.lang.Object
hfds LISTED,LONGEST

CLSS public final dev.tidemark.spi.problem.Problem
intf java.io.Serializable
supr java.lang.Record

CLSS public final dev.tidemark.spi.problem.ProblemCollector
supr java.lang.Object
hfds found

CLSS public final dev.tidemark.spi.problem.SecretMask
meth public static java.lang.String apply(java.lang.String)
meth public static void add(java.lang.String)
supr java.lang.Object
hfds MASK,VALUES

CLSS public final dev.tidemark.spi.problem.TidemarkException
supr java.lang.RuntimeException
hfds problems,serialVersionUID

CLSS abstract interface dev.tidemark.spi.problem.package-info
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

CLSS public final dev.tidemark.spi.progress.WaitNotices
meth public static <%0 extends java.lang.Object> {%%0} sendTo(java.util.function.Consumer<dev.tidemark.spi.problem.Problem>,java.util.function.Supplier<{%%0}>)
meth public static java.util.function.Consumer<dev.tidemark.spi.problem.Problem> listener()
supr java.lang.Object
hfds LISTENER

CLSS abstract interface dev.tidemark.spi.progress.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public final !enum dev.tidemark.spi.spec.Capability
fld public final static dev.tidemark.spi.spec.Capability CONSTRAINTS
fld public final static dev.tidemark.spi.spec.Capability DELETE_RANGE
fld public final static dev.tidemark.spi.spec.Capability MERGE
fld public final static dev.tidemark.spi.spec.Capability NEEDS_SCHEMA
fld public final static dev.tidemark.spi.spec.Capability PREPARE_TASKS
fld public final static dev.tidemark.spi.spec.Capability READS_FILES
fld public final static dev.tidemark.spi.spec.Capability SHARED_SNAPSHOTS
fld public final static dev.tidemark.spi.spec.Capability STAGES_OVER_CONNECTION
fld public final static dev.tidemark.spi.spec.Capability STAGES_WHILE_PUBLISHING
fld public final static dev.tidemark.spi.spec.Capability TARGET_SCHEMA
fld public final static dev.tidemark.spi.spec.Capability VERIFY
meth public static dev.tidemark.spi.spec.Capability valueOf(java.lang.String)
meth public static dev.tidemark.spi.spec.Capability[] values()
supr java.lang.Enum<dev.tidemark.spi.spec.Capability>

CLSS public final dev.tidemark.spi.spec.CommitGroup
cons public init(java.lang.String,int,boolean,boolean)
intf java.io.Serializable
meth public boolean hasCycle()
meth public boolean isParent()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public int rank()
meth public java.lang.String name()
supr java.lang.Record
hfds hasCycle,isParent,name,rank

CLSS public final dev.tidemark.spi.spec.ConnectionSpec
fld public final static dev.tidemark.spi.config.Option MAX_CONCURRENCY
fld public final static dev.tidemark.spi.config.Option PASSWORD
fld public final static dev.tidemark.spi.config.Option PASSWORD_FILE
fld public final static dev.tidemark.spi.config.Option STORAGE
fld public final static java.util.List OPTIONS
intf java.io.Serializable
supr java.lang.Record
hfds STORAGE_SPEC,capabilities,connector,directory,name,options,secrets

CLSS public final dev.tidemark.spi.spec.EntityKey
cons public init(java.lang.String,java.lang.String)
intf java.io.Serializable
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public java.lang.String connection()
meth public java.lang.String entity()
meth public java.lang.String relation()
meth public java.lang.String toString()
supr java.lang.Record
hfds connection,entity

CLSS public final !enum dev.tidemark.spi.spec.OnDelete
fld public final static dev.tidemark.spi.spec.OnDelete DELETE
fld public final static dev.tidemark.spi.spec.OnDelete IGNORE
fld public final static dev.tidemark.spi.spec.OnDelete SOFT
meth public java.lang.String label()
meth public static dev.tidemark.spi.spec.OnDelete valueOf(java.lang.String)
meth public static dev.tidemark.spi.spec.OnDelete[] values()
supr java.lang.Enum<dev.tidemark.spi.spec.OnDelete>

CLSS public final dev.tidemark.spi.spec.ReadSpec
fld public final static dev.tidemark.spi.config.Option EXCLUDE_COLUMNS
fld public final static dev.tidemark.spi.config.Option MASKED_VALUES
fld public final static dev.tidemark.spi.config.Option QUERY
fld public final static dev.tidemark.spi.config.Option ROW_SECURITY
fld public final static java.util.List OPTIONS
intf java.io.Serializable
supr java.lang.Record
hfds COLUMNS,connection,entity,options,sync

CLSS public final dev.tidemark.spi.spec.RetrySettings
cons public init(int,java.time.Duration,java.time.Duration)
fld public final static java.util.List<dev.tidemark.spi.config.Option<?>> OPTIONS
intf java.io.Serializable
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public int maxAttempts()
meth public java.time.Duration baseDelay()
meth public java.time.Duration delayAfter(int)
meth public java.time.Duration maxDelay()
meth public static dev.tidemark.spi.spec.RetrySettings of(dev.tidemark.spi.spec.ConnectionSpec)
meth public static dev.tidemark.spi.spec.RetrySettings of(dev.tidemark.spi.spec.ConnectionSpec,dev.tidemark.spi.config.Options)
supr java.lang.Record
hfds BASE_DELAY,MAX_ATTEMPTS,MAX_DELAY,OPTION,baseDelay,maxAttempts,maxDelay

CLSS public final dev.tidemark.spi.spec.RunIdentity
cons public init(java.lang.String,java.time.Instant)
fld public final static java.lang.String PATTERN = "\u005cd{8}T\u005cd{9}Z-[0-9a-f]{6}"
intf java.io.Serializable
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String id()
meth public java.time.Instant startedAt()
meth public static dev.tidemark.spi.spec.RunIdentity start(java.time.Clock)
supr java.lang.Record
hfds id,startedAt

CLSS public final !enum dev.tidemark.spi.spec.SchemaPolicy
fld public final static dev.tidemark.spi.spec.SchemaPolicy ADDITIVE
fld public final static dev.tidemark.spi.spec.SchemaPolicy EVOLVE
fld public final static dev.tidemark.spi.spec.SchemaPolicy FAIL_ON_CHANGE
meth public boolean allows(dev.tidemark.spi.spec.SchemaPolicy)
meth public java.lang.String label()
meth public static dev.tidemark.spi.spec.SchemaPolicy valueOf(java.lang.String)
meth public static dev.tidemark.spi.spec.SchemaPolicy[] values()
supr java.lang.Enum<dev.tidemark.spi.spec.SchemaPolicy>

CLSS public final dev.tidemark.spi.spec.SyncOptions
fld public final static dev.tidemark.spi.config.Option CURSOR
fld public final static dev.tidemark.spi.config.Option CURSOR_FORMAT
fld public final static dev.tidemark.spi.config.Option HOLD_BACK
fld public final static dev.tidemark.spi.config.Option INITIAL
fld public final static dev.tidemark.spi.config.Option LOOKBACK
fld public final static dev.tidemark.spi.config.Option MAX_OVERLAP_ROWS
fld public final static dev.tidemark.spi.config.Option MAX_WINDOW
fld public final static dev.tidemark.spi.config.Option MIN_AGE
fld public final static dev.tidemark.spi.config.Option MODE
fld public final static dev.tidemark.spi.config.Option ON_NULL_CURSOR
fld public final static dev.tidemark.spi.config.Option SLICE_CHANGES
fld public final static dev.tidemark.spi.config.Option SLOT
fld public final static dev.tidemark.spi.config.Option TIMEZONE
fld public final static dev.tidemark.spi.config.Option UNTIL
fld public final static java.util.List OPTIONS
intf java.io.Serializable
supr java.lang.Record
hfds DISTANCE,VALUE,options,wasChosen

CLSS public final dev.tidemark.spi.spec.TableConstraints
cons public init(java.util.List<java.lang.String>,java.util.List<java.lang.String>,java.util.List<dev.tidemark.spi.spec.TableConstraints$Index>,java.util.Map<java.lang.String,dev.tidemark.spi.spec.TableConstraints$EnumType>)
fld public final static dev.tidemark.spi.spec.TableConstraints NONE
innr public final static EnumType
innr public final static Index
intf java.io.Serializable
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.util.List<dev.tidemark.spi.spec.TableConstraints$Index> indexes()
meth public java.util.List<java.lang.String> primaryKey()
meth public java.util.List<java.lang.String> required()
meth public java.util.Map<java.lang.String,dev.tidemark.spi.spec.TableConstraints$EnumType> enums()
supr java.lang.Record
hfds enums,indexes,primaryKey,required

CLSS public final static dev.tidemark.spi.spec.TableConstraints$EnumType
 outer dev.tidemark.spi.spec.TableConstraints
cons public init(java.lang.String,java.util.List<java.lang.String>,boolean)
intf java.io.Serializable
meth public boolean array()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String name()
meth public java.util.List<java.lang.String> labels()
supr java.lang.Record
hfds array,labels,name

CLSS public final static dev.tidemark.spi.spec.TableConstraints$Index
 outer dev.tidemark.spi.spec.TableConstraints
cons public init(java.util.List<java.lang.String>,boolean)
intf java.io.Serializable
meth public boolean unique()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.util.List<java.lang.String> columns()
supr java.lang.Record
hfds columns,unique

CLSS public final dev.tidemark.spi.spec.TableName
supr java.lang.Record

CLSS public final dev.tidemark.spi.spec.WriteSpec
cons public init(dev.tidemark.spi.spec.ConnectionSpec,java.lang.String,dev.tidemark.spi.config.Options,java.lang.String)
fld public final static dev.tidemark.spi.config.Option<java.lang.Boolean> AUDIT
fld public final static dev.tidemark.spi.config.Option<java.lang.Boolean> TRUNCATE
fld public final static dev.tidemark.spi.config.Option<java.lang.String> DUPLICATES
fld public final static dev.tidemark.spi.config.Option<java.lang.String> ON_DELETE
fld public final static dev.tidemark.spi.config.Option<java.lang.String> SCHEMA_POLICY
fld public final static dev.tidemark.spi.config.Option<java.lang.String> STRATEGY
fld public final static dev.tidemark.spi.config.Option<java.util.ArrayList<java.lang.String>> KEYS
fld public final static dev.tidemark.spi.config.Option<java.util.ArrayList<java.lang.String>> ORDER_BY
fld public final static java.util.List<dev.tidemark.spi.config.Option<?>> OPTIONS
intf java.io.Serializable
meth public boolean refusesDuplicates()
meth public dev.tidemark.spi.config.Options options()
meth public dev.tidemark.spi.problem.FileLine place()
meth public dev.tidemark.spi.spec.ConnectionSpec connection()
meth public dev.tidemark.spi.spec.EntityKey key()
meth public dev.tidemark.spi.spec.OnDelete onDelete()
meth public dev.tidemark.spi.spec.RetrySettings retry()
meth public dev.tidemark.spi.spec.SchemaPolicy schemaPolicy()
meth public dev.tidemark.spi.spec.WriteSpec withCommitGroup(dev.tidemark.spi.spec.CommitGroup)
meth public dev.tidemark.spi.spec.WriteSpec withSourceConstraints(dev.tidemark.spi.spec.TableConstraints)
meth public dev.tidemark.spi.spec.WriteStrategy strategy()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String entity()
meth public java.lang.String project()
meth public java.util.Optional<dev.tidemark.spi.spec.CommitGroup> commitGroup()
meth public java.util.Optional<dev.tidemark.spi.spec.TableConstraints> sourceConstraints()
supr java.lang.Record
hfds COMMIT_GROUP,SOURCE_CONSTRAINTS,connection,entity,options,project

CLSS public final !enum dev.tidemark.spi.spec.WriteStrategy
fld public final static dev.tidemark.spi.spec.WriteStrategy APPEND
fld public final static dev.tidemark.spi.spec.WriteStrategy MERGE
fld public final static dev.tidemark.spi.spec.WriteStrategy REPLACE
fld public final static dev.tidemark.spi.spec.WriteStrategy SCD2
meth public boolean isKeyed()
meth public java.lang.String label()
meth public static dev.tidemark.spi.spec.WriteStrategy valueOf(java.lang.String)
meth public static dev.tidemark.spi.spec.WriteStrategy[] values()
supr java.lang.Enum<dev.tidemark.spi.spec.WriteStrategy>

CLSS abstract interface dev.tidemark.spi.spec.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public final dev.tidemark.spi.type.Column
intf java.io.Serializable
supr java.lang.Record

CLSS public final dev.tidemark.spi.type.ColumnDeclaration
cons public init(java.lang.String,java.lang.String,dev.tidemark.spi.type.DataType,dev.tidemark.spi.problem.FileLine)
intf java.io.Serializable
meth public dev.tidemark.spi.problem.FileLine place()
meth public dev.tidemark.spi.type.Column applyTo(dev.tidemark.spi.type.Column)
meth public dev.tidemark.spi.type.Column column()
meth public dev.tidemark.spi.type.DataType type()
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String name()
meth public java.lang.String typeName()
supr java.lang.Record
hfds name,place,type,typeName

CLSS public final dev.tidemark.spi.type.DataType
intf java.io.Serializable
supr java.lang.Record

CLSS public final dev.tidemark.spi.type.Identifiers
meth public static java.lang.String digest(java.lang.String)
meth public static java.lang.String fold(java.lang.String)
meth public static java.lang.String literal(java.lang.String)
meth public static java.lang.String quote(java.lang.String)
meth public static java.lang.String quoteAll(java.util.Collection<java.lang.String>)
meth public static java.security.MessageDigest sha256()
supr java.lang.Object

CLSS public final dev.tidemark.spi.type.NativeType
cons public init(java.lang.String,java.lang.String)
intf java.io.Serializable
meth public final boolean equals(java.lang.Object)
meth public final int hashCode()
meth public final java.lang.String toString()
meth public java.lang.String dialect()
meth public java.lang.String sql()
supr java.lang.Record
hfds dialect,sql

CLSS public final dev.tidemark.spi.type.Schema
intf java.io.Serializable
supr java.lang.Record
hfds columns

CLSS public final !enum dev.tidemark.spi.type.TypeKind
fld public final static dev.tidemark.spi.type.TypeKind BIGINT
fld public final static dev.tidemark.spi.type.TypeKind BINARY
fld public final static dev.tidemark.spi.type.TypeKind BOOLEAN
fld public final static dev.tidemark.spi.type.TypeKind DATE
fld public final static dev.tidemark.spi.type.TypeKind DECIMAL
fld public final static dev.tidemark.spi.type.TypeKind DOUBLE
fld public final static dev.tidemark.spi.type.TypeKind FLOAT
fld public final static dev.tidemark.spi.type.TypeKind INTEGER
fld public final static dev.tidemark.spi.type.TypeKind JSON
fld public final static dev.tidemark.spi.type.TypeKind LIST
fld public final static dev.tidemark.spi.type.TypeKind NUMERIC
fld public final static dev.tidemark.spi.type.TypeKind SMALLINT
fld public final static dev.tidemark.spi.type.TypeKind TEXT
fld public final static dev.tidemark.spi.type.TypeKind TIME
fld public final static dev.tidemark.spi.type.TypeKind TIMESTAMP
fld public final static dev.tidemark.spi.type.TypeKind TIMESTAMPTZ
fld public final static dev.tidemark.spi.type.TypeKind UUID
fld public final static dev.tidemark.spi.type.TypeKind WIRE
meth public boolean isInteger()
meth public boolean isTimestamp()
meth public dev.tidemark.spi.type.TypeKind family()
meth public static dev.tidemark.spi.type.TypeKind valueOf(java.lang.String)
meth public static dev.tidemark.spi.type.TypeKind[] values()
supr java.lang.Enum<dev.tidemark.spi.type.TypeKind>

CLSS public final dev.tidemark.spi.type.TypeNames
fld public final static java.lang.String DIALECT = "duckdb"
supr java.lang.Object
hfds AS_TEXT,DECIMAL,LIST,NESTED

CLSS public final dev.tidemark.spi.type.TypeWidening
meth public static java.util.Optional<dev.tidemark.spi.type.DataType> of(dev.tidemark.spi.type.DataType,dev.tidemark.spi.type.DataType)
supr java.lang.Object
hfds DIGITS

CLSS abstract interface dev.tidemark.spi.type.package-info
 anno 0 org.jspecify.annotations.NullMarked()

CLSS public abstract interface java.io.Closeable
intf java.lang.AutoCloseable
meth public abstract void close() throws java.io.IOException

CLSS public java.io.IOException
cons public init()
cons public init(java.lang.String)
cons public init(java.lang.String,java.lang.Throwable)
cons public init(java.lang.Throwable)
supr java.lang.Exception
hfds serialVersionUID

CLSS public abstract interface java.io.Serializable

CLSS public abstract interface java.lang.AutoCloseable
meth public abstract void close() throws java.lang.Exception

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

CLSS public java.lang.Exception
cons protected init(java.lang.String,java.lang.Throwable,boolean,boolean)
cons public init()
cons public init(java.lang.String)
cons public init(java.lang.String,java.lang.Throwable)
cons public init(java.lang.Throwable)
supr java.lang.Throwable
hfds serialVersionUID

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

CLSS public java.lang.RuntimeException
cons protected init(java.lang.String,java.lang.Throwable,boolean,boolean)
cons public init()
cons public init(java.lang.String)
cons public init(java.lang.String,java.lang.Throwable)
cons public init(java.lang.Throwable)
supr java.lang.Exception
hfds serialVersionUID

CLSS public java.lang.Throwable
cons protected init(java.lang.String,java.lang.Throwable,boolean,boolean)
cons public init()
cons public init(java.lang.String)
cons public init(java.lang.String,java.lang.Throwable)
cons public init(java.lang.Throwable)
intf java.io.Serializable
meth public final java.lang.Throwable[] getSuppressed()
meth public final void addSuppressed(java.lang.Throwable)
meth public java.lang.StackTraceElement[] getStackTrace()
meth public java.lang.String getLocalizedMessage()
meth public java.lang.String getMessage()
meth public java.lang.String toString()
meth public java.lang.Throwable fillInStackTrace()
meth public java.lang.Throwable getCause()
meth public java.lang.Throwable initCause(java.lang.Throwable)
meth public void printStackTrace()
meth public void printStackTrace(java.io.PrintStream)
meth public void printStackTrace(java.io.PrintWriter)
meth public void setStackTrace(java.lang.StackTraceElement[])
supr java.lang.Object
hfds CAUSE_CAPTION,EMPTY_THROWABLE_ARRAY,NULL_CAUSE_MESSAGE,SELF_SUPPRESSION_MESSAGE,SUPPRESSED_CAPTION,SUPPRESSED_SENTINEL,UNASSIGNED_STACK,backtrace,cause,depth,detailMessage,serialVersionUID,stackTrace,suppressedExceptions
hcls PrintStreamOrWriter,SentinelHolder,WrappedPrintStream,WrappedPrintWriter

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

