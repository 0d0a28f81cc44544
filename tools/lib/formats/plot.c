#include "tools/lib/formats/plot.h"

#include "tools/lib/support/file.h"

#include <math.h>
#include <string.h>

enum { X_AXIS, Y_AXIS };

/* The layout, in SVG pixels from the top left. The legend is to the right of the chart. */
enum {
    PAGE_WIDTH = 780,
    PAGE_HEIGHT = 400,
    CHART_LEFT = 70,
    CHART_RIGHT = 560,
    CHART_TOP = 40,
    CHART_BOTTOM = 350,
    TITLE_Y = 24,
    X_TICKS_Y = CHART_BOTTOM + 16,
    Y_TICKS_X = CHART_LEFT - 6,
    X_LABEL_Y = 388,
    Y_LABEL_X = 16,
    LEGEND_LINE_X = 575,
    LEGEND_TEXT_X = 600,
    LEGEND_TOP = 46,
    LEGEND_ROW_HEIGHT = 19,
    TEXT_DROP = 4 /* from a line to the baseline of text that is centred on it */
};

/* On a logarithmic axis, all three are in decades. */
typedef struct Axis {
    double low, high, tick;
} Axis;

void plot_add(Plot *plot, const char *name, double x, double y) {
    int k = 0;
    while (k < plot->count && strcmp(plot->series[k].name, name) != 0) {
        k++;
    }
    const double point[2] = {plot->is_logarithmic[X_AXIS] ? log10(x) : x,
                             plot->is_logarithmic[Y_AXIS] ? log10(y) : y};
    if (k < MAX_SERIES && plot->series[k].count < MAX_SERIES_POINTS &&
        isfinite(point[0] + point[1])) {
        Series *series = &plot->series[k];
        plot->count = MAX(plot->count, k + 1);
        snprintf(series->name, sizeof series->name, "%s", name);
        memcpy(series->points[series->count++], point, sizeof point);
    }
}

/* Returns 1, 2 or 5 times a power of ten, which divides the span into 3 to 8 intervals. */
static double linear_tick(double span) {
    const double power = pow(10, floor(log10(span / 3)));
    if (span / power > 15) {
        return power * 5;
    }
    return span / power > 6 ? power * 2 : power;
}

/* The axis covers every point, and ends on ticks. A linear axis also includes 0. */
static Axis fit_axis(const Plot *plot, int which) {
    const double beyond_any_decade = 300;
    const bool is_logarithmic = plot->is_logarithmic[which];
    Axis axis = {.low = is_logarithmic ? beyond_any_decade : 0, .high = -beyond_any_decade};
    for (const Series *series = plot->series; series < plot->series + plot->count; series++) {
        for (int k = 0; k < series->count; k++) {
            axis.low = MIN(axis.low, series->points[k][which]);
            axis.high = MAX(axis.high, series->points[k][which]);
        }
    }
    const double span = MAX(axis.high - axis.low, 1e-9);
    axis.tick = is_logarithmic ? ceil(span / 10) : linear_tick(span);
    axis.low = floor(axis.low / axis.tick) * axis.tick;
    axis.high = MAX(ceil(axis.high / axis.tick) * axis.tick, axis.low + axis.tick);
    return axis;
}

static double page_coordinate(const Axis axes[2], int which, double value) {
    const Axis *axis = &axes[which];
    const double start = which == X_AXIS ? CHART_LEFT : CHART_BOTTOM;
    const double end = which == X_AXIS ? CHART_RIGHT : CHART_TOP;
    return start + (end - start) * (value - axis->low) / (axis->high - axis->low);
}

static void write_titles(FILE *stream, const Plot *plot) {
    fprintf(stream, "<text x='%d' y='%d' font-size='15'>%s</text>\n", CHART_LEFT, TITLE_Y,
            plot->title);
    fprintf(stream, "<text x='%d' y='%d' text-anchor='middle'>%s</text>\n",
            (CHART_LEFT + CHART_RIGHT) / 2, X_LABEL_Y, plot->labels[X_AXIS]);
    fprintf(stream,
            "<text transform='translate(%d %d) rotate(-90)' text-anchor='middle'>%s</text>\n",
            Y_LABEL_X, (CHART_TOP + CHART_BOTTOM) / 2, plot->labels[Y_AXIS]);
}

/* Writes a grid line and a number at each tick of one axis. */
static void write_ticks(FILE *stream, const Plot *plot, const Axis axes[2], int which) {
    const Axis *axis = &axes[which];
    for (int k = 0; axis->low + k * axis->tick <= axis->high + axis->tick / 2; k++) {
        const double value = axis->low + k * axis->tick;
        const double at = page_coordinate(axes, which, value);
        if (which == X_AXIS) {
            fprintf(stream, "<path d='M%.1f %dV%d' stroke='#ddd'/>", at, CHART_TOP, CHART_BOTTOM);
            fprintf(stream, "<text x='%.1f' y='%d' text-anchor='middle'>", at, X_TICKS_Y);
        } else {
            fprintf(stream, "<path d='M%d %.1fH%d' stroke='#ddd'/>", CHART_LEFT, at, CHART_RIGHT);
            fprintf(stream, "<text x='%d' y='%.1f' dy='%d' text-anchor='end'>", Y_TICKS_X, at,
                    TEXT_DROP);
        }
        fprintf(stream, "%g</text>\n", plot->is_logarithmic[which] ? pow(10, value) : value);
    }
}

/* One path draws both the series and its sample in the legend. Every other series is dashed, so
 * that two which coincide both show. */
static void write_series(FILE *stream, const Series *series, int index, const Axis axes[2]) {
    static const char *const colors[] = {"d62728", "1f77b4", "2ca02c", "ff7f0e", "9467bd",
                                         "17becf", "8c564b", "e377c2", "7f7f7f", "bcbd22"};
    const int legend_y = LEGEND_TOP + LEGEND_ROW_HEIGHT * index;
    fprintf(stream, "<path fill='none' stroke='#%s' stroke-width='2' %sd='M%d %dh20",
            colors[index % COUNT_OF(colors)], index % 2 ? "stroke-dasharray='6 3' " : "",
            LEGEND_LINE_X, legend_y);
    for (int k = 0; k < series->count; k++) {
        fprintf(stream, "%c%.1f %.1f", k == 0 ? 'M' : 'L',
                page_coordinate(axes, X_AXIS, series->points[k][X_AXIS]),
                page_coordinate(axes, Y_AXIS, series->points[k][Y_AXIS]));
    }
    fprintf(stream, "'/><text x='%d' y='%d'>%s</text>\n", LEGEND_TEXT_X, legend_y + TEXT_DROP,
            series->name);
}

bool plot_write(const Plot *plot, const char *path, Problem *problem) {
    const Axis axes[2] = {fit_axis(plot, X_AXIS), fit_axis(plot, Y_AXIS)};
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fprintf(file.stream,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
            "font-family='sans-serif' font-size='12'>\n",
            PAGE_WIDTH, PAGE_HEIGHT);
    fprintf(file.stream, "<rect width='%d' height='%d' fill='white'/>", PAGE_WIDTH, PAGE_HEIGHT);
    write_titles(file.stream, plot);
    write_ticks(file.stream, plot, axes, X_AXIS);
    write_ticks(file.stream, plot, axes, Y_AXIS);
    for (int k = 0; k < plot->count; k++) {
        write_series(file.stream, &plot->series[k], k, axes);
    }
    fputs("</svg>\n", file.stream);
    return new_file_commit(&file, false, problem);
}
