/* Line charts, as SVG. */
#ifndef TOOLS_LIB_FORMATS_PLOT_H
#define TOOLS_LIB_FORMATS_PLOT_H

#include "tools/lib/support/problem.h"

enum { MOST_SERIES = 16, MOST_PLOTTED = 256 };

typedef struct Series {
    char name[48];
    int count;
    double points[MOST_PLOTTED][2];
} Series;

typedef struct Plot {
    const char *title, *labels[2]; /* x, then y */
    bool is_logarithmic[2];
    int count;
    Series series[MOST_SERIES];
} Plot;

/* Adds a point to the series of this name, which it starts if need be. Extra points are dropped. */
void plot_add(Plot *plot, const char *name, double x, double y);

bool plot_write(const Plot *plot, const char *path, Problem *problem);

#endif
