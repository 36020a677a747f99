# ---- Set these for your cluster ----------------------------------------------------------
default-resources:
  # slurm_account: my-account
  # slurm_partition: cpu
  mem_mb: 2000

set-resources:
  embed: &gpu_jobs
    gpu: 1  # 0 on a cluster with no GPUs
    # gpu_model: a100
    # gres: "gpu:a100:1"  # where the cluster wants --gres; it replaces the two lines above
    # slurm_partition: gpu
    layers_per_job: 1
  search_layers: *gpu_jobs
  train_probe: *gpu_jobs
  measure_surprisal: *gpu_jobs
  patch_vectors: *gpu_jobs
# ------------------------------------------------------------------------------------------

executor: slurm
jobs: 50
local-cores: 2
latency-wait: 60
retries: 2  # each doubles the job's memory and time

set-threads:
  embed: 4
  search_layers: 4
  measure_surprisal: 4
  patch_vectors: 4

# Short CPU jobs share an allocation. GPU jobs must not: a group asks for the sum of its GPUs.
groups:
  make_stimuli: stimuli
  read_treebank: treebanks
  score_pairs: scoring
  score_model: scoring
  evaluate_probe: evaluation
  collect_distances: summary
  collect_surprisal: summary
  collect_patching: summary
  fit_models: summary
  report_study: summary
group-components:
  stimuli: 4
  treebanks: 3
  scoring: 4
  evaluation: 4
