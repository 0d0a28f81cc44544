/* Finishing a flipbook's sheets, and describing them. */
#include "tools/lib/bake/encode.h"
#include "tools/lib/bake/flipbook.h"

#include <math.h>
#include <stdlib.h>

#define NEARLY_CLEAR (0.5f / 255)

static const char *const sheet_names[NUM_SHEETS][2] = {
    {"color", "flipbook.png"},
    {"emission", "flipbook_emission.png"},
    {"motion", "flipbook_motion.png"},
    {"light_right_top_back_alpha", "flipbook_light_1.png"},
    {"light_left_bottom_front_emission", "flipbook_light_2.png"}};

/* Divides by alpha, and gives each clear texel the nearest colour of its tile, so that filtering
 * brings in no dark fringe. */
static bool unmultiply(const Flipbook *book, const Image *sheet, Problem *problem) {
    const int width = sheet->width, count = width * sheet->height;
    const int tile_width = book->shot.width, tile_height = book->shot.height;
    int *front = allocate((size_t)count, sizeof(int) + 1, problem), end = 0;
    CHECK(front);
    bool *known = (bool *)(front + count);
    for (int k = 0; k < count; k++) {
        const float alpha = sheet->pixels[k][3];
        sheet->pixels[k] =
            alpha >= NEARLY_CLEAR ? sheet->pixels[k] / (rgba){alpha, alpha, alpha, 1} : (rgba){0};
        known[k] = alpha >= NEARLY_CLEAR;
        front[end] = k;
        end += known[k];
    }
    for (int next = 0; next < end; next++) {
        const int k = front[next], x = k % width % tile_width, y = k / width % tile_height;
        const int beside[4] = {k - (x > 0), k + (x < tile_width - 1), k - (y > 0) * width,
                               k + (y < tile_height - 1) * width};
        for (int side = 0; side < 4; side++) {
            if (!known[beside[side]]) {
                known[front[end++] = beside[side]] = true;
                sheet->pixels[beside[side]] = sheet->pixels[k] * (rgba){1, 1, 1, 0};
            }
        }
    }
    free(front);
    return true;
}

/* A flame has light but no opacity, so under straight alpha it would vanish. */
static void cover_flame(const Image *sheet) {
    for (rgba *pixel = sheet->pixels; pixel < image_row(sheet, sheet->height); pixel++) {
        (*pixel)[3] = MAX(MAX((*pixel)[0], (*pixel)[1]), MAX((*pixel)[2], (*pixel)[3]));
    }
}

/* From pixels a second to tiles per tile of time, with v up. Returns the scale. */
static float encode_motion(const Flipbook *book) {
    const Image *sheet = &book->sheets[SHEET_MOTION];
    const float seconds = (float)book->tile_seconds;
    float scale = 1e-6f;
    for (rgba *pixel = sheet->pixels; pixel < image_row(sheet, sheet->height); pixel++) {
        *pixel *=
            (rgba){seconds / (float)book->shot.width, -seconds / (float)book->shot.height, 0, 0};
        scale = MAX(scale, MAX(fabsf((*pixel)[0]), fabsf((*pixel)[1])));
    }
    for (rgba *pixel = sheet->pixels; pixel < image_row(sheet, sheet->height); pixel++) {
        *pixel = *pixel * (0.5f / scale) + (rgba){0.5f, 0.5f, 0, 1};
    }
    return scale;
}

static bool describe_book(const Flipbook *book, const char *folder, float motion_scale,
                          Problem *problem) {
    const FlipbookLayout *layout = &book->layout;
    char path[MAX_PATH];
    NewFile file;
    CHECK(join_path(path, folder, "flipbook.json", problem) && new_file_open(&file, path, problem));
    fprintf(file.stream,
            "{\n  \"version\": 1,\n  \"columns\": %d,\n  \"rows\": %d,\n  \"tile_width\": %d,\n  "
            "\"tile_height\": %d,\n"
            "  \"fps\": %.9g,\n  \"first_frame\": %d,\n  \"loop\": %s,\n  \"alpha\": \"%s\",\n  "
            "\"motion_scale\": %.9g,\n"
            "  \"sheets\": {",
            layout->columns, layout->rows, layout->tile_width, layout->tile_height,
            1 / book->tile_seconds, book->first_frame, layout->loop ? "true" : "false",
            layout->alpha ? "straight" : "premultiplied", motion_scale);
    for (int sheet = 0; sheet < NUM_SHEETS; sheet++) {
        if (book->sheets[sheet].pixels) {
            fprintf(file.stream, "%s\n    \"%s\": \"%s\"", sheet ? "," : "", sheet_names[sheet][0],
                    sheet_names[sheet][1]);
        }
    }
    fputs("\n  }\n}\n", file.stream);
    return new_file_commit(&file, false, problem);
}

bool flipbook_write(Flipbook *book, const char *folder, Problem *problem) {
    float motion_scale = 0;
    if (book->layout.alpha) {
        cover_flame(&book->sheets[SHEET_COLOR]);
        CHECK(unmultiply(book, &book->sheets[SHEET_COLOR], problem));
    }
    if (book->layout.motion) {
        CHECK(unmultiply(book, &book->sheets[SHEET_MOTION], problem));
        motion_scale = encode_motion(book);
    }
    for (int sheet = 0; sheet < NUM_SHEETS; sheet++) {
        const Bitmap format = {.depth = sheet == SHEET_MOTION ? 16 : 8,
                               .is_data = sheet >= SHEET_MOTION,
                               .has_alpha = sheet != SHEET_EMISSION && sheet != SHEET_MOTION};
        char path[MAX_PATH];
        CHECK(!book->sheets[sheet].pixels ||
              (join_path(path, folder, sheet_names[sheet][1], problem) &&
               save_image(path, &book->sheets[sheet], format, problem)));
    }
    return describe_book(book, folder, motion_scale, problem);
}
