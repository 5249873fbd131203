#!/usr/bin/env bash
# Runs a solver on eight GPUs, over as many time limits as it needs. On a login node:
#
#   kerf build cavity.lua --target cuda:sm_90 -n 8 -o solver
#   sbatch cavity.slurm
#
# Add your site's account, partition and modules. docs/parallel.md explains the rest.

#SBATCH --job-name=cavity
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00

# Five minutes before the limit the ranks get SIGUSR1, write a checkpoint and exit with 75. Allow
# more if a checkpoint takes longer.
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

set -u
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK

# --restart starts afresh the first time. The hourly checkpoints are for a node that fails, and
# --wait ends a job that has lost a rank.
srun --mpi=pmix --wait=120 --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  ./solver -o cavity.out --restart --set checkpoint.every_wall_seconds=3600
status=$?

if ((status == 75)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
