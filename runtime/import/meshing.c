#include "runtime/import/meshing.h"
#include "runtime/import/addresses.h"
#include "runtime/import/kind.h"
#include "runtime/import/library.h"
#include "runtime/mesh/vector.h"

enum { ALGORITHM_DELAUNAY = 1, ALGORITHM_HXT = 10, GMSH_QUADRILATERAL = 3, GMSH_PYRAMID = 7 };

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

/* Only OpenCASCADE knows a volume or an area before it is meshed. For others, a low guess. */
static double estimate_measure(int dimension) {
  const library_entities regions = library_entities_of(dimension);
  int *known = NULL;
  size_t length = 0;
  double total = 0, low[3], high[3];
  gmshModelOccGetEntities(&known, &length, dimension, library_status());
  for (size_t i = 0; i < length; i += 2) {
    double measure = 0;
    gmshModelOccGetMass(dimension, known[i + 1], &measure, library_status());
    total += fabs(measure);
  }
  for (size_t i = 0; i < regions.count && length == 0; i++) {
    get_bounds(regions.items[i], low, high);
    const double depth = dimension == 3 ? high[2] - low[2] : 1;
    total = fmax(total, (high[0] - low[0]) * (high[1] - low[1]) * depth / 10);
  }
  return total;
}

/* Meshing takes long, so a size in the wrong unit is caught before it. */
static kerf_status check_cell_count(import_job *job) {
  /* In a cube or a square of the cell size, as Gmsh's meshes turn out. */
  const double density = job->dimension == 3 ? 4.5 : 2.3;
  const double size = library_get("Mesh.MeshSizeMax") * library_get("Mesh.MeshSizeFactor");
  const char *name = NULL;
  KERF_FORMAT(&job->pool, name, job->error, "with a cell_size of %g mesh units the mesh",
              size * job->scale);
  const double count = density * estimate_measure(job->dimension) / pow(size, job->dimension);
  return kerf_mesh_check_size_of(job->dimension == 3 ? KERF_TET : KERF_TRI, job->request.degree,
                                 name, round(count), job->error);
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
    job_note(job, "its curved surfaces are made of flat triangles here; a case meshes them curved");
}

static bool has_type(int dimension, int type) {
  int *types = NULL;
  size_t count = 0;
  gmshModelMeshGetElementTypes(&types, &count, dimension, -1, library_status());
  while (count > 0 && types[count - 1] != type)
    count--;
  return count > 0;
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
  if (job->dimension < 3)
    return KERF_OK;
  /* HXT cannot fill a volume that has quadrilaterals on it. Delaunay's puts a pyramid on each. */
  if (has_type(2, GMSH_QUADRILATERAL) && library_get("Mesh.Algorithm3D") == ALGORITHM_HXT)
    library_set("Mesh.Algorithm3D", ALGORITHM_DELAUNAY);
  gmshModelMeshGenerate(3, library_status());
  return KERF_OK;
}

/* Takes the cells that a script has made, of the given types. *order is their highest. */
static kerf_status adopt(import_job *job, const int *types, size_t count, int *order) {
  const double wanted = job->request.cell_size, used = library_get("Mesh.MeshSizeMax") * job->scale;
  if (wanted > 0 && used != wanted)
    return KERF_REFUSE(job->error,
                       "the script ignores cell_size = %g, as it makes its own mesh with a size of "
                       "%g; remove its Mesh %d, or the cell_size",
                       wanted, used, job->dimension);
  for (size_t t = 0; t < count; t++) {
    const element_kind *kind = NULL;
    KERF_TRY(kind_of_type(types[t], &job->pool, &kind, job->error));
    *order = kind->order > *order ? kind->order : *order;
  }
  if (*order > 1 && job->request.degree <= 1)
    gmshModelMeshSetOrder(1, library_status());
  return KERF_OK;
}

static bool are_all(int dimension, const char *type) {
  const library_entities entities = library_entities_of(dimension);
  for (size_t i = 0; i < entities.count; i++)
    if (!library_is_a(entities.items[i], type))
      return false;
  return true;
}

static kerf_status curve(import_job *job) {
  if (are_all(1, "Line") && are_all(2, "Plane"))
    return KERF_OK; /* the nodes would take longer than the mesh did, and change nothing */
  if (job->request.degree == 3 && has_type(3, GMSH_PYRAMID))
    library_set("Mesh.SecondOrderIncomplete", 0); /* Gmsh has no basis for such pyramids */
  gmshModelMeshSetOrder(job->request.degree, library_status());
  job->curved_here = true;
  return library_check("its cells cannot be curved", "try a smaller cell_size", job->error);
}

/* If it fails, the check of the cells says where, which Gmsh does not. */
void meshing_untangle(int layers) {
  library_set("Mesh.HighOrderNumLayers", layers);
  library_set("Mesh.HighOrderThresholdMax", 100); /* a cell that is only stretched may stay so */
  library_set("General.AbortOnError", 0);         /* it would count the errors that kerf forgives */
  gmshModelMeshOptimize("HighOrder", 0, 1, NULL, 0, library_status());
  library_forget();
}

kerf_status meshing_run(import_job *job) {
  int *types = NULL, order = 1;
  size_t type_count = 0;
  if (library_entities_of(-1).count == 0)
    return KERF_REFUSE(job->error,
                       "the file defines no geometry; it needs a volume, or in 2D a surface");
  job->dimension = library_entities_of(3).count > 0 ? 3 : 2;
  if (job->request.degree == 0)
    note_curved_surfaces(job);
  library_set("Mesh.ElementOrder", 1);
  library_set("General.NumThreads", 1);
  gmshModelMeshGetElementTypes(&types, &type_count, job->dimension, -1, library_status());
  KERF_TRY(type_count > 0 ? adopt(job, types, type_count, &order) : generate(job));
  KERF_TRY(library_check(
      "the geometry cannot be meshed",
      job->dimension == 3 ? "check in Gmsh that its volumes are closed and do not cut each other, "
                            "or try a smaller cell_size"
                          : "check in Gmsh that its curve loops are closed and do not cross, or "
                            "try a smaller cell_size",
      job->error));
  return job->request.degree > 1 && order == 1 ? curve(job) : KERF_OK;
}
