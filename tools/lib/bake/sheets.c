/* Converts a flipbook's finished sheets to their formats, and writes them and flipbook.json. */
#include "tools/lib/bake/blending.h"
#include "tools/lib/bake/encode.h"
#include "tools/lib/bake/flipbook.h"
#include "tools/lib/bake/look_json.h"

#include <math.h>
#include <stdlib.h>

#define MIN_ALPHA (0.5f / 255) /* less than this rounds to 0 in an 8-bit file */

typedef struct SheetFile {
    const char *key; /* in flipbook.json */
    const char *name;
    Bitmap format;
} SheetFile;

static const SheetFile sheet_files[NUM_SHEETS] = {
    [SHEET_COLOR] = {.key = "color",
                     .name = "flipbook.png",
                     .format = {.depth = 8, .has_alpha = true}},
    [SHEET_EMISSION] = {.key = "emission", .name = "flipbook_emission.png", .format = {.depth = 8}},
    [SHEET_MOTION] = {.key = "motion",
                      .name = "flipbook_motion.png",
                      .format = {.depth = 16, .is_data = true}},
    [SHEET_LIGHT_1] = {.key = "light_right_top_back_alpha",
                       .name = "flipbook_light_1.png",
                       .format = {.depth = 8, .has_alpha = true, .is_data = true}},
    [SHEET_LIGHT_2] = {.key = "light_left_bottom_front_emission",
                       .name = "flipbook_light_2.png",
                       .format = {.depth = 8, .has_alpha = true, .is_data = true}},
};

/* Applies the tone curve. With an emission sheet, that holds the whole effect, and the colour sheet
 * holds the smoke, which this subtracts from it. */
static void finish_colors(const Flipbook *book) {
    const Image *sheet = &book->sheets[SHEET_COLOR];
    rgba *emission = book->sheets[SHEET_EMISSION].pixels;
    for (int k = 0; k < sheet->width * sheet->height; k++) {
        sheet->pixels[k] = color_of_light(sheet->pixels[k]);
        if (emission) {
            emission[k] = color_of_light(emission[k]) - sheet->pixels[k];
        }
    }
}

/* Converts to straight alpha. Each clear texel then takes the nearest colour in its tile, by a
 * breadth-first search, so that texture filtering brings in no dark fringe. */
static bool unpremultiply_and_bleed(const Flipbook *book, const Image *sheet, Problem *problem) {
    const int width = sheet->width;
    const int count = width * sheet->height;
    int *queue = allocate((size_t)count, sizeof(int) + sizeof(bool), problem);
    CHECK(queue);
    bool *has_color = (bool *)(queue + count);
    int queued = 0;
    for (int k = 0; k < count; k++) {
        const float alpha = sheet->pixels[k][CHANNEL_ALPHA];
        if (alpha >= MIN_ALPHA) {
            sheet->pixels[k] /= (rgba){alpha, alpha, alpha, 1};
            has_color[k] = true;
            queue[queued++] = k;
        } else {
            sheet->pixels[k] = (rgba){0};
        }
    }
    const int tile_width = book->layout.tile_width, tile_height = book->layout.tile_height;
    for (int next = 0; next < queued; next++) {
        const int k = queue[next];
        const int x_in_tile = k % width % tile_width;
        const int y_in_tile = k / width % tile_height;
        /* At a tile's edge, the texel stands in for its missing neighbour. */
        const int neighbors[4] = {x_in_tile > 0 ? k - 1 : k, x_in_tile < tile_width - 1 ? k + 1 : k,
                                  y_in_tile > 0 ? k - width : k,
                                  y_in_tile < tile_height - 1 ? k + width : k};
        for (int side = 0; side < 4; side++) {
            const int neighbor = neighbors[side];
            if (!has_color[neighbor]) {
                sheet->pixels[neighbor] = sheet->pixels[k] * (rgba){1, 1, 1, 0};
                has_color[neighbor] = true;
                queue[queued++] = neighbor;
            }
        }
    }
    free(queue);
    return true;
}

/* A glow has light but no opacity, so under straight alpha it would vanish. */
static void raise_alpha_to_brightest_channel(const Image *sheet) {
    for (rgba *pixel = sheet->pixels; pixel < image_row(sheet, sheet->height); pixel++) {
        const rgba color = *pixel;
        (*pixel)[CHANNEL_ALPHA] = MAX(MAX(color[0], color[1]), MAX(color[2], color[3]));
    }
}

/* Converts pixels per second to the movement from one tile to the next, as a fraction of a tile,
 * with v up. Then maps that from plus or minus the largest, which it returns, to 0 to 1. */
static float encode_motion(const Flipbook *book) {
    const Image *sheet = &book->sheets[SHEET_MOTION];
    const float seconds = (float)book->tile_seconds;
    const rgba to_tile_fractions = {seconds / (float)book->layout.tile_width,
                                    -seconds / (float)book->layout.tile_height, 0, 0};
    float largest = 1e-6f; /* not 0, since it divides */
    for (rgba *pixel = sheet->pixels; pixel < image_row(sheet, sheet->height); pixel++) {
        *pixel *= to_tile_fractions;
        largest = MAX(largest, MAX(fabsf((*pixel)[0]), fabsf((*pixel)[1])));
    }
    for (rgba *pixel = sheet->pixels; pixel < image_row(sheet, sheet->height); pixel++) {
        *pixel = *pixel * (0.5f / largest) + (rgba){0.5f, 0.5f, 0, 1};
    }
    return largest;
}

/* The flame's mean hue, by which a shader multiplies the one channel of the light map. */
static void write_emission_color(FILE *stream, const double total[3]) {
    const double peak = MAX(MAX(total[0], total[1]), total[2]);
    const double scale = peak > 0 ? 1 / peak : 0;
    fprintf(stream, "  \"emission_color\": [%.4g, %.4g, %.4g],\n", MAX(total[0], 0) * scale,
            MAX(total[1], 0) * scale, MAX(total[2], 0) * scale);
}

static bool write_json(const Flipbook *book, const char *folder, float motion_scale,
                       Problem *problem) {
    const FlipbookLayout *layout = &book->layout;
    char path[MAX_PATH];
    NewFile file;
    CHECK(join_path(path, folder, "flipbook.json", problem));
    CHECK(new_file_open(&file, path, problem));
    fputs("{\n  \"version\": 1,\n", file.stream);
    fprintf(file.stream, "  \"columns\": %d,\n", layout->columns);
    fprintf(file.stream, "  \"rows\": %d,\n", layout->rows);
    fprintf(file.stream, "  \"tile_width\": %d,\n", layout->tile_width);
    fprintf(file.stream, "  \"tile_height\": %d,\n", layout->tile_height);
    fprintf(file.stream, "  \"fps\": %.9g,\n", 1 / book->tile_seconds);
    fprintf(file.stream, "  \"first_frame\": %d,\n", book->first_number);
    fprintf(file.stream, "  \"loop\": %s,\n", layout->loop ? "true" : "false");
    fprintf(file.stream, "  \"alpha\": \"%s\",\n", layout->alpha ? "straight" : "premultiplied");
    fprintf(file.stream, "  \"motion_scale\": %.9g,\n", motion_scale);
    write_ramps_json(file.stream, &book->look);
    if (layout->six_way) {
        write_emission_color(file.stream, book->total_flame);
    }
    fputs("  \"sheets\": {", file.stream);
    for (int sheet = 0; sheet < NUM_SHEETS; sheet++) {
        if (book->sheets[sheet].pixels) {
            fprintf(file.stream, "%s\n    \"%s\": \"%s\"", sheet ? "," : "", sheet_files[sheet].key,
                    sheet_files[sheet].name);
        }
    }
    fputs("\n  }\n}\n", file.stream);
    return new_file_commit(&file, false, problem);
}

bool flipbook_write(Flipbook *book, const char *folder, Problem *problem) {
    finish_colors(book);
    float motion_scale = 0;
    const bool has_straight_alpha = book->layout.alpha;
    if (has_straight_alpha) {
        raise_alpha_to_brightest_channel(&book->sheets[SHEET_COLOR]);
        CHECK(unpremultiply_and_bleed(book, &book->sheets[SHEET_COLOR], problem));
    }
    if (book->layout.motion) {
        CHECK(unpremultiply_and_bleed(book, &book->sheets[SHEET_MOTION], problem));
        motion_scale = encode_motion(book);
    }
    for (int sheet = 0; sheet < NUM_SHEETS; sheet++) {
        if (book->sheets[sheet].pixels) {
            char path[MAX_PATH];
            CHECK(join_path(path, folder, sheet_files[sheet].name, problem));
            CHECK(save_image(path, &book->sheets[sheet], sheet_files[sheet].format, problem));
        }
    }
    return write_json(book, folder, motion_scale, problem);
}
