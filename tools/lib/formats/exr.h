/* Writes OpenEXR files, through that library's C interface, if the build has it. */
#ifndef TOOLS_LIB_FORMATS_EXR_H
#define TOOLS_LIB_FORMATS_EXR_H

#include "tools/lib/support/problem.h"

/* Returns false, and says what is missing, if this build has no OpenEXR. */
bool check_has_openexr(Problem *problem);

/* Saves packed rows from the top, of red, green, blue and alpha, as half floats with lossless
 * compression. The values must be no more than MAX_HALF_FLOAT. */
bool exr_save(const char *path, int width, int height, const float *pixels, Problem *problem);

#define MAX_HALF_FLOAT 65504.0f

#endif
