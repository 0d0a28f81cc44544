"""The check on the order of includes passes the project, and fails what it is there to catch."""

import includes
import pytest
from running import ROOT


def test_the_projects_includes_run_downwards():
    assert list(includes.faults(ROOT)) == []


@pytest.mark.parametrize(
    "path, line",
    [
        ("engine/fluid/step.c", '#include "engine/api/sim.h"'),
        ("engine/fluid/step.c", "#  include <engine/api/sim.h>"),
        ("engine/fluid/step.c", '#include "../api/sim.h"'),
        ("engine/fluid/step.c", '#include "engine/core/../api/sim.h"'),
        ("engine/fluid/step.c", '#include "engine/bodies/bodies.h"'),
        ("engine/bodies/balls.c", '#include "engine/fluid/gas.h"'),
        ("engine/poisson/solve.c", '#include "engine/domain/fields.h"'),
        ("engine/domain/domain.c", '#include "engine/poisson/solve.h"'),
        ("engine/core/chain.c", '#include "kernels/simd.h"'),
        ("engine/core/chain.c", "#include <tests/support.h>"),
        ("tools/cli/run.c", '#include "engine/core/grid.h"'),
        ("viewer/brush.c", '#include "viewer/mouse.h"'),
    ],
)
def test_an_include_that_runs_up_or_sideways_is_refused(path, line):
    assert len(list(includes.faults_of_file(path, line))) == 1


@pytest.mark.parametrize("header", ["unistd.h", "sys/stat.h", "windows.h", "pthread.h", "signal.h"])
def test_only_the_system_layers_may_include_the_systems_headers(header):
    line = f"#include <{header}>"
    for path in (
        "engine/core/team.c",
        "kernels/cpu.c",
        "tools/lib/support/file.c",
        "viewer/main.c",
    ):
        assert "system layer" in next(includes.faults_of_file(path, line))
    for path in ("engine/core/system_posix.c", "tools/lib/system/files_windows.c"):
        assert list(includes.faults_of_file(path, line)) == []


def test_a_new_folder_needs_a_place_in_the_order():
    assert "no place" in next(includes.faults_of_file("engine/core_extras/new.c", ""))


def test_a_circle_in_the_table_is_refused(monkeypatch):
    monkeypatch.setitem(includes.PARTS, "engine/core", ["engine/domain"])
    assert "not below" in next(includes.faults_of_the_order())


def test_a_tree_with_no_sources_is_refused(tmp_path):
    assert "no source files" in next(includes.faults(tmp_path))
