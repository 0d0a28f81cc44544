/* What the public functions share. Each checks all of its input before it changes anything. */
#ifndef ENGINE_API_API_H
#define ENGINE_API_API_H

#include "engine/api/params.h"
#include "engine/sim.h"

#define NEED_SIM(sim) TRY((sim) ? FLUE_OK : FLUE_ERROR_ARGUMENT)
#define NEED(sim, pointer) TRY((pointer) ? FLUE_OK : REFUSE(&(sim)->error, #pointer " is NULL"))

#endif
