/* Links the player until this folder has its bodies. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#include <stddef.h>
void *nc_physics_add_force(void) { return 0; }
void *nc_physics_add_impulse(void) { return 0; }
void *nc_physics_add_torque(void) { return 0; }
void *nc_physics_create(void) { return 0; }
void *nc_physics_destroy(void) { return 0; }
void *nc_physics_gravity(void) { return 0; }
void *nc_physics_raycast(void) { return 0; }
void *nc_physics_set_gravity(void) { return 0; }
void *nc_physics_step(void) { return 0; }
void *nc_physics_events(void *p, size_t *count) { *count = 0; return p; }
