#include "runtime/import/meshing.h"
#include "runtime/import/addresses.h"
#include "runtime/import/kind.h"
#include "runtime/import/library.h"
#include "runtime/mesh/vector.h"

enum { ALGORITHM_HXT = 10 };

static void set_cell_size(const import_job *job) {
  if (job->request.cell_size > 0)
    library_set("Mesh.MeshSizeMax", job->request.cell_size / job->scale);
}

void meshing_set_defaults(const import_job *job) {
  library_set("Mesh.Algorithm3D", ALGORITHM_HXT);
  /* The worst cell sets the time step. This makes it a third thicker than Gmsh's 0.3 does, in the
   * same time; 0.5 takes five times as long and gains no more. */
  library_set("Mesh.OptimizeThreshold", 0.4);
  set_cell_size(job);
}

void meshing_group_entities(int dimension) {
  const library_entities entities = library_entities_of(dimension);
  for (size_t i = 0; i < entities.count; i++)
    library_add_group(dimension, entities.items[i].tag, &entities.items[i].tag, 1);
}

static void get_bounds(library_entity entity, double low[3], double high[3]) {
  gmshModelGetBoundingBox(entity.dimension, entity.tag, &low[0], &low[1], &low[2], &high[0],
                          &high[1], &high[2], library_status());
}

/* Only OpenCASCADE knows a volume before it is meshed. For others, a low guess. */
static double estimate_volume(void) {
  const library_entities volumes = library_entities_of(3);
  int *solids = NULL;
  size_t length = 0;
  double total = 0, low[3], high[3];
  gmshModelOccGetEntities(&solids, &length, 3, library_status());
  for (size_t i = 0; i < length; i += 2) {
    double volume = 0;
    gmshModelOccGetMass(3, solids[i + 1], &volume, library_status());
    total += fabs(volume);
  }
  for (size_t i = 0; i < volumes.count && length == 0; i++) {
    get_bounds(volumes.items[i], low, high);
    total = fmax(total, (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]) / 10);
  }
  return total;
}

/* Meshing takes long, so a size in the wrong unit is caught before it. */
static kerf_status check_cell_count(import_job *job) {
  const double cells_in_a_cube = 4.5; /* of the cell size, as Gmsh's meshes turn out */
  const double size = library_get("Mesh.MeshSizeMax") * library_get("Mesh.MeshSizeFactor");
  const char *name = NULL;
  KERF_FORMAT(&job->pool, name, job->error, "with a cell_size of %g mesh units the mesh",
              size * job->scale);
  return kerf_mesh_check_size(name, round(cells_in_a_cube * estimate_volume() / pow(size, 3)),
                              job->error);
}

/* Where a geometry sets no size, Gmsh takes a tenth of the diagonal of its bounding box, even if a
 * larger one is allowed. */
static kerf_status allow_large_cells(import_job *job) {
  const double diagonal = 10 * job->request.cell_size / job->scale;
  double low[3], high[3];
  get_bounds((library_entity){-1, -1}, low, high);
  const double present = sqrt(vector_distance_squared(low, high));
  if (diagonal <= present)
    return KERF_OK;
  const double side = fmin(diagonal, 10 * present) / sqrt(3);
  return library_run(job->error, "BoundingBox {%.17g, %.17g, %.17g, %.17g, %.17g, %.17g};\n",
                     low[0], low[0] + side, low[1], low[1] + side, low[2], low[2] + side);
}

static void note_curved_surfaces(import_job *job) {
  static const char *const curved[] = {"Cylinder", "Sphere", "Cone", "Torus", "Surface of"};
  const library_entities surfaces = library_entities_of(2);
  int count = 0;
  for (size_t i = 0; i < surfaces.count; i++)
    for (int k = 0; k < KERF_COUNT(curved); k++)
      count += library_is_a(surfaces.items[i], curved[k]);
  if (count > 0 || library_get("Mesh.ElementOrder") > 1)
    job_note(job, "curved cells are not supported yet, so curved surfaces are made of flat "
                  "triangles, which limits the accuracy at any order; a smaller cell_size helps");
}

static kerf_status generate(import_job *job) {
  set_cell_size(job);
  KERF_TRY(check_cell_count(job));
  KERF_TRY(allow_large_cells(job));
  addresses_rise();
  gmshModelMeshGenerate(2, library_status());
  if (!addresses_relax())
    job_note(job, "address space ran short, so another run may mesh it differently; to keep one "
                  "mesh, use `kerf mesh prepare`");
  gmshModelMeshGenerate(3, library_status());
  return KERF_OK;
}

/* Takes the cells that a script has made, of the given types. */
static kerf_status adopt(import_job *job, const int *types, size_t count) {
  const double wanted = job->request.cell_size, used = library_get("Mesh.MeshSizeMax") * job->scale;
  if (wanted > 0 && used != wanted)
    return KERF_REFUSE(job->error,
                       "the script ignores cell_size = %g, as it makes its own mesh with a size of "
                       "%g; remove its Mesh 3, or the cell_size",
                       wanted, used);
  if (count > 1 || types[0] != GMSH_TETRAHEDRON)
    gmshModelMeshSetOrder(1, library_status());
  return KERF_OK;
}

kerf_status meshing_run(import_job *job) {
  int *types = NULL;
  size_t type_count = 0;
  if (library_entities_of(-1).count == 0)
    return KERF_REFUSE(job->error, "the file defines no geometry; it needs at least one volume");
  note_curved_surfaces(job);
  library_set("Mesh.ElementOrder", 1);
  library_set("General.NumThreads", 1);
  gmshModelMeshGetElementTypes(&types, &type_count, 3, -1, library_status());
  KERF_TRY(type_count > 0 ? adopt(job, types, type_count) : generate(job));
  return library_check("the geometry cannot be meshed",
                       "check in Gmsh that its volumes are closed, do not cut each other and have "
                       "no quadrilaterals on them (Recombine), or try a smaller cell_size",
                       job->error);
}
