/* How libkerf talks to kerf-import and kerf-partition. All come from one build, so this is free
 * to change.
 *
 *   kerf-import TASK FILE PREPARED UNIT CELL_SIZE DEGREE [NAME VALUE]...
 *
 * The child prints IMPORT_STARTED at once. If it lives to the end it then prints IMPORT_ANSWER and
 * the notes, the description or the error, and exits with the kerf_status.
 *
 * kerf-partition takes the one task IMPORT_PARTITION, for which FILE holds int32_t: the numbers of
 * cells, of parts and of a cell's faces, a weight for each cell, the neighbours of each, and
 * perhaps the phase of each. The child replaces it by each cell's part. */
#ifndef RUNTIME_IMPORT_PROTOCOL_H
#define RUNTIME_IMPORT_PROTOCOL_H

#define IMPORT_PREPARE "prepare"
#define IMPORT_TABLE "table"
#define IMPORT_JSON "json"
#define IMPORT_PARTITION "partition"

#define IMPORT_STARTED "kerf-import started\n"
#define IMPORT_ANSWER "kerf-import answers\n"

enum {
  IMPORT_AT_TASK = 1,
  IMPORT_AT_FILE,
  IMPORT_AT_PREPARED,
  IMPORT_AT_UNIT,
  IMPORT_AT_CELL_SIZE,
  IMPORT_AT_DEGREE,
  IMPORT_AT_PARAMETERS
};

#endif
