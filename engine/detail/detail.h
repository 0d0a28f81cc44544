/* Detail: smoke, heat, fuel and colour on a grid that is finer than the gas's.
 *
 * The coupling is one-way. The gas runs as if alone, and the fine fields ride on its velocity and
 * on eddies that it is too coarse to hold. docs/method.md has the method.
 *
 * A simulation without detail has a NULL Detail, with which all but detail_create do nothing. */
#ifndef ENGINE_DETAIL_DETAIL_H
#define ENGINE_DETAIL_DETAIL_H

#include "engine/objects/emitters.h"
#include "kernels/detail/kernels.h"

/* The fields that have a fine version. */
#define FINE_FIELDS FIELD_BITS(FIELD_DENSITY, MAX_FINE_FIELDS)
_Static_assert(FIELD_DENSITY + MAX_FINE_FIELDS - 1 == FIELD_FLAME, "the fine fields are in a row");

/* The fine grid is cut into blocks, and each of these arrays has a bit for each field of a block. A
 * field is exactly zero in a block where it is not occupied. On slabs that holds for a rank's own
 * blocks, and it wants no others. */
typedef struct Blocks {
    int count[3];
    uint8_t *occupied;
    uint8_t *wanted; /* by the pass that is being run */
    uint8_t *next;   /* what will be occupied after it */
} Blocks;

/* A block's solid cells, with a bit for each along x, by z and then y. */
typedef struct SolidMask {
    uint16_t any[BLOCK_SIDE][BLOCK_SIDE];
    uint16_t still[BLOCK_SIDE][BLOCK_SIDE]; /* of solids that did not move in the latest substep */
} SolidMask;

typedef struct Extent {
    int from, to;
} Extent;

enum { SPARE_ARRAYS = 5, ROW_ARRAYS = 2 };

/* The substeps of the gas that the fine fields have yet to follow. There are none between frames.
 */
typedef struct Backlog {
    int substeps;
    double start;  /* s */
    float courant; /* coarse cells that the fastest air has gone */
    bool swells;
} Backlog;

typedef struct Detail {
    Domain *coarse;
    const Objects *objects;
    const flue_settings *settings;
    const DetailKernels *kernels;
    int factor;
    float *eddies; /* a tile of noise for each component */

    /* Each set of noise coordinates lives for one unit of phase, and they are half of one apart. */
    double phase;
    Backlog backlog;
    float negligible[MAX_FINE_FIELDS]; /* a smaller value becomes zero */
    float peak[MAX_FINE_FIELDS];       /* the coarse field's largest magnitude */

    /* All that follows depends on the window. */
    Domain fine; /* its ghosts are always zero, and it has no solids, velocity or scratch arrays */
    float *field_block[MAX_FINE_FIELDS]; /* the allocations */
    Grid coarse_grid, motion_grid;

    /* For fine_slabs.h. They are cut where the fine grid is. */
    Grid block_grid;   /* with a cell for each block */
    Grid under_blocks; /* the coarse grid */
    int masked_layers; /* of blocks, beyond its own, for which a rank may have found masks */

    char *arrays;                        /* the allocation of all from here to the line copies */
    size_t lasting_bytes, working_bytes; /* its two parts; a move copies only from the first */
    Blocks blocks;
    uint8_t *solid_flags; /* for each block */
    SolidMask *solid_masks;
    uint64_t solids_version; /* that those are right for */
    Upsampling coarse_to_motion, motion_to_fine, coarse_to_fine;
    float *motion;

    /* These lie on the coarse grid. */
    float *offset[NOISE_SETS][3]; /* cells from the air to its place in the noise */
    float *travel[3];             /* cells, in the backlog */
    float *swelling;              /* the volume that the air gained in it, as a fraction */
    float *amplitude;             /* cells that the eddies move the air */
    float *spare[SPARE_ARRAYS];
    float *rows[ROW_ARRAYS];
    Extent *row_extents;

    float *line_copies; /* for each worker, an array for each field; all zero between sweeps */
    size_t line_copy_count;
} Detail;

/* Leaves *detail NULL unless the domain's lattice asks for it. It keeps all three pointers, and
 * must be freed even if this fails. */
flue_status detail_create(Detail **detail, Domain *coarse, const Objects *objects,
                          const flue_settings *settings);
void detail_free(Detail *detail);

/* Makes room for the fine versions of these fields, and for the team's size. */
flue_status detail_reserve(Detail *detail, FieldSet fields);

/* Between frames: as state_discard_scratch, for its largest working arrays. */
void detail_discard_scratch(const Detail *detail);

/* What it would allocate for a window of the coarse lattice, with the fields that it has. */
uint64_t detail_bytes(const Detail *detail, Box window);

/* How much less than the sum of both windows' bytes a move to that one takes at its peak. */
uint64_t detail_bytes_spared(const Detail *detail, Box window);

/* Refuses such a window if it has too many fine cells. */
flue_status detail_check_window(const Detail *detail, Box window);

/* Moves it to such a window. A failure changes nothing. */
flue_status detail_move(Detail *detail, Box window);

/* From within a run, on either side of each of the gas's substeps. The objects have been advanced
 * by the first. */
void detail_before_substep(Detail *detail, float dt);
void detail_after_substep(Detail *detail, bool ends_frame);

/* These three are called from outside a run, and their lengths are in coarse cells. The first is
 * emit_in_shape for the fine fields, and the second empties a solid that has just appeared. */
void detail_paint(Detail *detail, const Shape *shape, float softness, const Emission *emission);
void detail_clear_shape(Detail *detail, const Shape *shape);

/* From within a run: empties the solids, after they have changed between two substeps. */
void detail_empty_solids(Detail *detail);

/* Replaces fine fields with the coarse ones, interpolated. */
void detail_resample(Detail *detail, FieldSet fields);

#endif
