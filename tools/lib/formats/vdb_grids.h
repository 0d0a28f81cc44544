// Builds OpenVDB's sparse grids straight from a simulation's fields, a leaf at a time. This header
// is C++, and only the OpenVDB module includes it.
#ifndef TOOLS_LIB_FORMATS_VDB_GRIDS_H
#define TOOLS_LIB_FORMATS_VDB_GRIDS_H

#include <openvdb/openvdb.h>

extern "C" {
#include "tools/lib/formats/vdb.h"
}

// The leaves that cover the cells of a view. Cells are counted from the lower corner of the whole
// grid, so a voxel keeps its index and its place in the world when a window moves.
class LeafLayout {
  public:
    explicit LeafLayout(const flue_view &view);

    size_t count() const;
    size_t number_of(const openvdb::Coord &leaf) const;
    openvdb::CoordBBox cells_of(const openvdb::Coord &leaf) const;      // those that the view has
    openvdb::CoordBBox cells_of(const openvdb::CoordBBox &block) const; // of a box of leaves

    const openvdb::CoordBBox cells;
    const openvdb::CoordBBox leaves;
};

class GridBuilder {
  public:
    // The views must stay valid until the last grid is built.
    explicit GridBuilder(const VdbFields &fields);

    // `field` is FLUE_FIELD_DENSITY, FLUE_FIELD_TEMPERATURE or FLUE_FIELD_FLAME.
    openvdb::GridBase::Ptr scalar(int field);
    openvdb::GridBase::Ptr color() const;

    // Covers the active voxels of the scalar grids, so those must be built first.
    openvdb::GridBase::Ptr velocity() const;

  private:
    const VdbFields fields;
    const LeafLayout fine, coarse;
    std::vector<openvdb::CoordBBox> velocity_boxes; // for each coarse leaf, the cells that need one

    void request_velocity(const openvdb::CoordBBox &fine_cells);
};

#endif
