/* PNG files, through libpng. */
#ifndef TOOLS_LIB_FORMATS_PNG_H
#define TOOLS_LIB_FORMATS_PNG_H

#include "tools/lib/support/problem.h"

/* Packed rows of red, green, blue and alpha, from the top. */
typedef struct Bitmap {
    int width, height;
    int depth;      /* 8, or 16 with the machine's byte order */
    bool has_alpha; /* or else it is not written */
    bool is_data;   /* not a picture in sRGB */
    void *pixels;
} Bitmap;

bool png_save(const char *path, const Bitmap *bitmap, Problem *problem);

/* Any colour type and depth, as 8 bits. Free the pixels. */
bool png_load(const char *path, Bitmap *bitmap, Problem *problem);

#endif
