/* What this process may use of the machine, and where threads go. */
#ifndef ENGINE_CORE_TOPOLOGY_H
#define ENGINE_CORE_TOPOLOGY_H

#include <flue/flue.h>

enum { MAX_THREADS = 256 };

/* Fills in the cores, hardware threads, quota and default thread count. */
void topology_count(flue_machine *machine);

/* Cuts the cores that this process may use into `count` shares, and binds it to one of them. It
 * does nothing where threads cannot be pinned. */
void topology_keep_share(int share, int count);

typedef struct Placement Placement;

/* NULL if threads are not to be pinned, or cannot be. */
Placement *placement_create(int pin, int threads);
void placement_destroy(Placement *placement);

/* Pins the calling thread to a worker's place, and puts it back where it was. */
void placement_enter(Placement *placement, int worker);
void placement_leave(Placement *placement, int worker);

#endif
