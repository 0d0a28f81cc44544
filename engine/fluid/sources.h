/* What happens in each cell by itself: emission, burning, cooling and decay.
 *
 * These can be far quicker than the flow, and each changes what the next has to work on. So a
 * substep runs them in several short cycles where it must, which costs much less than more
 * substeps would. */
#ifndef ENGINE_FLUID_SOURCES_H
#define ENGINE_FLUID_SOURCES_H

#include "engine/domain/domain.h"
#include "engine/objects/emitters.h"

/* The plan for the latest substep of the objects. */
typedef struct Sources {
    Domain *domain;
    Objects *objects;
    const flue_settings *settings;
    float *row_burnt; /* receives the fuel that each row burns */
    int cycles;       /* 1, or an even number */
} Sources;

Sources plan_sources(Domain *domain, Objects *objects, const flue_settings *settings,
                     float *row_burnt);

/* The settings without the decay that the cycles see to. Advection applies what is left, at no
 * cost. */
flue_settings settings_for_advection(const Sources *sources);

/* The carried fields that decay, other than by burning and radiating. */
FieldSet decaying_fields(const Domain *domain, const flue_settings *settings);

/* When the emitters run in a cycle of length dt. With no reactions, the second is all of it. */
typedef struct CycleSpans {
    EmissionSpan before_burning, after_burning;
} CycleSpans;

CycleSpans spans_of_cycle(const Domain *domain, const flue_settings *settings, double start,
                          double end, double dt);

/* Runs one of the cycles, which count from 0. */
void run_sources(const Sources *sources, int cycle);

#endif
