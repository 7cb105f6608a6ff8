# Build from a folder that holds tidemark-flink.jar, and your project as project/:
#   docker build -t tidemark-backfill .
FROM flink:1.20.3-java17
COPY tidemark-flink.jar /opt/flink/usrlib/tidemark-flink.jar
COPY project /opt/project
