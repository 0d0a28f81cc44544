/* Fading and mixing pictures of flames.
 *
 * The tone curve turns the core of an orange flame white, and half of white is grey. So pictures
 * are taken back to the light that they had before the curve, and are blended as that. A flame that
 * fades then passes through yellow and orange, as a dimmer flame would. */
#ifndef TOOLS_LIB_BAKE_BLENDING_H
#define TOOLS_LIB_BAKE_BLENDING_H

#include "tools/lib/render/image.h"

/* Convert a tone-mapped colour to light, and back. Alpha is left as it is. */
rgba light_of_color(rgba color);
rgba color_of_light(rgba light);

/* Dims light so that its opacity, and its luminance after the tone curve, are `fade` times what
 * they were. Merely scaling it would leave a bright flame white until the very end of the fade. */
rgba faded_light(rgba light, float fade);

#endif
