// The scanner's memory, which it shares with the reader that drives it.

/** The most input that one scan takes. */
export const INPUT_BYTES = 1 << 20;

// What the scanner has found of the present event. Each field is a 32-bit cell.
export const CODE = 0;
export const CLUSTER = 1;
export const PROC = 2;
export const SUBPROC = 3;
/** 0 in the MM/DD spelling. */
export const YEAR = 4;
export const MONTH = 5;
export const DAY = 6;
export const HOUR = 7;
export const MINUTE = 8;
export const SECOND = 9;
export const IS_UTC = 10;
export const IS_REQUEUED = 11;
/** The id and the time are spelled as in the event before, as a 028's are. */
export const IS_SAME_MOMENT = 12;
/** Bit n is set if the event has detail n. */
export const DETAILS = 13;
/** Detail n is in the field `FIRST_DETAIL + n`. */
export const FIRST_DETAIL = 16;

// Details that are text. Their field holds the number of a slot that the reader was told of with `onText`.
export const TEXT_SITE_1 = 0;
export const TEXT_SITE_2 = 1;
export const TEXT_SITE_3 = 2;
export const TEXT_SITE_4 = 3;
export const TEXT_SITE_5 = 4;
export const TEXT_USER = 5;
export const TEXT_GROUP = 6;
export const TEXT_ACCOUNT = 7;
export const TEXT_NAME = 8;
export const TEXT_DAG_NODE = 9;
export const TEXT_DAG_NOTE = 10;
export const TEXT_AD_NOTE = 11;
export const TEXT_SLOT = 12;
export const TEXT_HOST = 13;
export const TEXT_SCHEDD = 14;
export const TEXT_REASON = 15;
export const TEXT_DETAILS = 16;

// Details that are numbers. One that no field can hold is marked `IN_AMOUNTS`, and is a 64-bit float there.
export const TRIGGER_CODE = 16;
export const IMAGE_SIZE_KB = 17;
export const MEMORY_USED_MB = 18;
export const MEMORY_REQUESTED_MB = 19;
export const CPUS_USED = 20;
export const CPUS_REQUESTED = 21;
export const GPUS_REQUESTED = 22;
export const CORES = 23;
export const GPUS = 24;
export const CPU_SECONDS = 25;
export const EXIT_CODE = 26;
export const EXIT_SIGNAL = 27;
export const HOLD_CODE = 28;
export const HOLD_SUBCODE = 29;
/** For a value that is read past. `DETAILS` has no bit for a higher number. */
export const UNUSED = 30;
export const IN_AMOUNTS = -0x40000000;

export const SLOT_BITS = 12;
/** Each detail has slots of its own, so that one text of an event never takes another's. */
export const TEXT_SLOTS = TEXT_DETAILS << SLOT_BITS;
/** A slot holds a length and the text. Longer texts are not remembered, so a daemon's address must fit. */
export const SLOT_BYTES = 256;

// Where each part begins, in bytes. The compiler keeps its own constants below the first.
export const FIELDS = 1 << 16;
export const AMOUNTS = FIELDS + 256;
export const INPUT = AMOUNTS + 256;
/** The gap lets the scanner look a little past the input's end. */
export const LINE_STARTS = INPUT + INPUT_BYTES + 256;
export const SLOTS = LINE_STARTS + 4 * INPUT_BYTES + 256;
export const MEMORY_BYTES = SLOTS + TEXT_SLOTS * SLOT_BYTES;
