/* Memory that the renderer keeps from frame to frame, so that a steady run allocates nothing. */
#ifndef TOOLS_LIB_RENDER_BUFFER_H
#define TOOLS_LIB_RENDER_BUFFER_H

#include "tools/lib/render/image.h"

typedef struct Buffer {
    void *data;  /* to free() */
    size_t size; /* bytes; it only ever grows */
} Buffer;

/* Makes the buffer at least `size` bytes long. If it has to grow, its contents become zeros. */
bool buffer_reserve(Buffer *buffer, size_t size, Problem *problem);

/* Leaves it empty. */
void buffer_release(Buffer *buffer);

/* Makes an image whose pixels lie in the buffer. They are not cleared. */
bool image_in_buffer(Image *image, Buffer *buffer, int width, int height, Problem *problem);

#endif
