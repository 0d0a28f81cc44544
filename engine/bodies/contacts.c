#include "engine/bodies/contacts.h"

#include "engine/bodies/lattice.h"
#include "engine/bodies/surfaces.h"
#include "engine/core/error.h"
#include "engine/core/sizes.h"

#include <math.h>

/* A ball collides with only the nearest few solids. Three are enough to hold it in a corner. */
enum { MAX_SOLIDS_PER_BALL = 3 };

/* A contact bounces only if it closes faster than gravity could make it in this many substeps. With
 * no threshold, a ball at rest on the floor would hop for ever. */
#define BOUNCE_THRESHOLD_SUBSTEPS 4

/* In a resting contact, a ball straight below another counts as 1 + this times as heavy (the mass
 * scaling of Macklin and others, 2014). Otherwise a deep pile rings like a spring, since an impulse
 * crosses only a ball or two in a substep. An empirical value: more hides more of the weight. */
#define STACK_MASS_SCALING 1.5f

/* ---- Memory --------------------------------------------------------------------------------- */

enum {
    CACHE_LINE = 64,
    SPARE_CONTACTS = 8, /* the solver's strided loop points up to seven past the list's end */
    SPARE_BYTES = 2048  /* covers those, and rounding each array up to a cache line */
};

/* Returns an array at the cursor, and moves the cursor on to the next free cache line. */
static void *carve_array(char **cursor, size_t count, size_t item_size) {
    void *array = *cursor;
    *cursor += (count * item_size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return array;
}

flue_status contacts_reserve(Contacts *contacts, Memory *memory, int ball_count) {
    if (ball_count <= contacts->ball_capacity) {
        return FLUE_OK;
    }
    const size_t balls =
        (size_t)MAX(ball_count, contacts->ball_capacity + contacts->ball_capacity / 2);
    const size_t bins = bin_start_length(balls);
    const size_t bytes_per_ball = 2 * sizeof(Ball) + sizeof(int32_t) + sizeof(WarmStartRange) +
                                  CONTACTS_PER_BALL * (sizeof(Contact) + sizeof(WarmStart));
    char *cursor = NULL;
    const size_t bytes = saturated_size((uint64_t)balls * bytes_per_ball +
                                        (uint64_t)bins * sizeof(int32_t) + SPARE_BYTES);
    TRY(memory_get(memory, bytes, &cursor));
    memory_release(memory, contacts->allocation);
    memory_touch(cursor, bytes);
    contacts->allocation = cursor;
    contacts->ball_capacity = (int)balls;
    contacts->empty_ranges = 0;
    contacts->unsorted = carve_array(&cursor, balls, sizeof(Ball));
    contacts->sorted = carve_array(&cursor, balls, sizeof(Ball));
    contacts->bins.bin_of = carve_array(&cursor, balls, sizeof(int32_t));
    contacts->bins.bin_start = carve_array(&cursor, bins, sizeof(int32_t));
    contacts->list =
        carve_array(&cursor, balls * CONTACTS_PER_BALL + SPARE_CONTACTS, sizeof(Contact));
    contacts->warm_starts = carve_array(&cursor, balls * CONTACTS_PER_BALL, sizeof(WarmStart));
    contacts->warm_start_ranges = carve_array(&cursor, balls, sizeof(WarmStartRange));
    return FLUE_OK;
}

void contacts_free(Contacts *contacts, Memory *memory) {
    memory_release(memory, contacts->allocation);
}

void contacts_reset(Contacts *contacts, int ball_count) {
    contacts->ball_count = ball_count;
    for (; contacts->empty_ranges < ball_count; contacts->empty_ranges++) {
        contacts->warm_start_ranges[contacts->empty_ranges] = (WarmStartRange){0};
    }
}

void contacts_sort_balls(Contacts *contacts) {
    sort_into_bins(&contacts->bins, contacts->unsorted, contacts->ball_count, contacts->sorted);
    contacts->empty_ranges = 0; /* the substep will fill them */
}

/* ---- Narrow phase --------------------------------------------------------------------------- */

/* The search for one layer's contacts. */
typedef struct Search {
    const Contacts *contacts;
    const Body *bodies;
    const Domain *air;
    const Objects *objects;
    Contact *next, *end; /* the free part of the layer's list */
    float dt;            /* s */
} Search;

/* Looks for `key` among the warm starts of the ball `owner`. If it is there, gives the contact that
 * impulse times `sign`, split along its new normal, and returns true. */
static bool load_warm_start(const Contacts *contacts, int32_t owner, uint32_t key, float sign,
                            Contact *contact) {
    const WarmStartRange range = contacts->warm_start_ranges[owner];
    const WarmStart *first = contacts->warm_starts + range.first;
    for (const WarmStart *saved = first; saved < first + range.count; saved++) {
        if (saved->key == key) {
            const float along_normal = sign * dot3(saved->impulse, contact->normal);
            contact->normal_impulse = MAX(along_normal, 0);
            for (int axis = 0; axis < 3; axis++) {
                contact->friction_impulse[axis] =
                    sign * saved->impulse[axis] - along_normal * contact->normal[axis];
            }
            return true;
        }
    }
    return false;
}

/* Fills in the rest of a contact whose balls, key and geometry are set. */
static void prepare_contact(const Search *search, Contact *contact) {
    const Contacts *contacts = search->contacts;
    const bool is_surface = contact->b < 0;
    const Ball *a = &contacts->sorted[contact->a];
    const Ball *b = is_surface ? a : &contacts->sorted[contact->b]; /* a surface has no material */
    const flue_body *def_a = &search->bodies[a->body].def;
    const flue_body *def_b = &search->bodies[b->body].def;
    contact->friction = MIN(def_a->friction, def_b->friction);

    /* In the last substep the balls may have been sorted the other way round. */
    const bool was_resting =
        load_warm_start(contacts, a->id, contact->key, 1, contact) ||
        (!is_surface && load_warm_start(contacts, b->id, (uint32_t)a->id, -1, contact));

    const float *velocity_b = is_surface ? contact->surface_velocity : b->velocity;
    const float closing_speed =
        dot3(a->velocity, contact->normal) - dot3(velocity_b, contact->normal);
    if (!was_resting &&
        closing_speed > BOUNCE_THRESHOLD_SUBSTEPS * fabsf(def_a->gravity) * search->dt &&
        closing_speed * search->dt > contact->separation) {
        contact->time_of_impact = contact->separation / closing_speed;
        contact->bounce_speed = closing_speed * MAX(def_a->restitution, def_b->restitution);
    }

    float b_above_a = 0; /* from 1 if straight above to -1 if straight below */
    if (!(contact->bounce_speed > 0) && !is_surface) {
        const int gravity_sign = (def_a->gravity > 0) - (def_a->gravity < 0);
        b_above_a = contact->normal[1] * (float)gravity_sign;
    }
    contact->inverse_mass_scale[0] = 1 / (1 + STACK_MASS_SCALING * MAX(b_above_a, 0));
    contact->inverse_mass_scale[1] = 1 / (1 + STACK_MASS_SCALING * MAX(-b_above_a, 0));
}

static Surface side_surface(int axis, bool is_high, float distance) {
    Surface side = {.key = (uint32_t)(2 * axis + is_high), .distance = distance};
    side.normal[axis] = is_high ? -1 : 1;
    return side;
}

/* Lists the solids and sides that the sorted ball at `index` could reach in this substep. */
static void find_surface_contacts(Search *search, int index) {
    const Domain *air = search->air;
    const Ball *ball = &search->contacts->sorted[index];
    const float speed = sqrtf(dot3(ball->velocity, ball->velocity));
    const float reach = ball->radius * (1 + SPECULATIVE_MARGIN) + speed * search->dt;
    Surface found[MAX_SOLIDS_PER_BALL + SIDE_COUNT];
    int count =
        find_solids_near(air, search->objects, ball->position, reach, found, MAX_SOLIDS_PER_BALL);
    for (int axis = 0; axis < air->grid.dim; axis++) {
        const float to_low_side = ball->position[axis];
        const float to_high_side = lattice_extent(air, axis) - ball->position[axis];
        if (to_low_side < reach) {
            found[count++] = side_surface(axis, false, to_low_side);
        }
        if (to_high_side < reach) {
            found[count++] = side_surface(axis, true, to_high_side);
        }
    }
    for (int k = 0; k < count && search->next < search->end; k++) {
        const Surface *surface = &found[k];
        const float *normal = surface->normal;
        const float *velocity = surface->velocity;
        Contact *contact = search->next++;
        *contact = (Contact){.a = index,
                             .b = NO_BALL,
                             .key = SURFACE_KEY_BIT | surface->key,
                             .separation = surface->distance - ball->radius,
                             .normal = {-normal[0], -normal[1], -normal[2]},
                             .surface_velocity = {velocity[0], velocity[1], velocity[2]}};
        prepare_contact(search, contact);
    }
}

/* Lists the contacts of the sorted ball at `index` with those from `first` up to `end`. */
static inline void find_ball_contacts(Search *search, int index, int first, int end) {
    const Ball *balls = search->contacts->sorted;
    const Ball *a = &balls[index];
    for (const Ball *b = balls + first; b < balls + end && search->next < search->end; b++) {
        const float offset[3] = {b->position[0] - a->position[0], b->position[1] - a->position[1],
                                 b->position[2] - a->position[2]};
        const float distance_squared = dot3(offset, offset);
        const float reach = (a->radius + b->radius) * (1 + SPECULATIVE_MARGIN);
        if (distance_squared < reach * reach) {
            const float distance = sqrtf(distance_squared);
            const float scale = distance > 0 ? 1 / distance : 0;
            const float normal_x = scale > 0 ? offset[0] * scale : 1; /* parts coincident balls */
            Contact *contact = search->next++;
            *contact = (Contact){.a = index,
                                 .b = (int32_t)(b - balls),
                                 .key = (uint32_t)b->id,
                                 .separation = distance - a->radius - b->radius,
                                 .normal = {normal_x, offset[1] * scale, offset[2] * scale}};
            prepare_contact(search, contact);
        }
    }
}

/* Lists the contacts of the sorted ball at `index`, in row y of its class's bins, with the later
 * balls of that class. */
static void find_contacts_in_class(Search *search, int index, const SizeClass *own, int own_y) {
    const int32_t *bin_start = search->contacts->bins.bin_start;
    const float *position = search->contacts->sorted[index].position;
    const int bin_x = bin_along(own, position[0], 0);
    const int bin_z = bin_along(own, position[2], 2);
    for (int y = own_y; y <= MIN(own_y + 1, own->bins[1] - 1); y++) {
        for (int z = MAX(bin_z - 1, 0); z <= MIN(bin_z + 1, own->bins[2] - 1); z++) {
            /* The three bins along x hold one run of sorted balls. */
            const int first = bin_start[bin_index(own, MAX(bin_x - 1, 0), y, z)];
            const int end = bin_start[bin_index(own, MIN(bin_x + 2, own->bins[0]), y, z)];
            find_ball_contacts(search, index, MAX(first, index + 1), end);
        }
    }
}

/* Lists those with the balls of a larger class. */
static void find_mixed_contacts(Search *search, int index, const SizeClass *larger) {
    const int32_t *bin_start = search->contacts->bins.bin_start;
    const Ball *ball = &search->contacts->sorted[index];
    const float reach = (ball->radius + larger->max_radius) * (1 + SPECULATIVE_MARGIN);
    int first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        const float low = ball->position[axis] - reach;
        const float high = ball->position[axis] + reach;
        if (low > larger->high[axis] || high < larger->low[axis]) {
            return;
        }
        first[axis] = bin_along(larger, low, axis);
        last[axis] = bin_along(larger, high, axis);
    }
    for (int y = first[1]; y <= last[1]; y++) {
        for (int z = first[2]; z <= last[2]; z++) {
            find_ball_contacts(search, index, bin_start[bin_index(larger, first[0], y, z)],
                               bin_start[bin_index(larger, last[0] + 1, y, z)]);
        }
    }
}

static ContactRun found_since(const Search *search, Contact *first) {
    return (ContactRun){.first = first, .count = (int)(search->next - first)};
}

void contacts_find(Contacts *contacts, const Body *bodies, const Domain *air,
                   const Objects *objects, int layer, float dt) {
    const SizeClass *classes = contacts->bins.classes;
    const SizeClass *own = &classes[class_of_layer(&contacts->bins, layer)];
    const int first_ball = layer_first_ball(contacts, layer);
    const int end_ball = layer_first_ball(contacts, layer + 1);
    Search search = {.contacts = contacts,
                     .bodies = bodies,
                     .air = air,
                     .objects = objects,
                     .next = contacts->list + (ptrdiff_t)CONTACTS_PER_BALL * first_ball,
                     .end = contacts->list + (ptrdiff_t)CONTACTS_PER_BALL * end_ball,
                     .dt = dt};
    Contact *first_mixed = search.next;
    for (int index = first_ball; index < end_ball; index++) {
        for (const SizeClass *larger = classes; larger < own; larger++) {
            find_mixed_contacts(&search, index, larger);
        }
    }
    contacts->layers[layer].mixed = found_since(&search, first_mixed);

    Contact *first_own = search.next;
    for (int index = first_ball; index < end_ball; index++) {
        find_surface_contacts(&search, index);
        find_contacts_in_class(&search, index, own, layer - own->first_layer);
    }
    contacts->layers[layer].own = found_since(&search, first_own);
}
