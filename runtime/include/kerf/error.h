/* How every kerf function reports failure: a status, and a message for the user. */
#ifndef KERF_ERROR_H
#define KERF_ERROR_H

/* The values are also the exit statuses of the programs. */
typedef enum {
  KERF_OK = 0,
  KERF_FAILURE = 1,
  KERF_BAD_INPUT = 2,
  KERF_SUSPENDED = 75 /* told to stop, and has left a checkpoint */
} kerf_status;

/* The message gives the place, the value and the remedy, with no final newline. */
typedef struct {
  char message[4096];
} kerf_error;

#define KERF_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

void kerf_error_set(kerf_error *error, const char *format, ...) KERF_PRINTF(2);

/* Puts "PLACE: " before the message that is there. */
void kerf_error_prefix(kerf_error *error, const char *format, ...) KERF_PRINTF(2);

/* Set the message and yield the status: for the machine's faults, and for the user's. */
#define KERF_FAIL(error, ...) (kerf_error_set(error, __VA_ARGS__), KERF_FAILURE)
#define KERF_REFUSE(error, ...) (kerf_error_set(error, __VA_ARGS__), KERF_BAD_INPUT)

/* Returns from the caller on failure, so use it only where the caller has nothing to clean up. */
#define KERF_TRY(call)                                                                             \
  do {                                                                                             \
    const kerf_status kerf_tried = (call);                                                         \
    if (kerf_tried != KERF_OK)                                                                     \
      return kerf_tried;                                                                           \
  } while (0)

#endif
