#include "tools/lib/render/buffer.h"

#include "tools/lib/system/memory.h"

#include <string.h>

/* The resampler always reads four pixels of a row. If the row is narrower than that, it reads past
 * the end, with weights of zero. */
enum { PADDING_PIXELS = 4 };

void buffer_release(Buffer *buffer) {
    free_aligned(buffer->data);
    *buffer = (Buffer){0};
}

bool buffer_reserve(Buffer *buffer, size_t size, Problem *problem) {
    if (size <= buffer->size) {
        return true;
    }
    buffer_release(buffer);
    /* Without huge pages, a ray through the voxels would enter a new page at every step. */
    buffer->data = allocate_aligned(&size);
    CHECK(buffer->data || FAIL(problem, "out of memory for the picture"));
    buffer->size = size;
    memset(buffer->data, 0, size);
    return true;
}

bool image_in_buffer(Image *image, Buffer *buffer, int width, int height, Problem *problem) {
    const size_t pixels = (size_t)width * (size_t)height + PADDING_PIXELS;
    CHECK(buffer_reserve(buffer, sizeof(rgba) * pixels, problem));
    *image = (Image){.width = width, .height = height, .pixels = buffer->data};
    return true;
}
