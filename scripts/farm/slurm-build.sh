#!/bin/sh
# Builds a project on a Slurm cluster: a job array cooks the shards into a shared cache, then one job links the pack.
#
#   slurm-build.sh PROJECT CACHE SHARDS [NCBUILD OPTION...]
#
# PROJECT, ncbuild and CACHE (a folder or a URL) must be reachable from every node. The options, such as
# `--profile release`, go to every job. sbatch reads its own from the environment: SBATCH_PARTITION, SBATCH_TIMELIMIT and
# so on. NC_CPUS is the cores of each job (default 1). The script waits, prints the last job's output, and exits with
# its status. Logs are in PROJECT/.nc/slurm/.
set -eu

if [ $# -lt 3 ]; then
    echo "usage: ${0##*/} PROJECT CACHE SHARDS [NCBUILD OPTION...]" >&2
    exit 2
fi
project=$(realpath "$1")
cache=$2
shards=$3
shift 3
case $cache in
*://*) ;;
*) cache=$(realpath -m "$cache") ;;
esac
case $shards in
'' | 0* | *[!0-9]*) echo "${0##*/}: SHARDS is a number from 1, not '$shards'" >&2 && exit 2 ;;
esac
ncbuild=$(command -v ncbuild) || { echo "${0##*/}: ncbuild is not on PATH" >&2 && exit 2; }

logs=$project/.nc/slurm
mkdir -p "$logs"
submit() {
    sbatch --parsable --chdir "$project" --cpus-per-task "${NC_CPUS:-1}" "$@"
}

# Each job's script is fixed text, and all that varies reaches it as arguments.
array=$(submit --job-name nc-cook --array "0-$((shards - 1))" --output .nc/slurm/cook-%A-%a.log \
    /dev/stdin "$shards" "$ncbuild" build --cache "$cache" "$@" <<'JOB'
#!/bin/sh
shards=$1
shift
exec "$@" --jobs "${SLURM_CPUS_PER_TASK:-1}" --shard "$SLURM_ARRAY_TASK_ID/$shards"
JOB
)
array=${array%%;*}
echo "Cooking in $shards shards, as job $array" >&2

# It runs after failed shards too: it cooks what they left, and reports every error in one place.
status=0
submit --job-name nc-link --dependency "afterany:$array" --wait --output ".nc/slurm/link-$array.log" \
    /dev/stdin "$ncbuild" build --cache "$cache" "$@" >/dev/null <<'JOB' || status=$?
#!/bin/sh
exec "$@" --jobs "${SLURM_CPUS_PER_TASK:-1}"
JOB
cat "$logs/link-$array.log"
exit "$status"
