/* The pressure of the air or a liquid beside an obstacle, in Pa. Cells are those of the window. */
#ifndef ENGINE_FLUID_WALL_PRESSURE_H
#define ENGINE_FLUID_WALL_PRESSURE_H

#include "engine/fluid/gas.h"

typedef struct WallPressure {
    const Domain *domain;
    const Object *obstacle;
    Solids solids;
    double pascals; /* in a unit of FIELD_PRESSURE */
    double ambient; /* the value of that field that counts as no pressure */
} WallPressure;

/* The gas must have solids, and have taken a substep. */
WallPressure wall_pressure(const Gas *gas, const flue_settings *settings, const Object *obstacle);

/* How many slices away from a cell the functions below read the pressure and the solids. */
int wall_pressure_reach(const Domain *domain, const Object *obstacle);

bool is_wet_cell(const Domain *domain, const int at[3]);

/* At the centre of a cell that is outside solids. */
double pressure_in_cell(const WallPressure *pressure, const int at[3]);

/* Extrapolates from such a centre, by `distance` cells towards one of the cell's sides. */
double pressure_towards(const WallPressure *pressure, const int at[3], int side, float distance);

#endif
