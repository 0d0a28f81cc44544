/* The saved form of a simulation, which docs/formats.md lays out. One description of each part
 * serves for measuring, writing and reading it. */
#ifndef ENGINE_SAVING_STREAM_H
#define ENGINE_SAVING_STREAM_H

#include "engine/api/sim.h"

#define SAVE_MAGIC "FLUESAVE"
enum { SAVE_VERSION = 1, SAVE_HEADER = 20 };
enum { FILE_IDS = 64 }; /* bits in the mask of fields */

typedef struct Stream {
    unsigned char *to;         /* if writing; with neither, it only measures */
    const unsigned char *from; /* if reading */
    size_t at, end;
    bool is_bad; /* reading ran out, or met a value that cannot be */
} Stream;

void pass_bytes(Stream *stream, void *bytes, size_t size);
#define PASS(stream, value) pass_bytes(stream, &(value), sizeof(value))

/* When reading, these also check the range. */
void pass_floats(Stream *stream, float *values, size_t count, float limit);
void pass_int(Stream *stream, int32_t *value, int32_t low, int32_t high);
void pass_flag(Stream *stream, bool *flag);

/* A struct's parameters in the order of their table. Any that are missing get their defaults. */
void pass_params(Stream *stream, int32_t which, void *data);

void pass_progress(Stream *stream, flue_sim *sim);

/* Which fields there are, as a mask of their file ids; and their values, in the order of those. */
void pass_field_set(Stream *stream, FieldSet *fields, int dim);
void pass_fields(Stream *stream, const Domain *domain, FieldSet fields);

void pass_motion(Stream *stream, Object *object);
void pass_points(Stream *stream, const flue_sim *sim, Body *body);
void pass_recollections(Stream *stream, Contacts *contacts);

/* The CRC-32 of zlib and PNG. */
uint32_t checksum(const unsigned char *bytes, size_t size);

#endif
