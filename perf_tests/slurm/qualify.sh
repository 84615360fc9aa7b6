#!/usr/bin/env bash
# Measures what a Slurm cluster gives: one rank beside its peers, then strong and weak scaling up to the whole
# allocation. It needs Lacuna's programs, built with MPI and the benchmarks, on the PATH.
#
#   sbatch --nodes=4 --ntasks-per-node=4 --gpus-per-node=4 --cpus-per-task=8 qualify.sh [MATRIX ...]
#
# Ask for one task for each GPU, or on CPUs for each NUMA node. Without matrices it runs the generated suite.
#
#   LACUNA_RESULTS     the folder to write, by default lacuna-JOB_ID
#   LACUNA_RANK_EDGE   in weak scaling, each rank has a cube of the grid with this edge; 192 by default
#   LACUNA_PERF_ARGS   more arguments for lacuna_perf_tests, such as "--space host"
#
#SBATCH --job-name=lacuna-qualify
#SBATCH --time=01:00:00
#SBATCH --exclusive
set -euo pipefail

tasks=${SLURM_NTASKS:?submit this with sbatch and --ntasks-per-node}
per_node=$(((tasks + SLURM_JOB_NUM_NODES - 1) / SLURM_JOB_NUM_NODES))
results=${LACUNA_RESULTS:-lacuna-$SLURM_JOB_ID}
edge=${LACUNA_RANK_EDGE:-192}
read -ra extra <<<"${LACUNA_PERF_ARGS:-}"
matrices=()
for matrix in "$@"; do matrices+=(--matrix "$matrix"); done
export OMP_PROC_BIND=${OMP_PROC_BIND:-spread} OMP_PLACES=${OMP_PLACES:-threads}
mkdir -p "$results"

# The first argument is the number of ranks, which fill as few nodes as they can.
launch() {
  srun --ntasks="$1" --nodes=$((($1 + per_node - 1) / per_node)) --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    --cpu-bind=cores --kill-on-bad-exit "${@:2}"
}

# Prints the factors XxYxZ of a number of ranks that come nearest to a cube.
cubes() {
  local x y best=1x1x$1 least=$(($1 + 2))
  for ((x = 1; x * x * x <= $1; ++x)); do
    for ((y = x; x * y * y <= $1; ++y)); do
      if (($1 % (x * y) == 0 && x + y + $1 / (x * y) < least)); then
        best=${x}x${y}x$(($1 / (x * y)))
        least=$((x + y + $1 / (x * y)))
      fi
    done
  done
  echo "$best"
}

# A run that fails does not stop the others.
status=0
runs=()
measure() {
  local ranks=$1 file=$results/$2.json
  launch "$ranks" lacuna_perf_tests "${@:3}" "${extra[@]}" --output "$file" || status=1
  [[ ! -f $file ]] || runs+=("$file")
}

LACUNA_MPI=1 launch "$tasks" lacuna topology | tee "$results/topology.txt"
LACUNA_MPI=0 measure 1 one-process "${matrices[@]}"

export LACUNA_MPI=1
counts=()
for ((ranks = 1; ranks < tasks; ranks *= 2)); do counts+=("$ranks"); done
for ranks in "${counts[@]}" "$tasks"; do
  measure "$ranks" "strong-$ranks" "${matrices[@]}"
  measure "$ranks" "weak-$ranks" --matrix "gen:stencil27:$edge:$(cubes "$ranks")"
done

lacuna_perf_report html "${runs[@]}" --output "$results/report.html" || status=1
exit "$status"
