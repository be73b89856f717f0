# Example alert rules for Prometheus. docs/monitoring.md says what to do about each.
# They take the scrape job to be called glasslog, and to be one cluster.
groups:
  - name: glasslog
    rules:
      - alert: GlasslogNodeDown
        expr: up{job="glasslog"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes"

      - alert: GlasslogNodeNotReady
        expr: glasslog_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.node_id }} cannot serve; its /readyz says why"

      - alert: GlasslogNoActiveController
        expr: sum by (job) (glasslog_controller_active) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No controller is active, so no failed leader will be replaced"

      - alert: GlasslogOfflinePartitions
        expr: max by (job) (glasslog_offline_partitions) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Partitions with no leader: {{ $value }}"

      - alert: GlasslogUnderMinISR
        expr: sum by (job) (glasslog_under_min_isr_partitions) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Partitions that refuse acks=all writes: {{ $value }}"

      - alert: GlasslogUnderReplicated
        expr: sum by (job) (glasslog_under_replicated_partitions) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Partitions with a replica out of sync: {{ $value }}"

      - alert: GlasslogISRKeepsShrinking
        expr: sum by (job) (increase(glasslog_isr_changes_total{direction="shrink"}[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Replicas have kept dropping out of sync for half an hour"

      - alert: GlasslogUncleanElection
        # A controller can elect as it starts, before its first scrape: hence the second half.
        expr: |
          increase(glasslog_unclean_leader_elections_total[15m]) > 0
          or (glasslog_unclean_leader_elections_total > 0 unless glasslog_unclean_leader_elections_total offset 15m)
        labels: {severity: critical}
        annotations:
          summary: "Controller {{ $labels.node_id }} elected a leader that may lack confirmed records"

      - alert: GlasslogDamagedReplicas
        expr: glasslog_damaged_replicas > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Node {{ $labels.node_id }} has damaged records that it cannot repair"

      - alert: GlasslogDiskFilling
        expr: |
          glasslog_disk_writable_bytes < glasslog_disk_size_bytes / 10
          or predict_linear(glasslog_disk_writable_bytes[1h], 4 * 3600) < 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The disk of node {{ $labels.node_id }} is nearly full, or will be within four hours"

      - alert: GlasslogDiskFull
        expr: glasslog_disk_writable_bytes < 1024 * 1024
        labels: {severity: critical}
        annotations:
          summary: "The disk of node {{ $labels.node_id }} has no room for records"

      - alert: GlasslogSlowWrites
        expr: histogram_quantile(0.99, rate(glasslog_request_duration_seconds_bucket{api="produce"}[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of writes to node {{ $labels.node_id }} take more than half a second"

      - alert: GlasslogConsumerFallingBehind
        # The sum carries a group's series across a change of coordinator.
        expr: |
          sum by (job, group, topic) (glasslog_consumer_lag_records) > 10000
          and sum by (job, group, topic) (glasslog_consumer_lag_records)
            > sum by (job, group, topic) (glasslog_consumer_lag_records offset 10m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} is far behind in {{ $labels.topic }}, and losing ground"

      - alert: GlasslogCertificateExpiring
        expr: (glasslog_certificate_expiry_timestamp_seconds > 0) - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} runs out within two weeks"
