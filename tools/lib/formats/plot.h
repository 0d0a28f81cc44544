/* Line charts, written as SVG files. */
#ifndef TOOLS_LIB_FORMATS_PLOT_H
#define TOOLS_LIB_FORMATS_PLOT_H

#include "tools/lib/support/problem.h"

enum { MAX_SERIES = 16, MAX_SERIES_POINTS = 256 };

typedef struct Series {
    char name[48];
    int count;
    double points[MAX_SERIES_POINTS][2]; /* x and y; on a logarithmic axis, their logarithms */
} Series;

typedef struct Plot {
    const char *title, *labels[2]; /* x, then y */
    bool is_logarithmic[2];
    int count; /* of series */
    Series series[MAX_SERIES];
} Plot;

/* Adds a point to the series of this name, which it starts if need be. A point is dropped if it is
 * not finite on its axes, or is past either limit. */
void plot_add(Plot *plot, const char *name, double x, double y);

bool plot_write(const Plot *plot, const char *path, Problem *problem);

#endif
