// The first usable one of these names the site.
export const SITE_1 = "MachineAttrGLIDEIN_Site0";
export const SITE_2 = "GLIDEIN_Site";
export const SITE_3 = "JOB_GLIDEIN_Site";
export const SITE_4 = "MATCH_EXP_JOB_GLIDEIN_Site";
export const SITE_5 = "GLIDEIN_ResourceName";

export const SLOT = "MachineAttrName0";
export const TRIGGER = "TriggerEventTypeNumber";
export const OWNER = "Owner";
export const GROUP = "AcctGroup";
export const ACCOUNT = "ProjectName";
export const JOB_NAME = "JobBatchName";
export const DAG_NODE = "DAGNodeName";
export const REQUEST_MEMORY = "RequestMemory";
export const REQUEST_CPUS = "RequestCpus";
export const REQUEST_GPUS = "RequestGPUs";
// What the slot holds.
export const SLOT_CPUS = "Cpus";
export const SLOT_GPUS = "GPUs";

/** How DAGMan names the node in a submit event's notes. */
export const DAG_NODE_NOTE = "DAG Node:";
