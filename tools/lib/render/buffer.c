#include "tools/lib/render/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 }; /* bytes */

/* The resampler always reads four pixels of a row. If the row is narrower than that, it reads past
 * the end, with weights of zero. */
enum { PADDING_PIXELS = 4 };

bool buffer_reserve(Buffer *buffer, size_t size, Problem *problem) {
    if (size <= buffer->size) {
        return true;
    }
    free(buffer->data);
    const size_t alignment = size > HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    size = (size + alignment - 1) / alignment * alignment;
    *buffer = (Buffer){.data = aligned_alloc(alignment, size), .size = size};
    if (!buffer->data) {
        buffer->size = 0;
        return FAIL(problem, "out of memory for the picture");
    }
#ifdef MADV_HUGEPAGE
    /* With small pages, a ray through the voxels would enter a new page at every step. */
    if (alignment == HUGE_PAGE) {
        madvise(buffer->data, size, MADV_HUGEPAGE);
    }
#endif
    memset(buffer->data, 0, size);
    return true;
}

bool image_in_buffer(Image *image, Buffer *buffer, int width, int height, Problem *problem) {
    const size_t pixels = (size_t)width * (size_t)height + PADDING_PIXELS;
    CHECK(buffer_reserve(buffer, sizeof(rgba) * pixels, problem));
    *image = (Image){.width = width, .height = height, .pixels = buffer->data};
    return true;
}
