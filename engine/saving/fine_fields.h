/* The record of a checkpoint that holds the detail. docs/formats.md lays it out. */
#ifndef ENGINE_SAVING_FINE_FIELDS_H
#define ENGINE_SAVING_FINE_FIELDS_H

#include "engine/detail/detail.h"
#include "engine/saving/stream.h"

/* It is empty without detail. One that is being read must already have its window and its fields.
 */
void serialize_detail(Stream *stream, Detail *detail);

#endif
