// Gives the builder of grids the fields' values a block of whole rows at a time, so that on a
// cluster it never holds a whole field. This header is C++, and only the OpenVDB module includes
// it.
#ifndef TOOLS_LIB_FORMATS_VDB_BLOCKS_H
#define TOOLS_LIB_FORMATS_VDB_BLOCKS_H

#include "tools/lib/formats/vdb_grids.h"

#include <array>

// Views that hold the rows that were last loaded. In one process they are the fields' own.
class BlockViews {
  public:
    explicit BlockViews(const VdbFields &fields) : fields(fields) {
        std::copy_n(fields.views, views.size(), views.begin());
    }

    void load(int field, const openvdb::CoordBBox &rows) {
        gather(field, rows, RowRequest{});
    }

    // Values at or below the threshold may come as zeros. It returns false if all of them would.
    bool load_above(int field, const openvdb::CoordBBox &rows, float threshold) {
        RowRequest request{};
        request.skips_faint = true;
        request.threshold = threshold;
        gather(field, rows, request);
        return views[size_t(field)].data != nullptr;
    }

    const flue_view *data() const {
        return views.data();
    }

  private:
    const VdbFields &fields;
    std::array<flue_view, FLUE_FIELD_FLAME + 1> views{};
    std::array<std::vector<float>, FLUE_FIELD_FLAME + 1> buffers;

    void gather(int field, const openvdb::CoordBBox &rows, RowRequest request) {
        const flue_view &whole = fields.views[field];
        if (fields.gather_rows == nullptr || whole.data == nullptr) {
            return;
        }
        request.field = vdb_field_id(field);
        std::copy_n(rows.min().data(), 3, request.low);
        std::copy_n(rows.max().offsetBy(1).data(), 3, request.high);
        std::vector<float> &buffer = buffers[size_t(field)];
        buffer.resize(size_t(whole.count[0]) * size_t(rows.dim().y()) * size_t(rows.dim().z()));
        views[size_t(field)] = fields.gather_rows(fields.sim, &request, buffer.data());
    }
};

#endif
