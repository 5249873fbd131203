/* A Maxwell case: checked, with its defaults filled in, but not yet tied to a mesh.
 * Positions are in mesh units, and all else is SI. */
#ifndef MAXWELL_CASE_H
#define MAXWELL_CASE_H

#include "apps/case/running.h"
#include "apps/maxwell/pulse.h"

#include <stdint.h>

#define MAXWELL_LIGHT_SPEED 299792458.0 /* m/s */
#define MAXWELL_IMPEDANCE 376.730313412 /* of vacuum, in ohms (CODATA 2022) */
#define MAXWELL_PERMITTIVITY (1 / (MAXWELL_IMPEDANCE * MAXWELL_LIGHT_SPEED)) /* of vacuum, F/m */

/* A term of the relative permittivity, with exp(+jwt) and all rates in rad/s. It is
 * strength / (resonance^2 - w^2 + j w damping), or if it is of first order strength / (damping + j
 * w). */
typedef struct {
  bool first_order;
  double strength, damping, resonance;
} maxwell_pole;

enum { MAXWELL_POLE_LIMIT = 16 };

typedef struct {
  case_selection on;
  bool pml; /* the cells are a matched layer, which continues the materials that it touches */
  double reflection; /* the layer's target, as an amplitude at normal incidence; 0 for automatic */
  int pole_count;
  maxwell_pole poles[MAXWELL_POLE_LIMIT]; /* they add to eps_r, and to a tensor in proportion */
  bool pec;                               /* model = "pec": the cells are dropped */
  /* Of tensors, the geometric means of the eigenvalues, and for conductivity the arithmetic mean.
   * But where it decays evenly, conductivity / eps_r is the ratio of sigma to eps. */
  double eps_r, mu_r, conductivity;
  double eps[3][3], mu[3][3]; /* relative; symmetric and positive definite */
  double sigma[3][3];         /* in S/m, with the loss tangent's; symmetric and semi-definite */
  bool anisotropic;           /* one of the three is not a multiple of the identity */
  bool decays_evenly;         /* sigma is a multiple of eps, or zero */
  const char *name;           /* of a named fit, or NULL */
  double valid[2];            /* where that holds, in Hz */
  double loss_tangent;        /* that holds over a band, or 0; the poles and sigma include it */
  double misfit;              /* its largest relative error there */
  case_value *entry;          /* for messages */
} maxwell_material;

/* Whether it is a lossless, isotropic medium with no poles. */
static inline bool maxwell_is_plain(const maxwell_material *material) {
  return !material->pec && !material->anisotropic && material->conductivity == 0 &&
         material->pole_count == 0;
}

typedef enum {
  MAXWELL_NO_WALL,
  MAXWELL_PEC,
  MAXWELL_PMC,
  MAXWELL_ABSORBING,
  MAXWELL_IMPEDANCE_WALL
} maxwell_wall;

typedef struct {
  case_selection on;
  maxwell_wall type; /* MAXWELL_NO_WALL for periodic faces */
  case_selection to; /* their partners; NULL to go by the mesh's own maps */
  double resistance; /* of an impedance wall, in ohms */
  bool is_port;      /* then its resistance is the model's to find */
} maxwell_boundary;

typedef enum {
  MAXWELL_DIPOLE,
  MAXWELL_VOLUME_CURRENT,
  MAXWELL_SURFACE_CURRENT,
  MAXWELL_PLANE_WAVE,
  MAXWELL_PORT_WAVE /* the excited port's incident volts */
} maxwell_current;

/* A current of amplitude * direction * profile(x) * waveform(t): in A m, A/m^2 or A/m. In 2D a
 * dipole is a line source, in A m for each metre of depth. A plane wave is as in surface.h. */
typedef struct {
  maxwell_current type;
  double at[3];      /* a dipole's */
  int at_count;      /* how many numbers the case gave; z is 0 if two */
  case_selection on; /* a volume or surface current's */
  double direction[3], amplitude;
  /* A plane wave's: the unit vector of E, and the seconds that it takes to cross the mesh. The
   * model sets the second, and in 2D the first if the case does not. */
  double polarization[3], crossing;
  double band[2];          /* in Hz; zeros when the case gives its own waveform */
  case_function waveform;  /* of t; optional */
  case_function profile;   /* of x, y, z; optional */
  maxwell_pulse pulse;     /* made from band */
  int port;                /* of a port's wave: an index into the case's */
  const case_value *entry; /* for messages */
} maxwell_source;

typedef enum { MAXWELL_LUMPED, MAXWELL_COAX, MAXWELL_WAVEGUIDE } maxwell_port_type;

typedef struct {
  maxwell_port_type type;
  case_selection on;
  double resistance; /* in ohms; 0 for a waveguide, and for a coaxial line's own */
  bool radial;
  double direction[3]; /* a lumped port's, or a guide's polarisation; zeros if there is none */
  bool tm;             /* the mode is TMmn, or else TEmn */
  int indices[2];
  bool excite;
  double shift;        /* of the reference plane into the mesh, in mesh units */
  maxwell_source wave; /* its incident volts, if `excite` */
  const case_value *entry;
} maxwell_port_spec;

/* Those from MAXWELL_FAR_FIELD on are Fourier monitors, and have frequencies. */
typedef enum {
  MAXWELL_PROBE,
  MAXWELL_RESONANCES,
  MAXWELL_FIELDS,
  MAXWELL_FAR_FIELD,
  MAXWELL_CROSS_SECTIONS,
  MAXWELL_POWER,
  MAXWELL_REFLECTANCE,
  MAXWELL_TRANSMITTANCE,
  MAXWELL_PROBE_PHASORS, /* a probe with frequencies */
  MAXWELL_FIELD_PHASORS  /* fields with frequencies */
} maxwell_watch;

typedef struct {
  maxwell_watch type;
  const char *name;
  double at[3];        /* of a probe, or of resonances */
  int at_count;        /* as for a source */
  double band[2];      /* of resonances, in Hz */
  double every;        /* seconds between fields; 0 for the last step alone */
  case_selection on;   /* a surface, or NULL */
  double direction[3]; /* a unit vector, along which `power` counts; zeros if the case gives none */
  int frequency_count, theta_count, phi_count;
  double *frequencies;     /* in Hz. From wavelengths, they are known only once there is a model. */
  double *wavelengths;     /* in vacuum, in mesh units; NULL if the case gives frequencies */
  double *theta, *phi;     /* in degrees */
  const case_value *entry; /* for messages */
} maxwell_monitor;

/* Whether it takes the field at its point at every step. */
static inline bool maxwell_has_series(const maxwell_monitor *monitor) {
  return monitor->type == MAXWELL_PROBE || monitor->type == MAXWELL_RESONANCES;
}

static inline bool maxwell_has_frames(const maxwell_monitor *monitor) {
  return monitor->type == MAXWELL_FIELDS || monitor->type == MAXWELL_FIELD_PHASORS;
}

/* The key by which the case gave its frequencies. */
static inline const char *maxwell_frequency_key(const maxwell_monitor *monitor) {
  return monitor->wavelengths ? "wavelengths" : "frequencies";
}

/* Of a far field. */
static inline int64_t maxwell_direction_count(const maxwell_monitor *monitor) {
  return (int64_t)(monitor->theta ? monitor->theta_count : 1) * monitor->phi_count;
}

typedef enum { MAXWELL_AUTOMATIC, MAXWELL_GLOBAL, MAXWELL_LOCAL } maxwell_stepping;

typedef struct {
  case_file *file; /* borrowed; it owns all the memory here */
  case_mesh mesh;
  int order;
  const char *precision;    /* "f64" or "f32" */
  const char *const *knobs; /* for the generator: "KEY=VALUE", sorted, ending in NULL */
  bool centered, leapfrog;
  bool ez, has_field; /* field = "Ez", and whether the case has that key */
  struct {
    double stop;     /* 0 if steps is given */
    int64_t steps;   /* 0 if stop is given */
    double decay;    /* of the energy, at which the run ends early; 0 for none */
    double step;     /* 0 for the automatic step */
    bool check_step; /* false accepts a step beyond the stability limit */
    maxwell_stepping stepping;
  } time;
  case_parallel parallel;
  case_checkpoint checkpoint;
  case_function initial, exact; /* optional */
  int material_count, boundary_count, source_count, monitor_count;
  maxwell_material *materials;
  maxwell_boundary *boundaries;
  maxwell_source *sources;
  maxwell_monitor *monitors;
  /* The last port_count boundaries stand for the ports. If any port has `excite`, then the only
   * source is the wave of the one that is excited now. */
  int port_count, frequency_count;
  maxwell_port_spec *ports;
  double *frequencies; /* of the ports, in Hz and in the case's order; there may be none */
  double sweep[2];     /* a band that holds them, or zeros */
} maxwell_case;

/* The port that a solver made now would excite, or -1. At first it is the first with `excite`. */
static inline int maxwell_case_excited(const maxwell_case *spec) {
  return spec->source_count > 0 && spec->sources->type == MAXWELL_PORT_WAVE ? spec->sources->port
                                                                            : -1;
}

/* Chooses another port that has `excite`. The model stays valid. A solver first looks at the choice
 * after it has loaded its checkpoint. */
static inline void maxwell_case_excite(const maxwell_case *spec, int port) {
  spec->sources[0] = spec->ports[port].wave;
}

/* Levels are stable only with the upwind flux's damping. */
static inline bool maxwell_can_step_locally(const maxwell_case *spec) {
  return !spec->leapfrog && !spec->centered;
}

kerf_status maxwell_case_read(case_file *file, maxwell_case *spec, kerf_error *error);

/* Its part for one item of `materials`. */
kerf_status maxwell_material_read(case_value *entry, maxwell_material *material, kerf_error *error);

/* Once the other keys are read: fits the materials to the band, and refuses a scheme or a flux that
 * cannot solve them. */
kerf_status maxwell_materials_finish(maxwell_case *spec, kerf_error *error);

/* The span of the sources' and the ports' bands, or else of the monitors', in Hz; false if there is
 * none. A lower edge of 0 counts as that of the pulse which it makes. */
bool maxwell_case_band(const maxwell_case *spec, double band[2]);

/* Its part for the ports and their sweep, once the boundaries, sources and time are read. */
kerf_status maxwell_ports_read(case_value *root, maxwell_case *spec, kerf_error *error);

/* The keys `band` or `waveform`. `previous` is the source before, if any: the elements of an array
 * share one pulse. */
kerf_status maxwell_read_waveform(case_value *entry, const maxwell_source *previous,
                                  maxwell_source *source, kerf_error *error);

/* Its part for one item of `monitors`. */
kerf_status maxwell_monitor_read(case_value *entry, maxwell_monitor *monitor, kerf_error *error);

/* Makes frequencies of wavelengths, given the metres in a mesh unit. */
void maxwell_monitor_tune(const maxwell_monitor *monitor, double unit);

/* The `type` that the case gave. */
const char *maxwell_monitor_type(const maxwell_monitor *monitor);

/* Readers that sources and monitors share. Two numbers leave z at 0, and a direction is made a unit
 * vector. */
kerf_status maxwell_read_band(case_value *entry, double band[2], kerf_error *error);
kerf_status maxwell_read_vector(case_value *entry, const char *key, double vector[3], int *count,
                                kerf_error *error);
kerf_status maxwell_read_direction(case_value *entry, double direction[3], kerf_error *error);

/* Refuses keys that do not suit a mesh of this dimension, 2 or 3. */
kerf_status maxwell_case_check_dimension(const maxwell_case *spec, int dimension,
                                         kerf_error *error);

/* These call Lua, so use them from one thread at a time. */

/* Calls `initial` or `exact`: Ex, Ey, Ez in V/m and Hx, Hy, Hz in A/m, all finite. */
kerf_status maxwell_case_field(const maxwell_case *spec, case_function function,
                               const double point[3], double time, double field[6],
                               kerf_error *error);

/* amplitude * direction * profile at a point. */
kerf_status maxwell_source_current(const maxwell_case *spec, const maxwell_source *source,
                                   const double point[3], double current[3], kerf_error *error);

/* The waveform at a time. The built-in pulse peaks at 1, and its integral is zero. */
kerf_status maxwell_source_waveform(const maxwell_case *spec, const maxwell_source *source,
                                    double time, double *value, kerf_error *error);

/* The built-in pulse is exactly zero after this time, all over the mesh. NAN for a case's own
 * waveform. */
double maxwell_source_end(const maxwell_source *source);

#endif
