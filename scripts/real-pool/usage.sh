#!/usr/bin/env bash
# Runs two users' jobs in a real HTCondor pool with default logging, and checks `jobtrail usage` on its SPOOL against
# condor_history, with and without the jobs' event logs.
#
#   sudo scripts/real-pool/usage.sh ROOT
#
# Needs debootstrap. ROOT is a folder for the pool's system.
source "$(dirname "$0")/root.sh"

node --import tsx -e "import('$here/../../lib/systems/condor/status-commands.ts')
  .then(({ CONDOR_Q }) => console.log(CONDOR_Q.call().args.join(' ')))" > "$work/condor_q.args"
in_pool root usage-pool.sh

spool="$root$(cat "$work/spool.txt")"
expected=$(awk '{ sum[$1] += $2 } END { for (user in sum) print user, sum[user] }' "$work/history.txt" | sort)
echo "condor_history, core-seconds:" $expected

compare() {
  local name=$1 found
  shift
  found=$(node "$jobtrail" usage "$@" --by user --timezone UTC --strict --format json 2> "$work/stderr.txt" |
    node -p 'JSON.parse(fs.readFileSync(0)).usage.map((row) => `${row.name} ${Math.round(row.coreHours * 3600)}`).join("\n")' | sort)
  echo "jobtrail, $name:" $found
  [ "$found" = "$expected" ] || { echo "DIFFERENT" >&2; exit 1; }
  if grep . "$work/stderr.txt"; then exit 1; fi
}
compare "SPOOL alone" "$spool"
compare "with the event logs" "$spool" "$work/logs"
compare "with those and an earlier queue" "$spool" "$work/logs" "$work/queue-1.json"
cmp "$work"/queue-{1,2}.json && echo "An unchanged queue gave the same listing"
