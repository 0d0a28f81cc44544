#include "tools/lib/formats/png.h"

#include "tools/lib/support/advice.h"
#include "tools/lib/support/file.h"

#ifdef FLUE_HAVE_PNG

#include <png.h>
#include <stdlib.h>

/* Of zlib's 9. Higher levels take far longer, and a dithered picture hardly shrinks. */
enum { COMPRESSION_LEVEL = 2 };

bool check_has_libpng(Problem *problem) {
    (void)problem;
    return true;
}

/* Replaces libpng's error handler, which would print the message. */
static void on_error(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

static bool encode(png_structp png, png_infop info, FILE *stream, const Bitmap *bitmap) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_init_io(png, stream);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_filter(png, 0, PNG_FILTER_SUB);
    png_set_IHDR(png, info, (png_uint_32)bitmap->width, (png_uint_32)bitmap->height, bitmap->depth,
                 bitmap->has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (!bitmap->is_data) {
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    }
    png_write_info(png, info);
    png_set_swap(png); /* PNG stores 16-bit values big-endian */
    if (!bitmap->has_alpha) {
        png_set_filler(png, 0, PNG_FILLER_AFTER); /* skips each pixel's alpha */
    }
    const ptrdiff_t row_bytes = (ptrdiff_t)bitmap->width * 4 * (bitmap->depth / 8);
    for (int y = 0; y < bitmap->height; y++) {
        png_write_row(png, (png_const_bytep)bitmap->pixels + y * row_bytes);
    }
    png_write_end(png, NULL);
    return true;
}

bool png_save(const char *path, const Bitmap *bitmap, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, NULL);
    png_infop info = png_create_info_struct(png);
    const bool ok = info && encode(png, info, file.stream, bitmap);
    if (!ok) {
        new_file_fail(&file, problem);
    }
    png_destroy_write_struct(&png, &info);
    return ok && new_file_commit(&file, false, problem);
}

#else

bool check_has_libpng(Problem *problem) {
    return FAIL(problem, "PNG files need libpng, which this build lacks; %s",
                ADVICE("install libpng-dev, and build again"));
}

bool png_save(const char *path, const Bitmap *bitmap, Problem *problem) {
    (void)bitmap;
    return check_has_libpng(problem) || WITHIN(problem, "%s", path);
}

#endif
