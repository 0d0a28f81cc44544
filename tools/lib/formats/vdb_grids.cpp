// Flue has y up and VDB files have z up, so (x, y, z) is stored at (x, -z, y). That is a quarter
// turn, not a mirror image. Boxes here are in Flue's cells.
#include "tools/lib/formats/vdb_grids.h"

#include "tools/lib/formats/vdb_blocks.h"

#include <atomic>

extern "C" {
#include "tools/lib/support/thread_pool.h"
}

using openvdb::Coord;
using openvdb::CoordBBox;
using openvdb::FloatGrid;
using openvdb::Vec3d;
using openvdb::Vec3s;
using openvdb::Vec3SGrid;

namespace {

using FloatLeaf = FloatGrid::TreeType::LeafNodeType;
using VectorLeaf = Vec3SGrid::TreeType::LeafNodeType;

constexpr int LEAF_LOG2 = 3;
constexpr int LEAF_SIZE = 1 << LEAF_LOG2; // voxels along a leaf node of the tree
constexpr int LEAF_PLANE =
    LEAF_SIZE * LEAF_SIZE;           // those with one x, which share a word of its mask
constexpr int VELOCITY_MARGIN = 3;   // coarse cells beyond the smoke, for motion blur
constexpr int BLOCK_CELLS = 1 << 18; // that a cluster gathers at a time, for the threads to share
constexpr float AMBIENT_KELVIN = 293.15f;

// How a field becomes a grid. Voxels at or below the threshold, which are too faint to show, are
// left inactive. The others hold gain * value + background.
struct ScalarGrid {
    const char *name;
    float threshold;
    float gain;
    float background;
};

constexpr ScalarGrid unscaled(const char *name, float threshold) {
    return {name, threshold, /*gain=*/1, /*background=*/0};
}

constexpr ScalarGrid DENSITY = unscaled("density", 1e-4f);
constexpr ScalarGrid FLAME = unscaled("flame", 1e-3f);
// Blender expects the absolute temperature, in thousands of kelvin.
constexpr ScalarGrid TEMPERATURE = {"temperature", /*threshold=*/1, /*gain=*/1e-3f,
                                    /*background=*/AMBIENT_KELVIN * 1e-3f};

const ScalarGrid &scalar_grid_of(int field) {
    if (field == FLUE_FIELD_DENSITY) {
        return DENSITY;
    }
    return field == FLUE_FIELD_FLAME ? FLAME : TEMPERATURE;
}

// The -1 makes each aligned block of cells fall in exactly one leaf.
Coord to_vdb(const Coord &cell) {
    return {cell.x(), -1 - cell.z(), cell.y()};
}

openvdb::Index slot_of(const Coord &cell) {
    return FloatLeaf::coordToOffset(to_vdb(cell));
}

const float *address_of(const flue_view &view, const Coord &cell) {
    const Coord local = cell - Coord(view.first);
    return view.data + local.x() + local.y() * view.stride[1] + local.z() * view.stride[2];
}

// Calls visit(the first cell) for each row of a box along x.
template <class Visit> void each_row(const CoordBBox &box, Visit visit) {
    for (int z = box.min().z(); z <= box.max().z(); z++) {
        for (int y = box.min().y(); y <= box.max().y(); y++) {
            visit(Coord(box.min().x(), y, z));
        }
    }
}

// `view` is one whose cells are to be the voxels.
template <class Grid>
typename Grid::Ptr make_grid(const VdbFields &fields, const flue_view &view, const char *name,
                             typename Grid::ValueType background) {
    const double size = view.cell_size;
    Vec3d first_center(size / 2);
    if (fields.info.dimensions ==
        2) { // the one layer of voxels lies in the middle of a coarse cell
        first_center.y() = size - double(fields.info.cell_size) / 2;
    }
    const double *origin = fields.origin.v;
    first_center += Vec3d(origin[0], -origin[2], origin[1]);
    auto grid = Grid::create(background);
    grid->setName(name);
    grid->setTransform(openvdb::math::Transform::createLinearTransform(size));
    grid->transform().postTranslate(first_center);
    grid->setSaveFloatAsHalf(fields.half_floats);
    return grid;
}

// Boxes of leaves that cover a layout. On a cluster each is a few rows of them.
std::vector<CoordBBox> blocks_of(const LeafLayout &layout, const VdbFields &fields) {
    const CoordBBox &all = layout.leaves;
    if (fields.gather_rows == nullptr) {
        return {all};
    }
    const Coord cells = layout.cells.dim();
    const int rows =
        std::max(BLOCK_CELLS / (cells.x() * LEAF_SIZE * std::min(cells.z(), LEAF_SIZE)), 1);
    std::vector<CoordBBox> blocks;
    for (int z = all.min().z(); z <= all.max().z(); z++) {
        for (int y = all.min().y(); y <= all.max().y(); y += rows) {
            blocks.emplace_back(Coord(all.min().x(), y, z),
                                Coord(all.max().x(), std::min(y + rows - 1, all.max().y()), z));
        }
    }
    return blocks;
}

// Says which leaves of a row along x have a value above a threshold. It reads whole rows of cells
// in the order of memory, which also brings them into the cache for the leaves that are then
// filled.
class RowOfLeaves {
  public:
    RowOfLeaves(const flue_view &view, const CoordBBox &row, float threshold)
        : first_x(row.min().x()), is_above(size_t(row.dim().x())) {
        int32_t *flags = is_above.data();
        const int width = row.dim().x();
        each_row(row, [&](const Coord &first) {
            const float *values = address_of(view, first);
#pragma omp simd
            for (int x = 0; x < width; x++) {
                flags[x] |= values[x] > threshold ? -1 : 0;
            }
        });
    }

    bool operator()(const CoordBBox &box, size_t /*number*/) const {
        const auto first = is_above.begin() + (box.min().x() - first_x);
        return std::any_of(first, first + box.dim().x(), [](int32_t flag) { return flag != 0; });
    }

  private:
    const int first_x;
    std::vector<int32_t> is_above; // for each x, at any y and z
};

// For each row of leaves in a block, survey(its cells) returns a test of (box, number). Where that
// holds, this calls fill(leaf, box, number) on a new leaf. The threads share that work, but only
// one of them may add leaves to the tree.
template <class Grid, class Survey, class Fill>
void add_leaves(Grid &grid, const LeafLayout &layout, const CoordBBox &block, int threads,
                Survey survey, Fill fill) {
    using Leaf = typename Grid::TreeType::LeafNodeType;
    const Coord counts = block.dim();
    std::vector<std::unique_ptr<Leaf>> new_leaves(block.volume());
    const size_t first_number = layout.number_of(block.min());
    const auto add_row = [&](const Coord &first) {
        CoordBBox row = layout.cells_of(first);
        row.max().x() = layout.cells.max().x();
        const auto is_needed = survey(row);
        for (int x = 0; x < counts.x(); x++) {
            const CoordBBox box = layout.cells_of(first.offsetBy(x, 0, 0));
            const size_t number = layout.number_of(first) + size_t(x);
            if (is_needed(box, number)) {
                std::unique_ptr<Leaf> &leaf = new_leaves[number - first_number];
                leaf = std::make_unique<Leaf>(to_vdb(box.min()), grid.background());
                fill(*leaf, box, number);
            }
        }
    };
    std::atomic<bool> is_out_of_memory = false;
    std::atomic<int> next_row = 0;
    auto take_rows = [&] {
        try { // an exception must not leave a task
            for (int row = next_row++; row < counts.y() * counts.z(); row = next_row++) {
                add_row(block.min().offsetBy(0, row % counts.y(), row / counts.y()));
            }
        } catch (const std::bad_alloc &) {
            is_out_of_memory = true;
        }
    };
    const auto task = [](void *work, int32_t /*unused*/) {
        (*static_cast<decltype(take_rows) *>(work))();
    };
    run_in_parallel(task, &take_rows, threads);
    if (is_out_of_memory) {
        throw std::bad_alloc();
    }
    for (auto &leaf : new_leaves) {
        if (leaf) {
            grid.tree().addLeaf(leaf.release());
        }
    }
}

// Fills a leaf with no branch on the values, and returns the bounds of its active cells.
CoordBBox fill_scalars(FloatLeaf &leaf, const CoordBBox &box, const flue_view &view,
                       const ScalarGrid spec) {
    float *voxels = leaf.buffer().data();
    CoordBBox bounds;
    uint64_t in_any_plane = 0;
    for (int x = box.min().x(); x <= box.max().x(); x++) {
        uint64_t is_active = 0;
        for (int z = box.min().z(); z <= box.max().z(); z++) {
            const Coord first(x, box.min().y(), z);
            const float *value = address_of(view, first);
            const openvdb::Index end = slot_of(first) + openvdb::Index(box.dim().y());
            for (openvdb::Index slot = slot_of(first); slot < end; slot++) {
                const bool is_above = *value > spec.threshold;
                voxels[slot] = (is_above ? spec.gain * *value : 0) + spec.background;
                is_active |= uint64_t(is_above) << (slot % LEAF_PLANE);
                value += view.stride[1];
            }
        }
        leaf.getValueMask().getWord<uint64_t>(openvdb::Index(x % LEAF_SIZE)) = is_active;
        in_any_plane |= is_active;
        if (is_active != 0) {
            bounds.min().x() = std::min(bounds.min().x(), x);
            bounds.max().x() = x;
        }
    }
    each_row(box, [&](const Coord &first) {
        if (((in_any_plane >> (slot_of(first) % LEAF_PLANE)) & 1) != 0) {
            bounds.expand(Coord(bounds.min().x(), first.y(), first.z()));
        }
    });
    return bounds;
}

// The colour fields hold colour times density. Without them, all smoke is white.
void fill_colors(VectorLeaf &leaf, const CoordBBox &box, const flue_view *views) {
    const Vec3s white(1);
    const flue_view &density = views[FLUE_FIELD_DENSITY];
    const float *red = views[FLUE_FIELD_RED].data;
    const float *green = views[FLUE_FIELD_GREEN].data;
    const float *blue = views[FLUE_FIELD_BLUE].data;
    Vec3s *voxels = leaf.buffer().data();
    each_row(box, [&](const Coord &first) {
        ptrdiff_t i = address_of(density, first) - density.data;
        for (openvdb::Index slot = slot_of(first), x = 0; int(x) < box.dim().x(); x++, i++) {
            if (density.data[i] > DENSITY.threshold) {
                const Vec3s color =
                    red == nullptr ? white : Vec3s(red[i], green[i], blue[i]) / density.data[i];
                voxels[slot + x * LEAF_PLANE] = openvdb::math::minComponent(color, white);
                leaf.setValueOn(slot + x * LEAF_PLANE);
            }
        }
    });
}

float centered_velocity(const flue_view *views, int axis, const Coord &cell) {
    const flue_view &faces = views[FLUE_FIELD_U + axis];
    if (faces.data == nullptr) {
        return 0;
    }
    const float *lower = address_of(faces, cell);
    return (lower[0] + lower[faces.stride[axis]]) / 2;
}

void fill_velocity(VectorLeaf &leaf, const CoordBBox &box, const flue_view *views, float scale) {
    Vec3s *voxels = leaf.buffer().data();
    for (const Coord &cell : box) {
        voxels[slot_of(cell)] =
            Vec3s(centered_velocity(views, 0, cell), -centered_velocity(views, 2, cell),
                  centered_velocity(views, 1, cell)) *
            scale;
        leaf.setValueOn(slot_of(cell));
    }
}

// The cells of the velocity, which has faces instead.
flue_view coarse_cells_of(const flue_info &info) {
    flue_view view{};
    std::copy_n(info.cells, 3, view.count);
    std::copy_n(info.first, 3, view.first);
    view.cell_size = info.cell_size;
    return view;
}

} // namespace

LeafLayout::LeafLayout(const flue_view &view)
    : cells(Coord(view.first), (Coord(view.first) + Coord(view.count)).offsetBy(-1)),
      leaves(cells.min() >> LEAF_LOG2, cells.max() >> LEAF_LOG2) {
}

size_t LeafLayout::count() const {
    return leaves.volume();
}

size_t LeafLayout::number_of(const Coord &leaf) const {
    const Coord local = leaf - leaves.min();
    const Coord counts = leaves.dim();
    return (size_t(local.z()) * size_t(counts.y()) + size_t(local.y())) * size_t(counts.x()) +
           size_t(local.x());
}

CoordBBox LeafLayout::cells_of(const Coord &leaf) const {
    CoordBBox box = CoordBBox::createCube(leaf << LEAF_LOG2, LEAF_SIZE);
    box.intersect(cells);
    return box;
}

CoordBBox LeafLayout::cells_of(const CoordBBox &block) const {
    return {cells_of(block.min()).min(), cells_of(block.max()).max()};
}

GridBuilder::GridBuilder(const VdbFields &fields)
    : fields(fields), fine(fields.views[FLUE_FIELD_DENSITY]), coarse(coarse_cells_of(fields.info)),
      velocity_boxes(coarse.count()) {
}

openvdb::GridBase::Ptr GridBuilder::scalar(int field) {
    ScalarGrid spec = scalar_grid_of(field);
    if (field == FLUE_FIELD_FLAME) {
        spec.threshold *= fields.typical_flame;
    }
    auto grid =
        make_grid<FloatGrid>(fields, fields.views[FLUE_FIELD_DENSITY], spec.name, spec.background);
    grid->setGridClass(openvdb::GRID_FOG_VOLUME);
    if (fields.views[field].data == nullptr) {
        return grid;
    }
    BlockViews views(fields);
    const flue_view &view = views.data()[field];
    std::vector<CoordBBox> active_boxes(fine.count());
    for (const CoordBBox &block : blocks_of(fine, fields)) {
        if (views.load_above(field, fine.cells_of(block), spec.threshold)) {
            add_leaves(
                *grid, fine, block, fields.info.threads,
                [&](const CoordBBox &row) { return RowOfLeaves(view, row, spec.threshold); },
                [&](FloatLeaf &leaf, const CoordBBox &box, size_t number) {
                    active_boxes[number] = fill_scalars(leaf, box, view, spec);
                });
        }
    }
    for (const CoordBBox &box : active_boxes) {
        if (!box.empty()) {
            request_velocity(box);
        }
    }
    return grid;
}

openvdb::GridBase::Ptr GridBuilder::color() const {
    auto grid = make_grid<Vec3SGrid>(fields, fields.views[FLUE_FIELD_DENSITY], "color", Vec3s(1));
    BlockViews views(fields);
    const flue_view &density = views.data()[FLUE_FIELD_DENSITY];
    for (const CoordBBox &block : blocks_of(fine, fields)) {
        if (!views.load_above(FLUE_FIELD_DENSITY, fine.cells_of(block), DENSITY.threshold)) {
            continue;
        }
        for (const int field : {FLUE_FIELD_RED, FLUE_FIELD_GREEN, FLUE_FIELD_BLUE}) {
            views.load(field, fine.cells_of(block));
        }
        add_leaves(
            *grid, fine, block, fields.info.threads,
            [&](const CoordBBox &row) { return RowOfLeaves(density, row, DENSITY.threshold); },
            [&](VectorLeaf &leaf, const CoordBBox &box, size_t) {
                fill_colors(leaf, box, views.data());
            });
    }
    return grid;
}

openvdb::GridBase::Ptr GridBuilder::velocity() const {
    auto grid = make_grid<Vec3SGrid>(fields, coarse_cells_of(fields.info), "velocity", Vec3s(0));
    grid->setVectorType(openvdb::VEC_CONTRAVARIANT_RELATIVE);
    const auto is_requested = [&](const CoordBBox &, size_t number) {
        return !velocity_boxes[number].empty();
    };
    BlockViews views(fields);
    for (const CoordBBox &block : blocks_of(coarse, fields)) {
        CoordBBox requested;
        for (const Coord &leaf : block) {
            requested.expand(velocity_boxes[coarse.number_of(leaf)]);
        }
        if (requested.empty()) {
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            CoordBBox faces = requested;
            faces.max()[size_t(axis)]++;
            views.load(FLUE_FIELD_U + axis, faces);
        }
        add_leaves(
            *grid, coarse, block, fields.info.threads,
            [&](const CoordBBox &) { return is_requested; },
            [&](VectorLeaf &leaf, const CoordBBox &, size_t number) {
                fill_velocity(leaf, velocity_boxes[number], views.data(), fields.velocity_scale);
            });
    }
    return grid;
}

void GridBuilder::request_velocity(const CoordBBox &fine_cells) {
    const int factor = fine.cells.dim().x() / coarse.cells.dim().x();
    const auto coarse_cell = [&](const Coord &cell) {
        return Coord(cell.x() / factor, cell.y() / factor, cell.z() / factor);
    };
    CoordBBox box(coarse_cell(fine_cells.min()), coarse_cell(fine_cells.max()));
    box.expand(VELOCITY_MARGIN);
    box.intersect(coarse.cells);
    for (const Coord &leaf : CoordBBox(box.min() >> LEAF_LOG2, box.max() >> LEAF_LOG2)) {
        CoordBBox part = coarse.cells_of(leaf);
        part.intersect(box);
        velocity_boxes[coarse.number_of(leaf)].expand(part);
    }
}
