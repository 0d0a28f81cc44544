#include "engine/bodies/motion.h"
#include "engine/bodies/surfaces.h"

#include <math.h>
#include <string.h>

enum { BINS_PER_BALL = 8, SPARE_BINS = 64, MOST_SOLIDS = 3 };
#define UNDERPINNING 1.5f
#define LOOK_AHEAD 0.15f /* of two radii: balls this near get a contact before they touch */

static void *take(char **space, size_t count, size_t size) {
    void *start = *space;
    *space += (count * size + 63) / 64 * 64;
    return start;
}

flue_status contacts_reserve(Bodies *bodies, int balls) {
    Contacts *c = &bodies->contacts;
    if (balls > c->room) {
        const size_t room = (size_t)MAX(balls, c->room + c->room / 2),
                     bins = BINS_PER_BALL * room + SPARE_BINS + 2;
        const size_t each = 2 * sizeof(Ball) + 4 + sizeof(Range) +
                            CONTACTS_PER_BALL * (sizeof(Contact) + sizeof(Recollection));
        char *space = NULL;
        TRY(memory_get(&bodies->air->runtime->memory, room * each + 4 * bins + 2048, &space));
        memory_release(&bodies->air->runtime->memory, c->block);
        c->block = space;
        c->room = (int)room;
        c->loose = take(&space, room, sizeof(Ball));
        c->sorted = take(&space, room, sizeof(Ball));
        c->bin_of = take(&space, room, 4);
        c->bin_start = take(&space, bins, 4);
        c->list = take(&space, room * CONTACTS_PER_BALL + 8, sizeof(Contact));
        c->recollections = take(&space, room * CONTACTS_PER_BALL, sizeof(Recollection));
        c->recalled = take(&space, room, sizeof(Range));
    }
    contacts_forget(c, balls);
    return FLUE_OK;
}

void contacts_forget(Contacts *contacts, int balls) {
    contacts->count = balls;
    memset(contacts->recalled, 0, sizeof(Range) * (size_t)balls);
}

/* Bins as wide as the longest contact, over the box that the balls fill; wider if sparse. */
static void lay_out_bins(Contacts *c) {
    float high[3] = {-INFINITY, -INFINITY, -INFINITY}, radius = 0;
    c->corner[0] = c->corner[1] = c->corner[2] = INFINITY;
    for (const Ball *ball = c->loose; ball < c->loose + c->count; ball++) {
        for (int axis = 0; axis < 3; axis++) {
            c->corner[axis] = MIN(c->corner[axis], ball->position[axis]);
            high[axis] = MAX(high[axis], ball->position[axis]);
        }
        radius = MAX(radius, ball->radius);
    }
    c->bin_size = 2 * radius * (1 + LOOK_AHEAD);
    for (;;) {
        double bins = 1;
        for (int axis = 0; axis < 3; axis++) {
            c->bins[axis] = (int)MIN((high[axis] - c->corner[axis]) / c->bin_size, 1e8f) + 1;
            bins *= c->bins[axis];
        }
        if (bins <= (double)BINS_PER_BALL * c->count + SPARE_BINS && c->bins[1] <= MAX_LAYERS) {
            return;
        }
        c->bin_size *= 1.25f;
    }
}

static int bin_along(const Contacts *c, const Ball *ball, int axis) {
    return MIN((int)((ball->position[axis] - c->corner[axis]) / c->bin_size), c->bins[axis] - 1);
}

static int bin_number(const Contacts *c, int x, int y, int z) {
    return x + c->bins[0] * (z + c->bins[2] * y);
}

void contacts_sort(Bodies *bodies) {
    Contacts *c = &bodies->contacts;
    lay_out_bins(c);
    const int bins = c->bins[0] * c->bins[1] * c->bins[2];
    memset(c->bin_start, 0, sizeof(int32_t) * ((size_t)bins + 2));
    for (int k = 0; k < c->count; k++) {
        const Ball *ball = &c->loose[k];
        c->bin_of[k] =
            bin_number(c, bin_along(c, ball, 0), bin_along(c, ball, 1), bin_along(c, ball, 2));
        c->bin_start[c->bin_of[k] + 2]++;
    }
    for (int bin = 0; bin < bins; bin++) {
        c->bin_start[bin + 2] += c->bin_start[bin + 1];
    }
    for (int k = 0; k < c->count; k++) {
        c->sorted[c->bin_start[c->bin_of[k] + 1]++] = c->loose[k];
    }
}

typedef struct Search {
    const Bodies *bodies;
    const Contacts *contacts;
    Contact *next, *end;
    float dt;
} Search;

static bool recall(const Contacts *c, int32_t number, uint32_t key, float sign, Contact *contact) {
    const Range range = c->recalled[number];
    for (const Recollection *r = c->recollections + range.first;
         r < c->recollections + range.first + range.count; r++) {
        if (r->key == key) {
            const float along = sign * dot3(r->impulse, contact->normal);
            contact->push = MAX(along, 0);
            for (int axis = 0; axis < 3; axis++) {
                contact->grip[axis] = sign * r->impulse[axis] - along * contact->normal[axis];
            }
            return true;
        }
    }
    return false;
}

/* The next contact in the list, whose places, key, normal and gap are set. */
static void complete_contact(Search *search) {
    Contact *contact = search->next++;
    const Contacts *c = search->contacts;
    const Ball *a = &c->sorted[contact->a], *b = contact->b < 0 ? a : &c->sorted[contact->b];
    const flue_body *first = &search->bodies->list[a->body].def,
                    *second = &search->bodies->list[b->body].def;
    const float approach =
        dot3(a->velocity, contact->normal) -
        dot3(contact->b < 0 ? contact->surface_velocity : b->velocity, contact->normal);
    const bool is_old = recall(c, a->number, contact->key, 1, contact) ||
                        (contact->b >= 0 && recall(c, b->number, (uint32_t)a->number, -1, contact));
    /* A slow approach, or one that was already being held, is resting and does not bounce. */
    if (!is_old && approach > 4 * fabsf(first->gravity) * search->dt &&
        approach * search->dt > contact->gap) {
        contact->arrival = contact->gap / approach;
        contact->rebound = approach * MAX(first->restitution, second->restitution);
    }
    /* At rest the lower ball counts as heavier (Macklin and others, 2014). Otherwise a deep pile
     * rings like a spring, since an impulse only crosses a ball or two in a substep. */
    const float uphill =
        contact->rebound > 0 || contact->b < 0
            ? 0
            : contact->normal[1] * (float)((first->gravity > 0) - (first->gravity < 0));
    contact->yielding[0] = 1 / (1 + UNDERPINNING * MAX(uphill, 0));
    contact->yielding[1] = 1 / (1 + UNDERPINNING * MAX(-uphill, 0));
    contact->friction = MIN(first->friction, second->friction);
}

static void meet_surfaces(Search *search, int place) {
    const Bodies *bodies = search->bodies;
    const Ball *ball = &search->contacts->sorted[place];
    const float reach =
        ball->radius * (1 + LOOK_AHEAD) + sqrtf(dot3(ball->velocity, ball->velocity)) * search->dt;
    Surface found[MOST_SOLIDS + 6];
    int count = solids_near(bodies, ball->position, reach, found, MOST_SOLIDS);
    for (int side = 0; side < 2 * bodies->air->grid.dim; side++) {
        const float distance =
            side % 2 ? lattice_extent(bodies->air, side / 2) - ball->position[side / 2]
                     : ball->position[side / 2];
        if (distance < reach) {
            found[count] = (Surface){.key = (uint32_t)side, .distance = distance};
            found[count++].normal[side / 2] = side % 2 ? -1 : 1;
        }
    }
    for (const Surface *s = found; s < found + count && search->next < search->end; s++) {
        *search->next =
            (Contact){.a = place,
                      .b = -1,
                      .key = SURFACE_KEY | s->key,
                      .gap = s->distance - ball->radius,
                      .normal = {-s->normal[0], -s->normal[1], -s->normal[2]},
                      .surface_velocity = {s->velocity[0], s->velocity[1], s->velocity[2]}};
        complete_contact(search);
    }
}

static void meet_balls(Search *search, int place, int from, int to) {
    const Ball *balls = search->contacts->sorted, *a = &balls[place];
    for (const Ball *b = balls + MAX(from, place + 1); b < balls + to && search->next < search->end;
         b++) {
        const float apart[3] = {b->position[0] - a->position[0], b->position[1] - a->position[1],
                                b->position[2] - a->position[2]};
        const float square = dot3(apart, apart), reach = (a->radius + b->radius) * (1 + LOOK_AHEAD);
        if (square < reach * reach) {
            const float distance = sqrtf(square), scale = distance > 0 ? 1 / distance : 0;
            *search->next = (Contact){
                .a = place,
                .b = (int32_t)(b - balls),
                .key = (uint32_t)b->number,
                .gap = distance - a->radius - b->radius,
                .normal = {scale > 0 ? apart[0] * scale : 1, apart[1] * scale, apart[2] * scale}};
            complete_contact(search);
        }
    }
}

void contacts_find(Bodies *bodies, int layer, float dt) {
    Contacts *c = &bodies->contacts;
    Search search = {bodies, c, layer_list(c, layer), layer_list(c, layer + 1), dt};
    for (int place = layer_start(c, layer); place < layer_start(c, layer + 1); place++) {
        const int x = bin_along(c, &c->sorted[place], 0), z = bin_along(c, &c->sorted[place], 2);
        meet_surfaces(&search, place);
        for (int y = layer; y <= MIN(layer + 1, c->bins[1] - 1); y++) {
            for (int line = MAX(z - 1, 0); line <= MIN(z + 1, c->bins[2] - 1); line++) {
                meet_balls(&search, place, c->bin_start[bin_number(c, MAX(x - 1, 0), y, line)],
                           c->bin_start[bin_number(c, MIN(x + 2, c->bins[0]), y, line)]);
            }
        }
    }
    c->layer_contacts[layer] = (int32_t)(search.next - layer_list(c, layer));
}
