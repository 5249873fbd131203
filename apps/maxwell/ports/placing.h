/* The steps of tying a port to the mesh, while the model is made. */
#ifndef MAXWELL_PORTS_PLACING_H
#define MAXWELL_PORTS_PLACING_H

#include "apps/case/groups.h"
#include "apps/maxwell/model.h"

/* place.c. Collective. Makes model->ports, once the walls are set. */
kerf_status maxwell_ports_place(maxwell_model *model, kerf_error *error);

/* Refuses a port that a plane wave would not light, once that is placed. */
kerf_status maxwell_ports_check_wave(const maxwell_model *model, kerf_error *error);

/* outline.c. Collective. Finds the plane, shape and size of a port that has its sides. */
kerf_status maxwell_port_measure(maxwell_model *model, maxwell_port *port, kerf_error *error);

/* Along the two axes from the centre, and then out of the plane. */
void maxwell_port_coordinates(const maxwell_port *port, const double point[3], double at[3]);

/* rim.c. Collective. Refuses a guide or an annulus that conductors do not bound, or that another
 * one meets. */
kerf_status maxwell_port_check_rim(const maxwell_model *model, const maxwell_port *port,
                                   kerf_error *error);

/* modes.c. Of a guide that has been measured, and that has its mode. */
double maxwell_port_wavenumber(const maxwell_port *port);

#endif
