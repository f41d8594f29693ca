# Runs inside the pool's root, as root: two users run jobs to their ends, and HTCondor's account of them is saved.
cat >> /srv/pool/condor_config <<END
CONDOR_IDS = $(id -u pool).$(id -g pool)
ALLOW_WRITE = *
NUM_CPUS = 24
# A chroot has no mounts or control groups for a job to get its own of.
MOUNT_UNDER_SCRATCH =
MOUNT_PRIVATE_DEV_SHM = False
BASE_CGROUP =
END
. /srv/pool/start-pool.sh
chmod a+w logs
su alice -c 'condor_submit cores=2 usage.sub'
su bob -c 'condor_submit cores=1 usage.sub'
await '[ "$(count "ProcId < 3 && JobStatus == 2 && NumJobStarts > 0")" = 6 ]'
sleep 4
condor_hold 1.0 2.0
condor_rm 1.1 2.1
condor_vacate_job -fast 1.2 2.2
await '[ "$(count "JobStatus == 2")" = 0 ] && [ "$(count true)" = 4 ]'
sleep 5
for listing in queue-1 queue-2; do
  xargs condor_q < condor_q.args > $listing.json
  sleep 3
done
condor_release 1.0 2.0
condor_rm 1.7 2.7
await '[ "$(count true)" = 0 ] && [ "$(condor_history -af ProcId | wc -l)" = 16 ]'
xargs condor_q < condor_q.args > queue-empty.json
condor_history -af Owner 'RemoteWallClockTime * (CpusProvisioned ?: RequestCpus)' > history.txt
condor_config_val SPOOL > spool.txt
kill -QUIT $master
wait $master
