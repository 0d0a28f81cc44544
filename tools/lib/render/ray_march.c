/* Shading in 3D, by ray marching with front-to-back compositing and empty-space skipping.
 *
 * A sample stands for a length ds of its ray, with extinction s, radiance L and emission E:
 *
 *     light += transmittance (s L + E) (1 - exp(-s ds)) / s
 *     transmittance *= exp(-s ds)
 *
 * E comes from the interpolated temperature and burn rate, so a flame's sheets can be thinner than
 * a cell.
 *
 * A single ray would spend most of its time waiting for voxels. So the rays of a tile of pixels
 * advance together as a packet: their loads overlap and share cache lines, and the arithmetic
 * between the loads is vectorised.
 *
 * A packet marches only through the depths at which its tile has anything (depth_ranges.c), and
 * there each ray leaps over empty bricks (bricks.c).
 *
 * For motion blur a tile is traced at several times t within the shutter, and samples the gas at
 * x - u(x) t (Kim and Ko 2007). The first is t = 0, which finds how many more are needed. */
#include "tools/lib/render/depth_ranges.h"
#include "tools/lib/render/packet.h"
#include "tools/lib/render/surfaces.h"

/* A thread takes a block of tiles at a time, whose rays share many voxels. */
enum { BLOCK_ROWS = 4 * TILE_SIZE, BLOCK_COLUMNS = 16 * TILE_SIZE };

/* A tile is traced once for every so many cells or pixels, whichever are larger, that its gas
 * moves. The filter leaves no finer detail, so the pictures merge. Beyond the most passes they
 * would not, and so each ray's time is jittered. */
#define BLUR_PER_PASS 1.5f
enum { MAX_BLUR_PASSES = 15 };

/* Each pass after the first has steps this much longer, since their grain averages out. */
#define BLURRED_STEP 1.6f

/* Irrational numbers that give the rays' times another pattern than the steps' jitter. */
#define TIME_PER_COLUMN 0.6180340f
#define TIME_PER_ROW 0.4142136f

typedef struct March {
    Volume volume;
    Solids solids;
    DepthRanges depths;
    Span rows; /* of the band that has voxels */
} March;

/* One tracing of a tile. */
typedef struct TilePass {
    int x, y;     /* the top left pixel */
    int number;   /* from 0 */
    int subpixel; /* an index into subpixels */

    /* The middle of its rays' times and their range, as shares of the shutter. */
    float time, time_jitter;
} TilePass;

INLINE float fraction_of(float value) {
    return value - (float)(int)value;
}

/* Finds the rays through the point `subpixel` of each pixel of a tile. Their origins are in the
 * plane of the camera's target, so they usually enter the volume at a negative t. Also finds how
 * far each goes per unit of depth. */
INLINE void camera_rays(const Frame *frame, const float column[PACKET_RAYS],
                        const float row[PACKET_RAYS], const float subpixel[2], TileRays *rays,
                        float t_per_depth[PACKET_RAYS]) {
    const Camera *camera = &frame->camera;
    const float width = (float)camera->width / camera->scale; /* m */
    const float height = (float)camera->height / camera->scale;
    const float cells_per_metre = 1 / frame->gas.cell_size;
    const Vec3 targets = camera_target_in_cells(frame);
    FOR_RAYS (k) {
        t_per_depth[k] = 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        const float target = targets[axis];
        FOR_RAYS (k) {
            const float right =
                ((column[k] + subpixel[0]) / (float)frame->scattered.width - 0.5f) * width;
            const float up =
                (0.5f - (row[k] + subpixel[1]) / (float)frame->scattered.height) * height;
            const float offset = right * camera->right[axis] + up * camera->up[axis];
            const float direction = offset * camera->inverse_distance - camera->back[axis];
            rays->origin[axis][k] = target + offset * cells_per_metre;
            rays->direction[axis][k] = direction;
            t_per_depth[k] += direction * direction;
        }
    }
    FOR_RAYS (k) {
        t_per_depth[k] = sqrtf(t_per_depth[k]);
        const float inverse_length = 1 / t_per_depth[k];
        rays->direction[0][k] *= inverse_length;
        rays->direction[1][k] *= inverse_length;
        rays->direction[2][k] *= inverse_length;
    }
}

/* Starts a tile's rays just before its range of depths, and ends them on the solids. The samples
 * are counted from the rays' origins, so they do not depend on where the window is. */
INLINE void start_packet(const Frame *frame, const March *march, TilePass pass, Packet *packet,
                         SolidHits *hits) {
    float column[PACKET_RAYS], row[PACKET_RAYS], t_per_depth[PACKET_RAYS];
    FOR_RAYS (k) {
        const int row_in_tile = k / TILE_SIZE;
        column[k] = (float)(pass.x + k % TILE_SIZE);
        row[k] = (float)(pass.y + row_in_tile);
    }
    clear_packet(step_through_gas(frame) * (pass.time != 0 ? BLURRED_STEP : 1), packet);
    camera_rays(frame, column, row, subpixels[pass.subpixel], &packet->rays, t_per_depth);
    const float eye = eye_depth(frame);
    float t_eye[PACKET_RAYS];
    FOR_RAYS (k) {
        t_eye[k] = eye * t_per_depth[k];
    }
    const Solids drawn =
        frame->request.pass == PASS_ALL || frame->request.holds_out ? march->solids : (Solids){0};
    hit_solids(&drawn, &packet->rays, t_eye, cells_per_pixel(frame), hits);
    const DepthRange depths = depth_range_at(&march->depths, pass.x, pass.y);
    if (depths.nearest > depths.farthest) {
        return;
    }

    float t_enter[PACKET_RAYS], distance_left[PACKET_RAYS];
    intersect_bounds(&packet->rays, frame->gas.cells, t_enter, packet->t_exit);
    const float nearest = MAX(depths.nearest, eye);
    const float step = 2 * packet->step;
    const float shift = TIME_PER_COLUMN * (float)pass.number,
                shutter = march->volume.motion.shutter;
    FOR_RAYS (k) {
        const float jitter =
            fraction_of(JITTER_PER_COLUMN * column[k] + JITTER_PER_ROW * row[k] + shift);
        const float first = MAX(t_enter[k], nearest * t_per_depth[k]);
        const float last = MIN(packet->t_exit[k], depths.farthest * t_per_depth[k]);
        packet->t_exit[k] = MIN(last, hits->t[k]);
        const float steps = (first < packet->t_exit[k] ? first : 0) / step - jitter;
        const float whole = (float)(int)steps;
        packet->t[k] = (whole + (whole < steps ? 1.0f : 0.0f) + jitter) * step;
        distance_left[k] = packet->t_exit[k] - MAX(packet->t[k], first);
        const float lag = fraction_of(TIME_PER_COLUMN * column[k] + TIME_PER_ROW * row[k]) - 0.5f;
        packet->time[k] = (pass.time + pass.time_jitter * lag) * shutter;
    }
    packet->active = mask_above(distance_left, 0);
}

/* Returns whether an edge of a solid shows in the tile. */
INLINE bool trace_packet(const Frame *frame, const March *march, TilePass pass, bool is_final,
                         Packet *packet) {
    SolidHits hits;
    start_packet(frame, march, pass, packet, &hits);
    while (packet->active) {
        sample_packet(frame, &march->volume, is_final, packet);
        advance_packet(frame, &march->volume, is_final, packet);
    }
    float visibility[PACKET_RAYS];
    FOR_RAYS (k) {
        visibility[k] =
            packet->transmittance[k] > MIN_RAY_TRANSMITTANCE ? packet->transmittance[k] : 0;
        packet->scattered[CHANNEL_ALPHA][k] = 1 - visibility[k];
    }
    if (frame->request.pass != PASS_ALL) {
        return hits.near != 0;
    }
    return add_surfaces(frame, &march->volume, &march->solids, &packet->rays, &hits, visibility,
                        packet->scattered);
}

/* Adds one of a tile's `passes` to the mean in the layers. The first replaces what was there. */
INLINE void accumulate_tile(const Frame *frame, TilePass pass, int passes, const Packet *packet) {
    const int rows = MIN(TILE_SIZE, frame->scattered.height - pass.y);
    const int columns = MIN(TILE_SIZE, frame->scattered.width - pass.x);
    const float share = 1 / (float)passes;
    for (int row = 0; row < rows; row++) {
        rgba *scattered = image_row(&frame->scattered, pass.y + row) + pass.x;
        rgba *emitted = image_row(&frame->emitted, pass.y + row) + pass.x;
        for (int column = 0; column < columns; column++) {
            const int k = row * TILE_SIZE + column;
            const rgba color = {packet->scattered[0][k], packet->scattered[1][k],
                                packet->scattered[2][k], packet->scattered[3][k]};
            scattered[column] = (pass.number ? scattered[column] : (rgba){0}) + color * share;
            emitted[column] =
                (pass.number ? emitted[column] : (rgba){0}) + packet->flame[k] * share;
        }
    }
}

/* The count of passes is odd, and their times are evenly spread to either side of the first. A tile
 * with an edge of a solid also spreads them over its pixels: all the subpixels in a final picture,
 * and in a preview the centre and two opposite ones. */
INLINE void shade_tile(const Frame *frame, const March *march, int x, int y, bool is_final) {
    const int subpixel_step = is_final ? 1 : 2;
    Packet packet;
    TilePass pass = {.x = x, .y = y};
    int passes = 1, subpixel_count = 1;
    float blur = 0; /* in the lengths that one pass can stand for */
    while (pass.number < passes) {
        const bool has_edge = trace_packet(frame, march, pass, is_final, &packet);
        if (pass.number == 0) {
            blur = packet.fastest * march->volume.motion.shutter /
                   (BLUR_PER_PASS * MAX(cells_per_pixel(frame), 1.0f));
            subpixel_count = has_edge ? (COUNT_OF(subpixels) - 1) / subpixel_step + 1 : 1;
            passes = MAX((int)MIN(blur + 1, (float)MAX_BLUR_PASSES) | 1, subpixel_count);
        }
        accumulate_tile(frame, pass, passes, &packet);
        pass.number++;
        pass.subpixel = pass.number % subpixel_count * subpixel_step;
        const int from_middle = pass.number % 2 ? (pass.number + 1) / 2 : -(pass.number / 2);
        pass.time = blur > 0 ? (float)from_middle / (float)passes : 0;
        pass.time_jitter = clamp_from_zero(blur / (float)passes - 1, 1) / (float)passes;
    }
}

static int blocks_across(const Frame *frame) {
    return (frame->scattered.width + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS;
}

/* A row of this job is a block of the band. */
VECTORISED static void march_blocks(const Frame *shared, const void *context, int first, int end,
                                    rgba *scratch) {
    (void)scratch;
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const March march = *(const March *)context;
    for (int block = first; block < end; block++) {
        const int left = block % blocks_across(frame) * BLOCK_COLUMNS;
        const int top = march.rows.first + block / blocks_across(frame) * BLOCK_ROWS;
        for (int x = left; x < MIN(left + BLOCK_COLUMNS, frame->scattered.width); x += TILE_SIZE) {
            for (int y = top; y < MIN(top + BLOCK_ROWS, march.rows.end); y += TILE_SIZE) {
                /* Two calls, so that each is compiled for its own filter. */
                if (frame->request.quality == QUALITY_FINAL) {
                    shade_tile(frame, &march, x, y, true);
                } else {
                    shade_tile(frame, &march, x, y, false);
                }
            }
        }
    }
}

bool shade_3d(Frame *frame) {
    March march = {0};
    CHECK(allocate_layers(frame, 0));
    CHECK(gather_solids(frame, &march.solids));
    CHECK(volume_prepare(frame, &march.solids, &march.volume));
    CHECK(find_depth_ranges(frame, &march.volume, TILE_SIZE, &march.depths));
    while (march.rows.end < frame->scattered.height) {
        march.rows.first = march.rows.end;
        CHECK(pack_band_of_voxels(frame, &march.volume, &march.rows));
        const int blocks_down = (march.rows.end - march.rows.first + BLOCK_ROWS - 1) / BLOCK_ROWS;
        CHECK(parallel_rows(frame, blocks_down * blocks_across(frame), 1, 0, march_blocks, &march));
    }
    return true;
}
