#!/usr/bin/env bash
# Frozen at 1.1: the commands, flags, file names and JSON members that a user's script may rely on.
#
# Usage: commands.sh GROUP, in an empty folder, with Flue's programs on the PATH. The groups other
# than `queries`, `runs` and `files` need an optional part of the build.
set -euo pipefail
scenes=$(dirname "$0")/scenes

# has_members FILE NAME...
has_members() {
    local file=$1 name
    shift
    for name in "$@"; do
        grep -q "\"$name\":" "$file" || { echo "$file has no member $name" >&2; exit 1; }
    done
}

has_files() {
    ls "$@" >/dev/null
}

# exits_with STATUS COMMAND...
exits_with() {
    local expected=$1 status=0
    shift
    "$@" 2>/dev/null || status=$?
    [ "$status" = "$expected" ] || { echo "$* exited with $status" >&2; exit 1; }
}

hash_in() {
    grep -o '"state_hash": *"[0-9a-f]*"' "$1"
}

# same_hash FILE FILE
same_hash() {
    local first second
    first=$(hash_in "$1")
    second=$(hash_in "$2")
    [ "$first" = "$second" ] || { echo "$1 and $2 have different hashes" >&2; exit 1; }
}

queries() {
    flue --version | grep '^flue [0-9]'
    flue --help | grep 'flue run'
    flue info --json >info.json
    has_members info.json version cores threads isas isa memory_gb openvdb openexr assimp
    flue scenes --json >scenes.json
    has_members scenes.json name
    flue scenes dam >dam.ini
    flue keys --json >keys.json
    has_members keys.json version sections name help named keys unit type default min max choices keyframes
    flue check dam.ini --set "grid.cells=16 8" --threads 1 --json >check.json
    has_members check.json dimensions cells cell_size dt bytes
    flue check "$scenes/smoke.ini" --json >window.json
    has_members window.json bytes_with_png bytes_with_full_window
    exits_with 2 flue check dam.ini --set liquids.no_such_key=1
}

runs() {
    flue run "$scenes/fire.ini" --write none --json --threads 1 --isa baseline --max-memory 1.5G >whole.json
    has_members whole.json frames steps time seconds threads isa state_hash fuel_burnt heat_released \
        liquid_steps stage_seconds warnings
    flue run "$scenes/fire.ini" --write none --frames 2 --progress --profile --trace trace.json \
        --out parts --checkpoint saved --checkpoint-every 30 >progress.json
    has_members progress.json event frame "done" frames written time complete
    flue run "$scenes/fire.ini" --write none --json --out parts --resume saved >resumed.json
    same_hash whole.json resumed.json
    cmp out/probes.csv parts/probes.csv
    grep '^frame,time (s),thermometer.temperature (K above ambient),' out/probes.csv
    has_files trace.json

    flue run "$scenes/sph.ini" --write none --frames 1 --json >water.json
    has_members water.json particles liquids compression
    if flue run plume3d --write none --max-memory 1M 2>refusal.txt; then
        echo "--max-memory did not stop a run that is too large" >&2
        exit 1
    fi
    grep -i memory refusal.txt
}

files() {
    flue run "$scenes/smoke.ini" --frames 2 --every 2 --write png,rgba,npy,vti,particles --out smoke
    has_files smoke/{frame,rgba}_1002.png smoke/{density,temperature,u,v,w}_1002.npy \
        smoke/fields_1002.vti smoke/fields.pvd smoke/particles_1001.ply smoke/particles.json
    flue run "$scenes/fire.ini" --frames 1 --write png16,npy --out fire
    has_files fire/frame_0001.png fire/{flame,fuel,oxygen}_0001.npy
    flue run "$scenes/flip.ini" --frames 2 --write png,npy --out liquid --set render.view=swirl
    has_files liquid/frame_0002.png liquid/{liquid,pressure,surface,surface0,surface1}_0002.npy
    flue run "$scenes/waves.ini" --frames 1 --write npy --out waves
    has_files waves/{height,bed}_0001.npy
    flue run "$scenes/fire.ini" --write flipbook --out fire --overwrite --set flipbook.columns=2 \
        --set flipbook.rows=1 --set flipbook.tile_width=16 --set flipbook.tile_height=16
    has_files fire/flipbook.{png,json}
}

openvdb() {
    flue run "$scenes/smoke.ini" --frames 1 --write vdb --half --out smoke
    has_files smoke/{smoke_1001.vdb,smoke.json,camera_1001.json,open_in_blender.py}
    flue run "$scenes/sph.ini" --frames 1 --write mesh --out water
    has_files water/{mesh_0001.ply,mesh.json,open_in_blender.py}
}

openexr() {
    flue run "$scenes/fire.ini" --frames 1 --write exr
    has_files out/linear_0001.exr
}

mpi() {
    local words=(run plume2d --set "grid.cells=16 16" --frames 2 --write none --threads 1 --json)
    flue "${words[@]}" >alone.json
    mpirun --oversubscribe --bind-to none -n 2 flue-mpi "${words[@]}" >ranks.json
    has_members ranks.json ranks per_rank peak_bytes messages bytes waits wait_seconds
    same_hash alone.json ranks.json
}

"$1"
