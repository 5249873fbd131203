/* HXT numbers the nodes of the surfaces by their addresses, so its mesh would follow the state of
 * the heap and differ from run to run. Between these calls, Gmsh gets its nodes at rising
 * addresses.
 */
#ifndef RUNTIME_IMPORT_ADDRESSES_H
#define RUNTIME_IMPORT_ADDRESSES_H

#include <stdbool.h>

void addresses_rise(void);

/* False if there was not room for all. */
bool addresses_relax(void);

#endif
