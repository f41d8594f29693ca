# Sourced inside the pool's root: starts the daemons.
set -e
cd /srv/pool
mkdir log spool execute
chown pool log spool execute
export CONDOR_CONFIG=/srv/pool/condor_config

await() {
  for _ in $(seq 300); do
    if eval "$1"; then return; fi
    sleep 1
  done
  echo "Gave up waiting for: $1" >&2
  exit 1
}
count() { condor_q -allusers -constraint "$1" -af ProcId | wc -l; }

/usr/sbin/condor_master -f &
master=$!
await 'condor_q >/dev/null 2>&1'
