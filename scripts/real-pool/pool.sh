# Runs inside the pool's root: holds, removes and evicts some jobs, and saves what HTCondor says of them.
. /srv/pool/start-pool.sh
condor_submit jobs.sub
await '[ "$(count "ProcId < 3 && JobStatus == 2 && NumJobStarts > 0")" = 3 ]'
sleep 12
condor_hold 1.0
condor_rm 1.1
condor_vacate_job -fast 1.2
await '[ "$(count true)" = 3 ] && [ "$(count "ProcId == 2 && JobStatus == 2 && NumJobStarts == 2")" = 1 ]'
sleep 3

fields="JobStatus ExitCode ExitSignal NumJobStarts"
condor_history -af:j $fields > history.txt
condor_q -af:j $fields > queue.new
mv queue.new queue.txt
await '[ -f stop ]'
kill -QUIT $master
wait $master
