runners:
  local: {load: "galaxy.jobs.runners.local:LocalJobRunner", workers: 4}
execution:
  default: local
  environments:
    local:
      runner: local
      # Galaxy clears a job's environment, and the model data manager needs the certificates.
      env: [{name: SSL_CERT_FILE, value: "@CA_FILE@"}]
