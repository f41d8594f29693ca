#!/usr/bin/env bash
# Polls a real one-node Slurm cluster with `jobtrail sync --sacct` while jobs are held, requeued and cancelled, and
# requires that the service's usage equals sreport's. Needs a build, and what cluster.sh needs.
#
#   sudo scripts/real-slurm/run.sh
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
if [ $# = 0 ]; then
  work=$(mktemp -d)
  chmod 755 "$work"
  trap 'rm -rf "$work"' EXIT
  "$here/cluster.sh" "$work/cluster" "$here/run.sh" "$work"
  exit
fi

cd "$1"
mkdir logs
jobtrail() { node "$here/../../dist/cli.js" "$@"; }
node "$here/../../dist/cli.js" serve --data data --port 0 --interval 1 2>serve.log &
serve=$!
trap 'kill $serve; wait' EXIT
until [ -f data/connection.json ]; do kill -0 $serve; sleep 0.2; done
setting() { node -p "require('./data/connection.json').$1"; }
export AWS_ACCESS_KEY_ID=$(setting accessKeyId) AWS_SECRET_ACCESS_KEY=$(setting secretAccessKey)
export AWS_REGION=$(setting region) AWS_ENDPOINT_URL=$(setting s3Endpoint) AWS_EC2_METADATA_DISABLED=true
export JOBTRAIL_BUCKET=$(setting bucket) JOBTRAIL_URL=$(setting api) JOBTRAIL_TOKEN=$(setting token)

poll() { jobtrail sync logs --host demo --sacct --state state --quiet; }
# until_listed ID TEXT polls until the service shows that of the job.
until_listed() {
  for _ in $(seq 20); do
    poll; sleep 1
    jobtrail job "$1" --format json 2>/dev/null | grep -q "$2" && return
  done
  echo "Job $1 was never shown with $2" >&2 && exit 1
}
submit() {
  local user=$1
  shift
  setpriv --reuid "$user" --regid "$(id -g "$user")" --clear-groups sbatch --parsable -o /dev/null -D /tmp "$@"
}
sacctmgr -Q -i add account science >/dev/null
sacctmgr -Q -i add user daemon,nobody account=science >/dev/null

submit daemon -c 2 -J $'two\nlines|1' --export=ALL,TOKEN=not-a-real-secret --wrap 'srun sleep 3' >/dev/null
submit nobody --wrap 'sleep 2; exit 3' >/dev/null
released=$(submit daemon -H -c 3 --wrap 'sleep 2')
given_up=$(submit nobody -H --wrap true)
deferred=$(submit nobody -b now+1hour --wrap true)
requeued=$(submit daemon -c 2 --wrap '[ -n "$SLURM_RESTART_COUNT" ] && sleep 2 || sleep 900')
array=$(submit nobody -a 1-9%2 --wrap 'sleep 900')

until_listed "$released" '"state": *"Held"'
until_listed "$deferred" '"estimatedStart": *[0-9]'
until_listed "$requeued" '"state": *"Running"'
until_listed "${array}_2" '"state": *"Running"'
scontrol requeuehold "$requeued"
until_listed "$requeued" '"state": *"Held"'
scontrol release "$released,$requeued"
scontrol update JobId="$requeued" StartTime=now
scancel "$given_up" "$deferred" "$array"

# A poll that fails, lost notes, and the same jobs once more from jobcomp.
mkdir broken && ln -s /bin/false broken/sacct
if PATH="$PWD/broken:$PATH" poll 2>/dev/null; then echo "A failed sacct went unreported" >&2 && exit 1; fi
rm -r state
while [ -n "$(squeue -h)" ]; do poll; sleep 1; done
sleep 6 # The controller tells the database every few seconds.
poll
jobtrail usage logs --by user --format json >polled.json
cp cluster/jobcomp.log logs
until_listed "$requeued" '"state": *"Completed"'
until_listed "$given_up" '"state": *"Removed"'
if grep -r not-a-real-secret logs/sacct; then exit 1; fi

from=$(date -d -1hour +%FT%H:00) to=$(date -d +1hour +%FT%H:00)
sacctmgr -Q -i roll "$from" "$to" >/dev/null
sreport -n -P -t seconds cluster UserUtilizationByAccount start="$from" end="$to" format=Login,Used >sreport.txt
sleep 3
jobtrail usage --by user --format json >service.json
jobtrail jobs --format json >jobs.json
node --input-type=module <<'END'
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
const text = (name) => readFileSync(name, "utf8");
const rows = text("sreport.txt").trim().split("\n").map((line) => line.split("|"));
const wanted = Object.fromEntries(rows.map(([user, seconds]) => [user, Number(seconds)]));
assert.deepEqual(Object.keys(wanted).sort(), ["daemon", "nobody"]);
for (const name of ["polled.json", "service.json"]) {
  const { usage, caveats } = JSON.parse(text(name));
  assert.deepEqual(Object.fromEntries(usage.map((row) => [row.name, Math.round(row.coreHours * 3600)])), wanted, name);
  assert.deepEqual(caveats, []);
}
const { jobs } = JSON.parse(text("jobs.json"));
assert.deepEqual(jobs.filter(({ ended }) => ended === null), []);
assert.equal(jobs.length, 9, "six jobs, two tasks and the rest of their array");
console.log("Core-seconds equal sreport's:", wanted);
END
