#include "tools/lib/bake/blending.h"

#include "tools/lib/render/tone_curve.h"

rgba light_of_color(rgba color) {
    return (rgba){inverse_tone_curve(color[CHANNEL_RED]), inverse_tone_curve(color[CHANNEL_GREEN]),
                  inverse_tone_curve(color[CHANNEL_BLUE]), color[CHANNEL_ALPHA]};
}

rgba color_of_light(rgba light) {
    return (rgba){tone_curve(light[CHANNEL_RED]), tone_curve(light[CHANNEL_GREEN]),
                  tone_curve(light[CHANNEL_BLUE]), light[CHANNEL_ALPHA]};
}

rgba faded_light(rgba light, float fade) {
    const float luminance = luminance_of(light);
    if (fade == 1 || luminance == 0) {
        return light * fade;
    }
    const float gain = inverse_tone_curve(fade * tone_curve(luminance)) / luminance;
    return light * (rgba){gain, gain, gain, fade};
}
