#!/usr/bin/env bash
# Runs jobs in a real HTCondor pool, mirrors their log into `jobtrail serve` with `aws s3 sync` while it grows,
# and checks the API against condor_q and condor_history.
#
#   sudo scripts/real-pool/run.sh ROOT
#
# Needs debootstrap and the AWS CLI. ROOT is a folder for the pool's system.
source "$(dirname "$0")/root.sh"

data=$(mktemp -d)
node "$jobtrail" serve --data "$data" --port 0 --interval 1 2>"$data/serve.log" &
serve=$!
trap 'touch "$work/stop"; kill $serve; wait; rm -rf "$data"' EXIT
until [ -f "$data/connection.json" ]; do kill -0 $serve && sleep 0.2; done
setting() { node -p "require('$data/connection.json').$1"; }
export AWS_ACCESS_KEY_ID=$(setting accessKeyId) AWS_SECRET_ACCESS_KEY=$(setting secretAccessKey)
export AWS_DEFAULT_REGION=$(setting region) AWS_EC2_METADATA_DISABLED=true
export JOBTRAIL_URL=$(setting api) JOBTRAIL_TOKEN=$(setting token)
endpoint=$(setting s3Endpoint)
bucket=$(setting bucket)
mirror() { aws --endpoint-url "$endpoint" s3 sync --only-show-errors "$work/logs" "s3://$bucket/logs/submit/"; }

in_pool pool pool.sh &
pool=$!

# A file that grows while the AWS CLI reads it can fail that upload; the next pass sends it.
until [ -f "$work/queue.txt" ]; do kill -0 $pool && { mirror || true; } && sleep 1; done
mirror
node "$here/compare.mjs" "$work/queue.txt" "$work/history.txt"
