#include "tools/lib/formats/plot.h"

#include "tools/lib/support/file.h"

#include <math.h>
#include <string.h>

/* Where the axes start and end on the page. */
static const double page[2][2] = {{70, 560}, {350, 40}};

typedef struct Axis {
    double low, high, tick; /* in decades, if it is logarithmic */
} Axis;

void plot_add(Plot *plot, const char *name, double x, double y) {
    int k = 0;
    while (k < plot->count && strcmp(plot->series[k].name, name) != 0) {
        k++;
    }
    const double point[2] = {plot->is_logarithmic[0] ? log10(x) : x,
                             plot->is_logarithmic[1] ? log10(y) : y};
    if (k < MOST_SERIES && plot->series[k].count < MOST_PLOTTED && isfinite(point[0] + point[1])) {
        Series *series = &plot->series[k];
        plot->count = MAX(plot->count, k + 1);
        snprintf(series->name, sizeof series->name, "%s", name);
        memcpy(series->points[series->count++], point, sizeof point);
    }
}

static Axis fit_axis(const Plot *plot, int which) {
    Axis axis = {plot->is_logarithmic[which] ? 300 : 0, -300, 1};
    for (const Series *series = plot->series; series < plot->series + plot->count; series++) {
        for (int k = 0; k < series->count; k++) {
            axis.low = MIN(axis.low, series->points[k][which]);
            axis.high = MAX(axis.high, series->points[k][which]);
        }
    }
    const double span = MAX(axis.high - axis.low, 1e-9), power = pow(10, floor(log10(span / 3)));
    axis.tick = plot->is_logarithmic[which] ? ceil(span / 10)
                                            : power * (span / power > 15  ? 5
                                                       : span / power > 6 ? 2
                                                                          : 1);
    axis.low = floor(axis.low / axis.tick) * axis.tick;
    axis.high = MAX(ceil(axis.high / axis.tick) * axis.tick, axis.low + axis.tick);
    return axis;
}

static double place(const Axis *axes, int which, double value) {
    return page[which][0] + (page[which][1] - page[which][0]) * (value - axes[which].low) /
                                (axes[which].high - axes[which].low);
}

static void put_grid(FILE *stream, const Plot *plot, const Axis *axes, int which) {
    for (int k = 0;
         axes[which].low + k * axes[which].tick <= axes[which].high + axes[which].tick / 2; k++) {
        const double value = axes[which].low + k * axes[which].tick, at = place(axes, which, value);
        fprintf(stream,
                which ? "<path d='M70 %.1fH560' stroke='#ddd'/><text x='64' y='%.1f' dy='4' "
                        "text-anchor='end'>%g</text>\n"
                      : "<path d='M%.1f 40V350' stroke='#ddd'/><text x='%.1f' y='366' "
                        "text-anchor='middle'>%g</text>\n",
                at, at, plot->is_logarithmic[which] ? pow(10, value) : value);
    }
}

bool plot_write(const Plot *plot, const char *path, Problem *problem) {
    static const char *const colors[] = {"d62728", "1f77b4", "2ca02c", "ff7f0e", "9467bd",
                                         "17becf", "8c564b", "e377c2", "7f7f7f", "bcbd22"};
    const Axis axes[2] = {fit_axis(plot, 0), fit_axis(plot, 1)};
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fprintf(file.stream,
            "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='400' "
            "font-family='sans-serif' font-size='12'>\n"
            "<rect width='780' height='400' fill='white'/><text x='70' y='24' "
            "font-size='15'>%s</text>\n"
            "<text x='315' y='388' text-anchor='middle'>%s</text>\n"
            "<text transform='translate(16 195) rotate(-90)' text-anchor='middle'>%s</text>\n",
            plot->title, plot->labels[0], plot->labels[1]);
    put_grid(file.stream, plot, axes, 0);
    put_grid(file.stream, plot, axes, 1);
    for (int s = 0; s < plot->count; s++) {
        const Series *series = &plot->series[s];
        const char *color = colors[s % COUNT_OF(colors)];
        fprintf(file.stream, "<path fill='none' stroke='#%s' stroke-width='2' %sd='M575 %dh20",
                color, s % 2 ? "stroke-dasharray='6 3' " : "", 46 + 19 * s);
        for (int k = 0; k < series->count; k++) {
            fprintf(file.stream, "%c%.1f %.1f", k ? 'L' : 'M', place(axes, 0, series->points[k][0]),
                    place(axes, 1, series->points[k][1]));
        }
        fprintf(file.stream, "'/><text x='600' y='%d'>%s</text>\n", 50 + 19 * s, series->name);
    }
    fputs("</svg>\n", file.stream);
    return new_file_commit(&file, false, problem);
}
