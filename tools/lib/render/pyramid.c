#include "tools/lib/render/pyramid.h"

#include "tools/lib/render/resample.h"

#define SOFTNESS 1 /* the resampler's softest filter, so that no level's pixels show */

/* One enlarged row, the resampler, and the halved levels, each of which may round a row up. */
int pyramid_scratch_rows(int height) {
    return 1 + (int)resampler_scratch(1) + height + MAX_PYRAMID_LEVELS;
}

void blur_by_pyramid(const Image *image, const rgba *weights, int count, rgba *scratch) {
    rgba *enlarged = scratch, *resampler_space = enlarged + image->width;
    rgba *unused = resampler_space + resampler_scratch(image->width);
    Image levels[MAX_PYRAMID_LEVELS] = {*image};
    for (int k = 1; k < count; k++) {
        const Image *finer = &levels[k - 1];
        levels[k] = (Image){
            .width = (finer->width + 1) / 2, .height = (finer->height + 1) / 2, .pixels = unused};
        unused = image_row(&levels[k], levels[k].height);
        for (int y = 0; y < levels[k].height; y++) {
            downsample_row(finer, &levels[k], y);
        }
    }
    const Image *coarsest = &levels[count - 1];
    for (rgba *pixel = coarsest->pixels; pixel < image_row(coarsest, coarsest->height); pixel++) {
        *pixel *= weights[count - 1];
    }
    for (int k = count - 2; k >= 0; k--) {
        const Image *level = &levels[k];
        Resampler coarser =
            resampler_make(level + 1, level->width, level->height, SOFTNESS, resampler_space);
        for (int y = 0; y < level->height; y++) {
            rgba *row = image_row(level, y);
            resample_row(&coarser, y, enlarged);
            for (int x = 0; x < level->width; x++) {
                row[x] = row[x] * weights[k] + enlarged[x];
            }
        }
    }
}
