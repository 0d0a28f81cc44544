#include "tools/lib/bake/meshes.h"

#include "tools/lib/bake/axes.h"
#include "tools/lib/bake/liquid_mesh.h"
#include "tools/lib/bake/wave_mesh.h"

#include <stdlib.h>

int mesh_count(const Scene *scene) {
    return scene->has_waves ? 1 : scene->liquid_count;
}

void mesh_stem(int index, int count, char stem[MAX_MESH_STEM]) {
    if (count > 1) {
        snprintf(stem, MAX_MESH_STEM, "mesh%d", index);
    } else {
        snprintf(stem, MAX_MESH_STEM, "mesh");
    }
}

/* A mesh is made with the bake's axes, but measured from the grid's lower corner. */
static void move_to_world(const Scene *scene, Mesh *mesh) {
    const Vector origin = baked_vector(scene, scene->origin);
    for (size_t k = 0; k < mesh->point_count; k++) {
        float *position = mesh->points[k].position;
        for (int axis = 0; axis < 3; axis++) {
            position[axis] = (float)(origin.v[axis] + position[axis]);
        }
    }
}

bool capture_meshes(const Bake *bake, MeshSources *sources, Problem *problem) {
    const Play *play = bake->play;
    if (play->scene->has_waves) {
        return make_wave_mesh(play_shown(play), &sources->waves, problem);
    }
    sources->info = info_of(play_shown(play));
    for (int liquid = 0; liquid < play->scene->liquid_count; liquid++) {
        CHECK(capture_liquid(play_shown(play), liquid, &sources->liquids[liquid], problem));
    }
    return true;
}

void free_mesh_sources(MeshSources *sources) {
    mesh_free(&sources->waves);
    for (int liquid = 0; liquid < FLUE_MAX_LIQUIDS; liquid++) {
        free(sources->liquids[liquid].values);
    }
}

static bool write_mesh(const Bake *bake, Mesh *mesh, int index, int number, Problem *problem) {
    char stem[MAX_MESH_STEM];
    char path[MAX_PATH];
    mesh_stem(index, bake->mesh_count, stem);
    move_to_world(bake->play->scene, mesh);
    return frame_path(path, bake->plan.folder, stem, number, "ply", problem) &&
           ply_write(path, mesh, problem);
}

bool write_meshes(const Bake *bake, MeshSources *sources, int number, Problem *problem) {
    if (sources->waves.points) {
        return write_mesh(bake, &sources->waves, 0, number, problem);
    }
    bool ok = true;
    for (int liquid = 0; ok && liquid < bake->mesh_count; liquid++) {
        Mesh mesh = {0};
        ok = make_liquid_mesh(bake->vdb, &sources->liquids[liquid], &sources->info, &mesh,
                              problem) &&
             write_mesh(bake, &mesh, liquid, number, problem);
        mesh_free(&mesh);
    }
    return ok;
}
