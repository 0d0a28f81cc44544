#include "engine/liquid/particles.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"

#include <string.h>

ParticleArrays present_arrays(const Particles *particles) {
    ParticleArrays present = 0;
    for (int array = 0; array < PARTICLE_ARRAY_COUNT; array++) {
        present |= particles->array[array] ? PARTICLE_BITS(array, 1) : 0;
    }
    return present;
}

/* Replaces an array with one of a new capacity. Only the part in use is touched, so room that a tap
 * may never need takes no physical memory. */
static flue_status resize_array(float **array, int count, int capacity, Memory *memory) {
    float *resized = NULL;
    TRY(memory_get(memory, ((size_t)capacity + PARTICLE_PADDING) * sizeof(float), &resized));
    memset(resized, 0, ((size_t)count + PARTICLE_PADDING) * sizeof(float));
    if (*array) {
        memcpy(resized, *array, (size_t)count * sizeof(float));
    }
    memory_release(memory, *array);
    *array = resized;
    return FLUE_OK;
}

flue_status particles_reserve(Particles *particles, ParticleArrays wanted, int capacity,
                              Memory *memory) {
    const bool grows = capacity > particles->capacity;
    capacity = MAX(capacity, particles->capacity);
    for (int array = 0; array < PARTICLE_ARRAY_COUNT; array++) {
        float **values = &particles->array[array];
        if (*values ? grows : wanted & PARTICLE_BITS(array, 1)) {
            TRY(resize_array(values, particles->count, capacity, memory));
        }
    }
    if (grows || !particles->spare) {
        TRY(resize_array(&particles->spare, 0, capacity, memory));
    }
    particles->capacity = capacity;
    return FLUE_OK;
}

void particles_free(Particles *particles, Memory *memory) {
    for (int array = 0; array < PARTICLE_ARRAY_COUNT; array++) {
        memory_release(memory, particles->array[array]);
    }
    memory_release(memory, particles->spare);
    *particles = (Particles){0};
}

void particles_append(Particles *particles, const float position[3], const float velocity[3],
                      int liquid) {
    ENSURE(particles->count < particles->capacity, "there is no room for a liquid's particle");
    float values[PARTICLE_ARRAY_COUNT] = {[PARTICLE_LIQUID] = (float)liquid};
    memcpy(&values[PARTICLE_POSITION], position, 3 * sizeof(float));
    memcpy(&values[PARTICLE_VELOCITY], velocity, 3 * sizeof(float));
    for (int array = 0; array < PARTICLE_ARRAY_COUNT; array++) {
        if (particles->array[array]) {
            particles->array[array][particles->count] = values[array];
        }
    }
    particles->count++;
}

void particles_compact(Particles *particles) {
    int kept = 0;
    for (int k = 0; k < particles->count; k++) {
        if (is_removed(particles, k)) {
            continue;
        }
        for (int array = 0; array < PARTICLE_ARRAY_COUNT && kept < k; array++) {
            if (particles->array[array]) {
                particles->array[array][kept] = particles->array[array][k];
            }
        }
        kept++;
    }
    particles->count = kept;
}

/* Zeros of either sign add nothing, so an array that is absent hashes like one that is empty. */
uint64_t particles_hash(const Particles *particles) {
    uint64_t hash = 0;
    for (int array = 0; array < PARTICLE_ARRAY_COUNT; array++) {
        const uint64_t salt = mix_bits((uint64_t)array + 1);
        for (int k = 0; k < particles->count && particles->array[array]; k++) {
            uint32_t bits = 0;
            memcpy(&bits, &particles->array[array][k], sizeof bits);
            hash += bits << 1 == 0 ? 0 : mix_bits(salt + ((uint64_t)k << 32 | bits));
        }
    }
    return hash;
}
