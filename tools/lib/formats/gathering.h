/* How the first rank of a cluster reads a field that lies in slabs, a few rows at a time.
 *
 * It asks the rows' owners for them, and the other ranks do nothing but answer until it has
 * finished. So a writer runs on the first rank alone, and may read in any order or stop early. */
#ifndef TOOLS_LIB_FORMATS_GATHERING_H
#define TOOLS_LIB_FORMATS_GATHERING_H

#include "tools/lib/support/problem.h"

#include <flue/flue.h>

/* Calls `write` on the first rank, or in the only process. All ranks must call this, and only
 * within `write` may rows be gathered. */
bool write_on_first_rank(flue_sim *sim, bool (*write)(void *context, Problem *problem),
                         void *context, Problem *problem);

/* Whole rows of a field. */
typedef struct RowRequest {
    int32_t field;       /* one of FLUE_FIELD_; its view must have data */
    int low[3], high[3]; /* up to `high` along y and z; those along x are ignored */
    bool skips_faint;    /* a rank that has no value above the threshold gives zeros */
    float threshold;
} RowRequest;

/* Packs the rows into `values`, and returns a view of them whose `first` says where they lie. It
 * has no data if every rank's were skipped. This is only for a cluster. */
flue_view gather_rows(flue_sim *sim, const RowRequest *request, float *values);

/* Reads the rows of a field in their order, with or without a cluster. */
typedef struct RowReader {
    flue_sim *sim;
    int32_t field;
    flue_view whole;
    flue_view held; /* the rows at hand, which in one process are all of them */
    float *piece;   /* where those are gathered */
} RowReader;

/* `view` is the field's, or in one process that of a copy. Close the reader even if this fails. */
bool open_row_reader(RowReader *reader, flue_sim *sim, int32_t field, const flue_view *view,
                     Problem *problem);
void close_row_reader(RowReader *reader);

/* Returns a row, counted from the view's first, or NULL if the view has no data. The next values
 * along `axis` can be read too, `held.stride[axis]` further on. All last until the next call. */
const float *read_row(RowReader *reader, int y, int z, int axis);

#endif
