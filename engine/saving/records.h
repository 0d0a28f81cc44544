/* The records of a checkpoint that saving and loading handle with the same code. docs/formats.md
 * lays out the whole file. */
#ifndef ENGINE_SAVING_RECORDS_H
#define ENGINE_SAVING_RECORDS_H

#include "engine/api/sim.h"
#include "engine/saving/stream.h"

#define CHECKPOINT_MAGIC "FLUESAVE"
enum { CHECKPOINT_VERSION = 6 };

/* In bytes. The header is the magic, a 32-bit version, and the file's length in 64 bits. */
enum {
    MAGIC_SIZE = 8,
    VERSION_OFFSET = MAGIC_SIZE,
    LENGTH_OFFSET = VERSION_OFFSET + 4,
    HEADER_SIZE = LENGTH_OFFSET + 8,
    CHECKSUM_SIZE = 4
};

/* The parameters of a FLUE_STRUCT_, in the order of their table. Any that an older file lacks get
 * their defaults. Their ranges are not checked here. */
void serialize_params(Stream *stream, int32_t which, void *data);

/* An object's kind, and the parameters of that kind. */
void serialize_object_kind(Stream *stream, Object *object);

/* Whether its path loops, and whether it is smooth. */
void serialize_path_flags(Stream *stream, Object *object);

/* Where an object is, was a substep ago, and is going. */
void serialize_object_motion(Stream *stream, Object *object);

/* All of a body that changes in a step. A body that is being read must already have its arrays. */
void serialize_body_state(Stream *stream, Body *body, int dim);

/* The impulses with which the contacts of balls start the next substep. */
void serialize_warm_starts(Stream *stream, Contacts *contacts);

/* The values of the arrays of the liquids' particles, which must have room for their count. */
void serialize_particle_arrays(Stream *stream, Liquids *liquids, ParticleArrays arrays);

/* Only on a grid that follows: the window, and the cells that it must hold in the next step. */
void serialize_window(Stream *stream, const flue_grid *lattice, Box *window, Box *touched);

/* Which fields there are, as a mask of their file ids. */
void serialize_field_set(Stream *stream, FieldSet *fields, int dim);

/* The values of those fields, in the order of their file ids. */
void serialize_fields(Stream *stream, const Domain *domain, FieldSet fields);

/* The clock, the counters, and the other scalars that one step leaves for the next. */
void serialize_progress(Stream *stream, flue_sim *sim);

/* What version 2 added at the end. Without it, each value is as it would be in a new simulation. */
void serialize_version_2(Stream *stream, flue_sim *sim);

#endif
