# One backfill as a Flink application, for the Flink Kubernetes operator.
# Build the image with the Dockerfile beside this file, and create the secret that it names:
#   kubectl create secret generic tidemark-passwords --from-env-file=passwords.env
#   kubectl apply -f backfill.yaml
# The job's state becomes FINISHED or FAILED. To load more, raise restartNonce and apply it again.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: tidemark-backfill
spec:
  image: tidemark-backfill:latest
  flinkVersion: v1_20
  serviceAccount: flink
  restartNonce: 1
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "2"
    taskmanager.memory.jvm-metaspace.size: 512m
    jobmanager.memory.jvm-metaspace.size: 512m
    # DuckDB and Arrow work outside the heap, and Beam needs little of Flink's managed memory.
    taskmanager.memory.task.off-heap.size: 512m
    taskmanager.memory.jvm-overhead.min: 1g
    taskmanager.memory.managed.fraction: "0.1"
    env.java.opts.all: --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED
    # A job of many flows needs a deep stack.
    env.java.opts.jobmanager: -Xss64m
    # After a lost pod, the job starts again and goes on from its last committed wave.
    restart-strategy.type: fixed-delay
    restart-strategy.fixed-delay.attempts: "10"
    restart-strategy.fixed-delay.delay: 30s
  podTemplate:
    spec:
      containers:
        - name: flink-main-container
          envFrom:
            - secretRef:
                name: tidemark-passwords
          volumeMounts:
            - name: shared
              mountPath: /shared
      volumes:
        # A ReadWriteMany claim. You do not need it if --tempLocation is in a bucket.
        - name: shared
          persistentVolumeClaim:
            claimName: tidemark-shared
  jobManager:
    resource:
      cpu: 1
      memory: 3g
  taskManager:
    resource:
      cpu: 2
      memory: 6g
  job:
    jarURI: local:///opt/flink/usrlib/tidemark-flink.jar
    entryClass: dev.tidemark.flink.Main
    parallelism: 8
    # Tidemark keeps its own state, so the job needs no savepoint.
    upgradeMode: stateless
    args:
      - run
      - --detach
      - --until-caught-up
      - --parallel-slices=8
      - --project=/opt/project
      - --
      - --tempLocation=/shared/temp
