/* This uses libpng's full interface. Its simplified one corrects for gamma, which would move a
 * mask's threshold, and loses rows of an interlaced picture as it reduces 16 bits to 8. */
#include "tools/lib/formats/png.h"
#include "tools/lib/support/file.h"

#ifdef FLUE_HAVE_PNG

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PIXELS = 1 << 26 };
#define MAX_FILE_BYTES ((size_t)1 << 30)

static void on_error(png_structp png, png_const_charp message) {
    set_problem(png_get_error_ptr(png), WRONG_INPUT, "not a sound PNG file: %s", message);
    png_longjmp(png, 1);
}

/* libpng warns of flaws that leave the pixels whole. */
static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t count) {
    Bytes *unread = png_get_io_ptr(png);
    if (count > unread->size) {
        png_error(png, "it is cut short");
    }
    memcpy(to, unread->data, count);
    unread->data += count;
    unread->size -= count;
}

static bool read_picture(png_structp png, png_infop info, Bitmap *bitmap, Problem *problem) {
    /* A count of -1 skips every chunk but the header, the palette, tRNS and the pixels. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    const png_uint_32 width = png_get_image_width(png, info);
    const png_uint_32 height = png_get_image_height(png, info);
    if ((double)width * height > (double)MAX_PIXELS) {
        return REJECT(problem, "%u by %u is past the limit of 2^26 pixels", width, height);
    }
    *bitmap = (Bitmap){.width = (int)width,
                       .height = (int)height,
                       .depth = 8,
                       .has_alpha = png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA ||
                                    png_get_valid(png, info, PNG_INFO_tRNS)};
    png_set_expand(png); /* a palette to colours, tRNS to alpha, and small depths to 8 bits */
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t row_bytes = png_get_rowbytes(png, info);
    bitmap->pixels = allocate(height, row_bytes, problem);
    CHECK(bitmap->pixels);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < height; y++) {
            png_read_row(png, (png_bytep)bitmap->pixels + y * row_bytes, NULL);
        }
    }
    return true;
}

static bool decode(png_structp png, png_infop info, Bitmap *bitmap, Problem *problem) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    return read_picture(png, info, bitmap, problem);
}

bool png_load(const char *path, Bitmap *bitmap, Problem *problem) {
    Bytes bytes;
    *bitmap = (Bitmap){0};
    CHECK(read_file(path, MAX_FILE_BYTES, &bytes, problem));
    Bytes unread = bytes;
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, problem, on_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &unread, read_bytes);
    const bool ok = info ? decode(png, info, bitmap, problem) : FAIL(problem, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    free(bytes.data);
    if (!ok) {
        free(bitmap->pixels);
        bitmap->pixels = NULL;
    }
    return ok || WITHIN(problem, "%s", path);
}

#else

bool png_load(const char *path, Bitmap *bitmap, Problem *problem) {
    *bitmap = (Bitmap){0};
    return check_has_libpng(problem) || WITHIN(problem, "%s", path);
}

#endif
