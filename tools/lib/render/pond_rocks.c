/* Obstacles and painted walls in a pond, drawn as rocks. The distance to the outline gives a dome,
 * and noise roughens that. The noise is fixed in the nearest obstacle, so that it moves with it. */
#include "tools/lib/render/pond.h"
#include "tools/lib/support/shapes.h"

enum { OCTAVES = 5 };

/* In units of the grid's longer side. */
#define LARGEST_GRAIN 0.04f
#define SHOULDER_WIDTH 0.02f /* over which a rock rounds off */
#define RAGGEDNESS 0.009f    /* the most that it reaches past its shape */
#define WET_WIDTH 0.007f

#define ROUGHNESS 0.55f
#define MOSS_COLOR ((rgba){0.06f, 0.1f, 0.015f, 0})

void find_rock_frames(const Frame *frame, Pond *pond) {
    const int *cells = frame->info.cells;
    const float side = (float)MAX(cells[0], cells[1]) * frame->info.cell_size;
    flue_id id = 0;
    while (pond->rock_count < MOST_ROCK_FRAMES && (id = next_present_obstacle(frame->sim, id))) {
        flue_shape shape;
        flue_shape_init(&shape);
        flue_get_shape(frame->sim, id, &shape);
        const float angle = shape.rotation[2] * (float)(M_PI / 180);
        const float radius =
            shape_rounding(&shape) + hypotf(shape_half_size(&shape, 0), shape_half_size(&shape, 1));
        pond->rock_frames[pond->rock_count++] = (RockFrame){
            .center = {shape.center[0] / side,
                       ((float)cells[1] * frame->info.cell_size - shape.center[1]) / side},
            .cosine = cosf(angle),
            .sine = -sinf(angle),
            .radius = radius / side + 2 * RAGGEDNESS};
    }
}

/* The obstacle that a point lies deepest in, or else the grid's own frame. */
INLINE RockFrame frame_at(const Pond *pond, const float position[2]) {
    RockFrame found = {.cosine = 1};
    float deepest = 0;
    for (const RockFrame *rock = pond->rock_frames; rock < pond->rock_frames + pond->rock_count;
         rock++) {
        const float x = position[0] - rock->center[0], y = position[1] - rock->center[1];
        const float inside = rock->radius * rock->radius - x * x - y * y;
        if (inside > deepest &&
            rock->radius < 100) { /* a larger one would lose the noise's digits */
            deepest = inside;
            found = *rock;
        }
    }
    return found;
}

/* Octaves of creased noise, as the gradient in the picture, the value from 0 to 1, and a speckle
 * round 0 from the finest. */
INLINE Vec3 grain_at(const Pond *pond, const float position[2], float pixel_size) {
    const RockFrame rock = frame_at(pond, position);
    float point[2] = {position[0] - rock.center[0], position[1] - rock.center[1]};
    float cosine = rock.cosine, sine = rock.sine;
    float size = LARGEST_GRAIN, weight = 0.5f;
    Vec3 sum = {0};
    for (uint32_t octave = 0; octave < OCTAVES && size > pixel_size; octave++) {
        const uint32_t seed = octave + (uint32_t)(rock.radius * 1e4f);
        const Vec3 noise = noise_with_slope((cosine * point[0] + sine * point[1]) / size,
                                            (cosine * point[1] - sine * point[0]) / size, seed);
        const float tilt = (noise[2] > 0.5f ? -1.0f : 1.0f) * sqrtf(2 * weight);
        sum += (Vec3){tilt * (cosine * noise[0] - sine * noise[1]),
                      tilt * (sine * noise[0] + cosine * noise[1]), weight * noise[2], 0};
        sum[3] = 0.6f * sum[3] + noise[2] - 0.5f;
        const float turned = 0.8f * cosine - 0.6f * sine; /* so that no lattice shows */
        sine = 0.6f * cosine + 0.8f * sine;
        cosine = turned;
        size *= 0.47f;
        weight *= 0.5f;
    }
    return sum;
}

rgba draw_rock(const Frame *frame, const Pond *pond, float distance, const float position[2],
               rgba color) {
    const float pixel_size = 1 / (float)MAX(frame->scattered.width, frame->scattered.height);
    const float cell_size = 1 / (pond->side * (float)pond->cell_step);
    /* Half a cell more shows a thin wall. */
    const float outside = (distance - 0.5f) * cell_size;
    const float raggedness = MIN(RAGGEDNESS, FAR_FROM_ROCKS / 2 * cell_size);
    if (outside > raggedness + pixel_size) {
        return color;
    }
    const rgba rock =
        image_at(&pond->rocks, position[0] * pond->side - 0.5f, position[1] * pond->side - 0.5f);
    const Vec3 grain = grain_at(pond, position, pixel_size);
    const float inside = raggedness * smoothstep(1.6f * grain[2] - 0.3f) - outside;
    const float steepness = 1.6f / (1 + 4 * MAX(inside, 0.0f) / SHOULDER_WIDTH) + 0.25f;
    const Vec3 normal =
        normalize((Vec3){steepness * rock[ROCK_SLOPE_X] - ROUGHNESS * grain[0],
                         steepness * rock[ROCK_SLOPE_Y] - ROUGHNESS * grain[1], 1, 0});
    const float dryness = smoothstep(inside / WET_WIDTH - 2 * grain[2] + 0.6f);
    const float moss = 0.85f * smoothstep(7 * (0.47f - grain[2]) + grain[3]);
    const rgba stone =
        rgb_of(frame->look.solid_color) * (0.35f + 1.1f * grain[2] + 0.7f * grain[3]);
    const rgba albedo = mix_colors(stone, MOSS_COLOR, moss) * mix(0.35f, 1, dryness);
    const rgba light = rgb_of(frame->look.ambient) * (1.2f * normal[2]) +
                       rgb_of(frame->look.light_color) * MAX(dot(normal, pond->sun), 0.0f);
    return mix_colors(color, albedo * light, smoothstep(inside / (1.5f * pixel_size) + 0.5f));
}
