/* Emission, burning, cooling and decay on the fine grid. */
#ifndef ENGINE_DETAIL_FINE_SOURCES_H
#define ENGINE_DETAIL_FINE_SOURCES_H

#include "engine/detail/blocks.h"

/* Runs them from `start` to the end of the latest substep. */
void run_fine_sources(const Detail *detail, double start);

#endif
