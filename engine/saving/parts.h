/* Sections of a stream in which each rank has a part of its own.
 *
 * The parts lie in rank order, with nothing between them. Slabs lie in that order too, so a loop
 * over each rank's own slices gives the bytes that one process writes for the whole grid, and any
 * number of ranks can read them. All ranks must make these calls, even on a damaged stream. They
 * leave all with the same position and the same verdict on damage. */
#ifndef ENGINE_SAVING_PARTS_H
#define ENGINE_SAVING_PARTS_H

#include "engine/core/grid.h"
#include "engine/saving/stream.h"

/* Serializes what this rank owns, which may be nothing. It must not talk to the other ranks. */
typedef void SerializePart(Stream *stream, void *context);

/* For parts whose sizes are known only once they have been read. The ranks read in turn. */
void serialize_parts(Stream *stream, SerializePart *part, void *context);

/* The values of an array in a box of nodes, row by row. The ranks read theirs at the same time. */
void serialize_array(Stream *stream, const Grid *grid, float *values, Box nodes,
                     float max_magnitude);

#endif
