# For `make test-alerts`. An entry with no exp_alerts says that the alert is quiet at that time.
rule_files: [alerts.yml]

tests:
  - name: a node goes down
    interval: 1m
    input_series:
      - {series: 'up{job="glasslog",instance="a:8080"}', values: '1 1 0 0 0'}
      - {series: 'up{job="other",instance="b:80"}', values: '0x4'}
    alert_rule_test:
      - {eval_time: 2m, alertname: GlasslogNodeDown}
      - eval_time: 4m
        alertname: GlasslogNodeDown
        exp_alerts:
          - exp_labels: {job: glasslog, instance: "a:8080", severity: critical}
            exp_annotations: {summary: 'a:8080 does not answer scrapes'}

  - name: a short restart, then a long one
    interval: 1m
    input_series:
      - {series: 'glasslog_ready{job="glasslog",node_id="1"}', values: '1 0 0 1 0x10'}
    alert_rule_test:
      - {eval_time: 6m, alertname: GlasslogNodeNotReady}
      - eval_time: 10m
        alertname: GlasslogNodeNotReady
        exp_alerts:
          - exp_labels: {job: glasslog, node_id: "1", severity: warning}
            exp_annotations: {summary: 'Node 1 cannot serve; its /readyz says why'}

  - name: a handover, then a lost quorum
    interval: 1m
    input_series:
      - {series: 'glasslog_controller_active{job="glasslog",node_id="1"}', values: '1 0 0 0 0 0'}
      - {series: 'glasslog_controller_active{job="glasslog",node_id="2"}', values: '0 1 1 0 0 0'}
    alert_rule_test:
      - {eval_time: 2m, alertname: GlasslogNoActiveController}
      - eval_time: 5m
        alertname: GlasslogNoActiveController
        exp_alerts:
          - exp_labels: {job: glasslog, severity: critical}
            exp_annotations: {summary: 'No controller is active, so no failed leader will be replaced'}

  - name: brokers fail one after another
    interval: 1m
    input_series:
      - {series: 'glasslog_under_replicated_partitions{job="glasslog",node_id="1"}', values: '0 2x20'}
      - {series: 'glasslog_under_replicated_partitions{job="glasslog",node_id="2"}', values: '0 3x20'}
      - {series: 'glasslog_under_min_isr_partitions{job="glasslog",node_id="1"}', values: '0x11 4x9'}
      - {series: 'glasslog_offline_partitions{job="glasslog",node_id="1"}', values: '0x15 6x5'}
    alert_rule_test:
      - {eval_time: 10m, alertname: GlasslogUnderReplicated}
      - eval_time: 11m
        alertname: GlasslogUnderReplicated
        exp_alerts:
          - exp_labels: {job: glasslog, severity: warning}
            exp_annotations: {summary: 'Partitions with a replica out of sync: 5'}
      - {eval_time: 11m, alertname: GlasslogUnderMinISR}
      - eval_time: 13m
        alertname: GlasslogUnderMinISR
        exp_alerts:
          - exp_labels: {job: glasslog, severity: critical}
            exp_annotations: {summary: 'Partitions that refuse acks=all writes: 4'}
      - {eval_time: 15m, alertname: GlasslogOfflinePartitions}
      - eval_time: 17m
        alertname: GlasslogOfflinePartitions
        exp_alerts:
          - exp_labels: {job: glasslog, severity: critical}
            exp_annotations: {summary: 'Partitions with no leader: 6'}

  - name: one restart, then a follower that flaps
    interval: 1m
    input_series:
      - {series: 'glasslog_isr_changes_total{job="glasslog",node_id="1",direction="shrink"}', values: '0 4000x39 4001+1x40'}
    alert_rule_test:
      - {eval_time: 35m, alertname: GlasslogISRKeepsShrinking}
      - eval_time: 75m
        alertname: GlasslogISRKeepsShrinking
        exp_alerts:
          - exp_labels: {job: glasslog, severity: warning}
            exp_annotations: {summary: 'Replicas have kept dropping out of sync for half an hour'}

  - name: an unclean election
    interval: 1m
    input_series:
      - {series: 'glasslog_unclean_leader_elections_total{job="glasslog",node_id="1"}', values: '0x20 1x30'}
    alert_rule_test:
      - {eval_time: 20m, alertname: GlasslogUncleanElection}
      - eval_time: 22m
        alertname: GlasslogUncleanElection
        exp_alerts:
          - exp_labels: {job: glasslog, node_id: "1", severity: critical}
            exp_annotations: {summary: 'Controller 1 elected a leader that may lack confirmed records'}
      - {eval_time: 45m, alertname: GlasslogUncleanElection}

  - name: an unclean election before the first scrape
    interval: 1m
    input_series:
      - {series: 'glasslog_unclean_leader_elections_total{job="glasslog",node_id="1"}', values: '1x30'}
    alert_rule_test:
      - eval_time: 1m
        alertname: GlasslogUncleanElection
        exp_alerts:
          - exp_labels: {job: glasslog, node_id: "1", severity: critical}
            exp_annotations: {summary: 'Controller 1 elected a leader that may lack confirmed records'}
      - {eval_time: 20m, alertname: GlasslogUncleanElection}

  - name: damage is repaired, then is not
    interval: 1m
    input_series:
      - {series: 'glasslog_damaged_replicas{job="glasslog",node_id="1"}', values: '0 1 0 0 1x10'}
    alert_rule_test:
      - {eval_time: 6m, alertname: GlasslogDamagedReplicas}
      - eval_time: 10m
        alertname: GlasslogDamagedReplicas
        exp_alerts:
          - exp_labels: {job: glasslog, node_id: "1", severity: critical}
            exp_annotations: {summary: 'Node 1 has damaged records that it cannot repair'}

  - name: a disk that fills fast
    interval: 1m
    input_series:
      - {series: 'glasslog_disk_size_bytes{job="glasslog",node_id="1"}', values: '1e11x200'}
      - {series: 'glasslog_disk_writable_bytes{job="glasslog",node_id="1"}', values: '8e10x70 8e10-1e9x80'}
    alert_rule_test:
      - {eval_time: 70m, alertname: GlasslogDiskFilling}
      - eval_time: 120m
        alertname: GlasslogDiskFilling
        exp_alerts:
          - exp_labels: {job: glasslog, node_id: "1", severity: warning}
            exp_annotations: {summary: 'The disk of node 1 is nearly full, or will be within four hours'}
      - {eval_time: 120m, alertname: GlasslogDiskFull}
      - eval_time: 151m
        alertname: GlasslogDiskFull
        exp_alerts:
          - exp_labels: {job: glasslog, node_id: "1", severity: critical}
            exp_annotations: {summary: 'The disk of node 1 has no room for records'}

  - name: a disk that stays nearly full
    interval: 1m
    input_series:
      - {series: 'glasslog_disk_size_bytes{job="glasslog",node_id="1"}', values: '1e11x20'}
      - {series: 'glasslog_disk_writable_bytes{job="glasslog",node_id="1"}', values: '9e9x20'}
    alert_rule_test:
      - eval_time: 15m
        alertname: GlasslogDiskFilling
        exp_alerts:
          - exp_labels: {job: glasslog, node_id: "1", severity: warning}
            exp_annotations: {summary: 'The disk of node 1 is nearly full, or will be within four hours'}

  - name: writes slow down, and fetches wait as they should
    interval: 1m
    input_series:
      - {series: 'glasslog_request_duration_seconds_bucket{job="glasslog",node_id="1",api="produce",le="0.5"}', values: '0+100x20 2090+90x20'}
      - {series: 'glasslog_request_duration_seconds_bucket{job="glasslog",node_id="1",api="produce",le="1"}', values: '0+100x41'}
      - {series: 'glasslog_request_duration_seconds_bucket{job="glasslog",node_id="1",api="produce",le="+Inf"}', values: '0+100x41'}
      - {series: 'glasslog_request_duration_seconds_bucket{job="glasslog",node_id="1",api="fetch",le="1"}', values: '0x41'}
      - {series: 'glasslog_request_duration_seconds_bucket{job="glasslog",node_id="1",api="fetch",le="+Inf"}', values: '0+100x41'}
    alert_rule_test:
      - {eval_time: 20m, alertname: GlasslogSlowWrites}
      - eval_time: 40m
        alertname: GlasslogSlowWrites
        exp_alerts:
          - exp_labels: {job: glasslog, node_id: "1", api: produce, severity: warning}
            exp_annotations: {summary: 'Over 1% of writes to node 1 take more than half a second'}

  - name: one group falls behind, across a change of coordinator, and one catches up
    interval: 1m
    input_series:
      - {series: 'glasslog_consumer_lag_records{job="glasslog",node_id="1",group="slow",topic="t"}', values: '20000+1000x19 stale'}
      - {series: 'glasslog_consumer_lag_records{job="glasslog",node_id="2",group="slow",topic="t"}', values: '_x20 40000+1000x20'}
      - {series: 'glasslog_consumer_lag_records{job="glasslog",node_id="1",group="quick",topic="t"}', values: '90000-1000x40'}
    alert_rule_test:
      - {eval_time: 20m, alertname: GlasslogConsumerFallingBehind}
      - eval_time: 26m
        alertname: GlasslogConsumerFallingBehind
        exp_alerts:
          - exp_labels: {job: glasslog, group: slow, topic: t, severity: warning}
            exp_annotations: {summary: 'Group slow is far behind in t, and losing ground'}

  - name: a certificate has two weeks and five minutes left, and another node has none
    interval: 1m
    input_series:
      - {series: 'glasslog_certificate_expiry_timestamp_seconds{job="glasslog",instance="a:8080"}', values: '1209900x10'}
      - {series: 'glasslog_certificate_expiry_timestamp_seconds{job="glasslog",instance="b:8080"}', values: '0x10'}
    alert_rule_test:
      - {eval_time: 4m, alertname: GlasslogCertificateExpiring}
      - eval_time: 6m
        alertname: GlasslogCertificateExpiring
        exp_alerts:
          - exp_labels: {job: glasslog, instance: "a:8080", severity: warning}
            exp_annotations: {summary: 'The certificate of a:8080 runs out within two weeks'}
