/**
 * Text that small items have in common, given to deflate so that a job fits one write unit.
 * Stored items cannot be read without these exact bytes: only add text at the start, as deflate counts from the end.
 */
export const DICTIONARY = Buffer.from(
  [
    // Usage and queues
    '"format":1"schedd":"192.168.:9618/schedd_"group":"account":"queue":"name":"gpus":0,"ctime":17"gpuSeconds":"gpusBegan":',
    '},[]]]],["lost",17\\u001ffailed\\u001fexit code 1",{"runs":1,"coreSeconds":\\u001fevicted\\u001f\\u001frequeued\\u001f',
    ',"reruns":1,"lostCoreSeconds":,"lostCores":1,"lostBegan":"coreLost":},[]]]],["owner-times",17},[]]]],["owner-counts",0,[["',
    '},[]]]],["queue-events",17},[]]]],["queue-levels",17\\u001f\\u001f\\u001f\\u001f",{"digest":,"h1":1,"waiting":-1,"running":-1',
    '},[]]]],["usage",17,"coreSeconds":,"jobs":1,"cpuSeconds":,"measuredCoreSeconds":},[]]]],["edges",17',
    '\\u001f\\u001f\\u001f\\u001f",{"cores":1,"coresBegan":\\u001f",{"cores":-1,"coresBegan":-',
    // A job that was read in several batches
    '"sources":[{"path":"EventLog.202},{"code":1,"at":17,"site":"}],"tail":[]},{"path":"},{"code":5,"at":17',
    '"change":{"pages":[],"after":"","version":3,"moves":[]}},"":{"sequence":,"change":{"after":"',
    '],["Running",null,-1,17]],"pages":[["counts",0,[["condor\\u001fCompleted",{"count":1},[]],',
    '["condor\\u001fRunning",{"count":-1},[]]]],["machines",1700,[["condor\\u001f',
    // A file's record
    '{"host":"","path":".log","size":,"modified":17,"timezone":"UTC","timezoneAssumed":false,"system":"condor",',
    '"format":"condor-text","status":"read","bytesRead":,"problems":[],"problemCount":0}',
    // PBS facts and totals
    '{"type":"listed","at":17,"state":"mtime":17,{"type":"Q","at":17,"fileStart":17,"utcOffset":"domain":".","cores":1,',
    '"ctime":17,"qtime":17,"start":17,"end":17,"exit":0,"wall":,"cpu":,"memoryKb":,"virtualKb":,"wallAsked":',
    '"memoryAskedKb":["pbs-queues",0,["pbs-usage",17,{"coreSeconds":,"jobs":1,"cpuSeconds":,"measuredCoreSeconds":"pbs"',
    // An entity, with HTCondor facts
    '"Wait""Idle""Running""Held""Removed""holdReason":"","holdCode":,"holdSubcode":"dagNode":"user":"',
    '{"id":"","site":null,"sources":[{"path":"","version":1,"rereads":0,"facts":[{"code":0,"at":17},{"code":28,"at":17,',
    '"trigger":1,"site":"","machine":""},{"code":6,"at":17,"imageSizeKb":,"memoryUsedMb":,"memoryRequestedMb":,',
    '"cpusUsed":0.9,"cpusRequested":1,"cpuSeconds":,"exitCode":0}],"tail":[]}],"receipts":{"":{"sequence":1,"change":',
    '{"after":null,"version":1,"moves":[["Completed",null,1,17]]}}},"states":[["Completed",null]],',
    // The totals of every job
    '"pages":[["counts",0,[["condor\\u001fCompleted",{"count":1},[]]]],["active-files",0,[["",{"count":-1},[]]]],',
    '["machines",17,["sites",17,{"goodJobs":1,"goodSeconds":{"badJobs":1,"badRuns":1,"badSeconds":,"sizedRuns":1,',
    '"imageKb":{"preemptedRuns":1,"evictedSeconds":,"evictedRuns":1,"heldSeconds":"removedSeconds":',
    '["fast-failures",17,{"runs":1,"jobs":1,"lost":"stopped":1,["times",17,\\u001f",{"w1":1,"waited":,"r1":1,"ran":',
    '},[]]]],["work",17,[["condor\\u001f\\u001f\\u001f\\u001f2048\\u001f1\\u001f0\\u001fm",{"jobs":1,"seconds":,"m1":1,',
    '"cpuJobs":1,"cpuWall":,"cpu":,"failed":1,"survived":1},[[17,"",1]]]]]],"lastRollup":"',
  ].join(""),
);
