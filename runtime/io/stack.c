/* A dataset that is written lies in one piece, so that ranks fill it as they would a .npy file. */
#include "runtime/io/npy.h"
#include "runtime/mesh/store.h"

#include <errno.h>
#include <fcntl.h>
#include <kerf/text.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  hid_t file, set;
  kerf_text names; /* of the file's datasets, if one is sought */
  int name_count;
} source;

static void close_source(void *object) {
  source *own = object;
  if (own->set >= 0)
    H5Dclose(own->set);
  if (own->file >= 0)
    H5Fclose(own->file);
  kerf_text_release(&own->names);
}

static herr_t note_dataset(hid_t root, const char *name, const H5L_info_t *link, void *context) {
  source *own = context;
  const hid_t set = link->type == H5L_TYPE_HARD ? H5Dopen2(root, name, H5P_DEFAULT) : -1;
  if (set >= 0) {
    kerf_text_print(&own->names, "%s%s", own->name_count++ ? ", " : "", name);
    H5Dclose(set);
  }
  return 0;
}

static kerf_status find_dataset(source *own, const char *path, const char *name,
                                kerf_error *error) {
  if (name && (own->set = H5Dopen2(own->file, name, H5P_DEFAULT)) >= 0)
    return KERF_OK;
  H5Lvisit(own->file, H5_INDEX_NAME, H5_ITER_INC, note_dataset, own);
  const char *names = own->name_count ? kerf_text_string(&own->names) : "none";
  if (name)
    return KERF_REFUSE(error, "%s has no dataset \"%s\"; it has %s", path, name, names);
  if (own->name_count != 1 || (own->set = H5Dopen2(own->file, names, H5P_DEFAULT)) < 0)
    return KERF_REFUSE(error, "%s does not have just one dataset, so name it; it has %s", path,
                       names);
  return KERF_OK;
}

static kerf_status open_hdf5(kerf_pool *pool, const char *name, kerf_stack *stack,
                             kerf_error *error) {
  source *own = NULL;
  hsize_t axes[H5S_MAX_RANK];
  KERF_TAKE(pool, own, 1, error);
  const hid_t access = store_access();
  *own = (source){H5Fopen(stack->path, H5F_ACC_RDONLY, access), .set = -1};
  H5Pclose(access);
  KERF_TRY(kerf_pool_defer(pool, close_source, own, error));
  if (own->file < 0)
    return KERF_REFUSE(error,
                       "%s is neither a .npy file nor a whole HDF5 file; save it with "
                       "numpy.save or h5py",
                       stack->path);
  KERF_TRY(find_dataset(own, stack->path, name, error));
  const hid_t space = H5Dget_space(own->set), type = H5Dget_type(own->set);
  const H5T_class_t kind = H5Tget_class(type);
  stack->axis_count = H5Sget_simple_extent_dims(space, axes, NULL);
  H5Tclose(type);
  H5Sclose(space);
  if ((kind != H5T_FLOAT && kind != H5T_INTEGER) || stack->axis_count < 0 ||
      stack->axis_count > KERF_STACK_AXIS_LIMIT)
    return KERF_REFUSE(error,
                       "the dataset of %s is not an array of real numbers, on %d axes at most",
                       stack->path, KERF_STACK_AXIS_LIMIT);
  for (int axis = 0; axis < stack->axis_count; axis++)
    stack->axes[axis] = (int64_t)axes[axis];
  stack->own = own;
  return KERF_OK;
}

kerf_status kerf_stack_open(kerf_pool *pool, const char *path, const char *dataset,
                            kerf_stack *stack, kerf_error *error) {
  unsigned char start[8];
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const ssize_t got = file < 0 ? -1 : pread(file, start, sizeof start, 0);
  kerf_status status =
      got < 0 ? KERF_REFUSE(error, "cannot read %s: %s", path, strerror(errno)) : KERF_OK;
  *stack = (kerf_stack){path, .is_hdf5 = got != sizeof start || !kerf_npy_is_start(start)};
  if (status == KERF_OK)
    status = stack->is_hdf5 ? open_hdf5(pool, dataset, stack, error)
                            : kerf_npy_open(pool, file, stack, error);
  if (file >= 0)
    close(file);
  KERF_TRY(status);
  double total = stack->axis_count > 0;
  for (int axis = 0; axis < stack->axis_count; axis++)
    total *= (double)stack->axes[axis];
  if (!(total >= 1 && total < 0x1p53))
    return KERF_REFUSE(error, "%s holds no array of numbers, or an empty one", path);
  stack->count = stack->axis_count > 1 ? stack->axes[0] : 1;
  stack->length = (int64_t)total / stack->count;
  return KERF_OK;
}

kerf_status kerf_stack_read(const kerf_stack *stack, int64_t index, double *values,
                            kerf_error *error) {
  if (index < 0 || index >= stack->count)
    return KERF_FAIL(error, "%s has no vector %lld", stack->path, (long long)index);
  if (!stack->is_hdf5) {
    kerf_npy_read(stack, index, values);
    return KERF_OK;
  }
  const source *own = stack->own;
  hsize_t first[KERF_STACK_AXIS_LIMIT] = {index}, axes[KERF_STACK_AXIS_LIMIT];
  for (int axis = 0; axis < stack->axis_count; axis++)
    axes[axis] = axis == 0 && stack->axis_count > 1 ? 1 : stack->axes[axis];
  const hid_t part = H5Dget_space(own->set),
              memory = H5Screate_simple(stack->axis_count, axes, NULL);
  const bool good = H5Sselect_hyperslab(part, H5S_SELECT_SET, first, NULL, axes, NULL) >= 0 &&
                    H5Dread(own->set, H5T_NATIVE_DOUBLE, memory, part, H5P_DEFAULT, values) >= 0;
  H5Sclose(memory);
  H5Sclose(part);
  return good ? KERF_OK
              : KERF_REFUSE(error,
                            "%s is damaged at vector %lld, or compressed by a filter that HDF5 "
                            "lacks here; save it plainly, or with gzip",
                            stack->path, (long long)index + 1);
}

static kerf_status put(const char *path, int flags, int64_t offset, const void *bytes,
                       int64_t count, kerf_error *error) {
  const int file = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
  ssize_t moved = file;
  for (int64_t done = 0; moved >= 0 && done < count; done += moved)
    moved = pwrite(file, (const char *)bytes + done, count - done, offset + done);
  const int cause = errno, closed = file >= 0 ? close(file) : 0;
  return moved >= 0 && closed == 0
             ? KERF_OK
             : KERF_FAIL(error, "cannot write %s: %s", path, strerror(moved < 0 ? cause : errno));
}

kerf_status kerf_stack_write(const char *path, int64_t offset, const double *values, int64_t count,
                             kerf_error *error) {
  return put(path, 0, offset, values, count * (int64_t)sizeof *values, error);
}

static kerf_status reserve_dataset(const char *path, const char *name, const hsize_t axes[2],
                                   int64_t *offset, kerf_error *error) {
  const hid_t access_list = store_access(), space = H5Screate_simple(2, axes, NULL);
  const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
  const hid_t file = access(path, F_OK) == 0
                         ? H5Fopen(path, H5F_ACC_RDWR, access_list)
                         : H5Fcreate(path, H5F_ACC_EXCL, H5P_DEFAULT, access_list);
  H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  const hid_t set = H5Dcreate2(file, name, H5T_IEEE_F64LE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
  const haddr_t address = H5Dget_offset(set);
  H5Dclose(set);
  H5Pclose(layout);
  H5Sclose(space);
  H5Pclose(access_list);
  *offset = (int64_t)address;
  if (H5Fclose(file) < 0 || address == HADDR_UNDEF)
    return KERF_FAIL(error, "cannot make room for \"%s\" in %s; is the disk full?", name, path);
  return KERF_OK;
}

kerf_status kerf_stack_reserve(const char *path, const char *dataset, int64_t count, int64_t length,
                               int64_t *offset, kerf_error *error) {
  char header[KERF_NPY_HEADER_BYTES];
  if (dataset)
    return reserve_dataset(path, dataset, (const hsize_t[]){count, length}, offset, error);
  kerf_npy_header(count, length, header);
  *offset = sizeof header;
  return put(path, O_CREAT | O_TRUNC, 0, header, sizeof header, error);
}
