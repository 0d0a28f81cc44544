/* Keeps the edges of turbulent smoke crisp. */
#ifndef ENGINE_DETAIL_BILLOWS_H
#define ENGINE_DETAIL_BILLOWS_H

#include "engine/detail/blocks.h"

/* It follows the advection, whose amplitude it uses. In 2D it does nothing. */
void sharpen_billows(const Detail *detail);

#endif
