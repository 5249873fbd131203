/* The start of a job, and its end.
 *
 * A rank that fails sends an alarm to rank 0, which alone reports. If all ranks then reach
 * kerf_comm_conclude, the job ends in order; otherwise rank 0 aborts it. A rank whose alarm is not
 * taken, as rank 0 is busy or stuck, reports and aborts by itself. An abort takes a while, so a
 * rank that is going to abort first hushes the others. */
#include "runtime/comm/world.h"

#include <kerf/system.h>
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

/* In seconds: for rank 0 to finish a call that others have left, for the others to reach the end,
 * and for an alarm to be taken. Higher ranks wait longer, so that only one speaks. */
static const double CALL_GRACE = 0.25, END_GRACE = 1.5, PATIENCE = 3, STAGGER = 0.5;

enum { ALARM, HUSH }; /* tags */

typedef struct {
  kerf_status status;
  kerf_error error;
} alarm_message;

static struct {
  bool started, concluded, abandoned, alone;
  int rank, ranks, local_rank, local_ranks;
  MPI_Comm alarms;
  double heard; /* when an alarm was first seen waiting, or 0 */
  void (*save)(void *context, const char *cause);
  void *context;
} world = {.ranks = 1, .local_ranks = 1};

int kerf_rank(void) {
  return world.alone ? 0 : world.rank;
}

int kerf_ranks(void) {
  return world.alone ? 1 : world.ranks;
}

void kerf_comm_stand_alone(bool alone) {
  world.alone = alone;
}

int kerf_local_rank(void) {
  return world.local_rank;
}

int kerf_local_ranks(void) {
  return world.local_ranks;
}

int kerf_comm_launched(void) {
  /* Not SLURM_NTASKS, which a batch script has too. */
  static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS",
                                      "PALS_LOCAL_SIZE"};
  for (int i = 0; i < KERF_COUNT(sizes); i++) {
    const char *size = getenv(sizes[i]);
    if (size)
      return (int)fmax(1, strtod(size, NULL));
  }
  return 1;
}

bool kerf_comm_is_gpu_aware(const char *runtime) {
#ifdef MPIX_ROCM_AWARE_SUPPORT
  if (strcmp(runtime, "HIP") == 0)
    return world.started && MPIX_Query_rocm_support() == 1;
#endif
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return strcmp(runtime, "CUDA") == 0 && world.started && MPIX_Query_cuda_support() == 1;
#else
  (void)runtime;
  const char *setting = getenv("MPICH_GPU_SUPPORT_ENABLED");
  return setting && strcmp(setting, "1") == 0;
#endif
}

static void share_cores(MPI_Comm machine) {
  static int users[CPU_SETSIZE];
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  for (int core = 0; core < CPU_SETSIZE; core++)
    users[core] = CPU_ISSET(core, &mine) != 0;
  MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
  double share = 1e-6;
  for (int core = 0; core < CPU_SETSIZE; core++)
    share += CPU_ISSET(core, &mine) ? 1.0 / users[core] : 0;
  if (!getenv("OMP_NUM_THREADS") && omp_get_proc_bind() == omp_proc_bind_false)
    omp_set_num_threads((int)fmax(1, share));
}

/* A lone rank looks for no network. It takes a folder of its own, as Open MPI would give all lone
 * ranks the same one, which one may remove while another starts. */
static int start_alone(int *level) {
  static const char key[] = "OMPI_MCA_orte_top_session_dir";
  const bool chosen = getenv(key) || getenv("OMPI_MCA_orte_tmpdir_base");
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s/kerf-mpi-%d-%d", kerf_folder_temporary(), (int)getuid(),
           (int)getpid());
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  if (!chosen)
    setenv(key, folder, 1);
  const int result = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, level);
  if (!chosen)
    unsetenv(key); /* which a child would inherit */
  return result;
}

kerf_status kerf_comm_start(bool always, kerf_error *error) {
  const int launched = kerf_comm_launched();
  if (world.started || !(always || launched > 1 || getenv("PMIX_RANK")))
    return KERF_OK;
  int level = 0;
  MPI_Comm machine;
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0); /* a lone rank then forks no daemon */
  const bool alone = launched == 1 && !getenv("PMIX_RANK");
  if ((alone ? start_alone(&level) : MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level)) !=
      MPI_SUCCESS)
    return KERF_FAIL(error, "MPI did not start; see `kerf doctor`");
  world.started = true;
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.ranks);
  MPI_Comm_dup(MPI_COMM_WORLD, &world.alarms);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &world.local_rank);
  MPI_Comm_size(machine, &world.local_ranks);
  share_cores(machine);
  MPI_Comm_free(&machine);
  if (launched > 1 && world.ranks == 1)
    return KERF_REFUSE(error,
                       "started as one of %d ranks, but MPI sees no other; use the launcher of the "
                       "MPI that kerf was built with, such as mpirun or srun --mpi=pmix",
                       launched);
  return KERF_OK;
}

void kerf_comm_on_failure(void (*save)(void *context, const char *cause), void *context) {
  world.save = save;
  world.context = context;
}

void kerf_comm_abandon(void) {
  world.abandoned = true;
}

bool kerf_comm_is_abandoned(void) {
  return world.abandoned;
}

static void hush_others(void) {
  for (int rank = 0; rank < world.ranks; rank++) {
    MPI_Request sending;
    if (rank == world.rank)
      continue;
    MPI_Isend(NULL, 0, MPI_BYTE, rank, HUSH, world.alarms, &sending);
    MPI_Request_free(&sending);
  }
}

static _Noreturn void await_abort(void) {
  signal(SIGTERM, SIG_DFL);
  for (;;)
    pause();
}

/* If another rank has taken it on itself to end the job, waits for that end. */
static void yield_if_hushed(void) {
  int hushed = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, HUSH, world.alarms, &hushed, MPI_STATUS_IGNORE);
  if (hushed)
    await_abort();
}

static _Noreturn void end_job(kerf_status status, const kerf_error *error) {
  fprintf(stderr, "kerf: %s\n", error->message);
  MPI_Abort(MPI_COMM_WORLD, (int)status);
  _exit((int)status);
}

static bool has_alarm(void) {
  int waiting = 0;
  if (world.rank == 0 && world.ranks > 1)
    MPI_Iprobe(MPI_ANY_SOURCE, ALARM, world.alarms, &waiting, MPI_STATUS_IGNORE);
  if (waiting)
    yield_if_hushed();
  return waiting;
}

static void take_alarm(alarm_message *alarm) {
  MPI_Recv(alarm, sizeof *alarm, MPI_BYTE, MPI_ANY_SOURCE, ALARM, world.alarms, MPI_STATUS_IGNORE);
}

void kerf_comm_listen(void) {
  if (!has_alarm())
    return;
  world.heard = world.heard > 0 ? world.heard : kerf_clock_seconds();
  if (kerf_clock_seconds() < world.heard + CALL_GRACE)
    return;
  alarm_message alarm;
  take_alarm(&alarm);
  hush_others();
  if (world.save)
    world.save(world.context, alarm.error.message);
  end_job(alarm.status, &alarm.error);
}

static bool is_complete(MPI_Request *request) {
  int complete = 0;
  MPI_Test(request, &complete, MPI_STATUS_IGNORE);
  return complete;
}

void kerf_comm_wait(MPI_Request *request) {
  while (!is_complete(request))
    kerf_comm_listen();
}

/* Takes the alarms of all `*failures` other ranks, unless some rank does not arrive. */
static void gather_alarms(MPI_Request *arrival, const int *failures, alarm_message *first) {
  double deadline = INFINITY;
  for (int taken = 0; !is_complete(arrival) || taken < *failures; usleep(100)) {
    for (alarm_message alarm; has_alarm(); taken++) {
      take_alarm(&alarm);
      *first = first->status == KERF_OK ? alarm : *first;
    }
    if (first->status != KERF_OK)
      deadline = fmin(deadline, kerf_clock_seconds() + END_GRACE);
    if (kerf_clock_seconds() > deadline) {
      world.abandoned = true;
      hush_others();
      return;
    }
  }
}

static void raise_alarm(const alarm_message *alarm) {
  const double deadline = kerf_clock_seconds() + PATIENCE + STAGGER * log2(world.rank);
  MPI_Request sending;
  signal(SIGTERM, SIG_DFL); /* which is how another rank's abort arrives */
  MPI_Issend(alarm, sizeof *alarm, MPI_BYTE, 0, ALARM, world.alarms, &sending);
  for (; !is_complete(&sending); usleep(100)) {
    yield_if_hushed();
    if (kerf_clock_seconds() > deadline) {
      hush_others();
      end_job(alarm->status, &alarm->error);
    }
  }
}

kerf_status kerf_comm_conclude(kerf_status status, kerf_error *error) {
  static int failures; /* an abandoned reduction may still write it */
  if (world.concluded || world.ranks == 1)
    return status;
  world.concluded = true;
  alarm_message alarm = {.status = status};
  if (status != KERF_OK)
    alarm.error = *error;
  MPI_Request arrival;
  /* Ranks are suspended together, so rank 0 knows already. */
  failures = world.rank > 0 && status != KERF_OK && status != KERF_SUSPENDED;
  if (failures)
    raise_alarm(&alarm);
  MPI_Iallreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, world.alarms, &arrival);
  if (world.rank == 0)
    gather_alarms(&arrival, &failures, &alarm);
  while (world.rank > 0 && !is_complete(&arrival))
    usleep(100);
  *error = alarm.error;
  return alarm.status;
}

/* A launcher ends the job when any rank exits with a fault, so only rank 0 does. */
int kerf_comm_stop(int status) {
  if (world.abandoned && world.rank > 0)
    await_abort();
  if (world.abandoned && world.ranks > 1)
    MPI_Abort(MPI_COMM_WORLD, status);
  if (world.started && !world.abandoned)
    MPI_Finalize();
  return world.rank == 0 ? status : 0;
}
