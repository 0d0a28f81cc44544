"""The physical model's look, which needs no keys, and the fields that only it bakes."""

import json

import numpy as np
import pytest
from PIL import Image
from running import flue, section, sets
from small_scenes import needs_vdb

RED, GREEN, BLUE, ALPHA = range(4)


def burner(fuel="propane", width=1.0, dimensions=2):
    """A pool fire, with all its lengths and times in scale with its width."""
    depth = dimensions - 2
    return (
        f"grid.cells=16 32{' 16' * depth};grid.height={4 * width};time.dt={0.1 * width**0.5};"
        f"boundary.all=open;boundary.bottom=wall;combustion.model=physical;combustion.fuel={fuel};"
        "render.width=32;render.height=64"
    ) + section(
        "emitter pool",
        f"center={width} 0{f' {width}' * depth};radius={width / 2};"
        f"power={700 * width ** (dimensions - 0.5)}",
    )


def bake(folder, keys, write, frames=10):
    folder.mkdir(exist_ok=True)
    (folder / "empty.ini").write_text("")
    options = [f"--frames={frames}", f"--every={frames}", f"--write={write}", "--threads=1"]
    flue("run", folder / "empty.ini", *sets(keys), *options, "--out", folder / "out", "--overwrite")
    return folder / "out"


def effect(folder, keys, frames=10):
    """The smoke and flame alone, from 0 to 1 and times their alpha."""
    (path,) = bake(folder, keys, "rgba", frames).glob("rgba_*.png")
    pixels = np.asarray(Image.open(path)) / 255
    pixels[..., :ALPHA] *= pixels[..., ALPHA:]
    return pixels


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("fuel", "width"), [("wood", 0.1), ("propane", 1), ("heptane", 10)])
def test_a_sooty_fire_of_any_size_is_bright_orange(fuel, width, dimensions, tmp_path):
    # By then the first puff, whose smoke hides the flame, has left.
    pixels = effect(tmp_path, burner(fuel, width, dimensions), frames=30)
    flame = pixels[pixels[..., RED] > 0.7]
    assert 10 < len(flame) < 600
    red, green, blue, _ = flame.mean(axis=0)
    assert red > green + 0.15 > blue + 0.3


def test_a_cool_flame_of_methane_is_blue_and_heptane_makes_dark_smoke(tmp_path):
    methane = effect(tmp_path, burner("methane", dimensions=3))
    assert methane[..., BLUE].sum() > methane[..., RED].sum()
    heptane = effect(tmp_path, burner("heptane", dimensions=3) + ";render.flame=0")
    smoke = heptane[heptane[..., ALPHA] > 0.5]
    assert len(smoke) > 50
    assert smoke[:, :ALPHA].max() < 0.3


def test_hot_gas_glows_only_if_it_has_soot(tmp_path):
    keys = burner() + section("emitter pool", "power=0;temperature=1500")
    assert effect(tmp_path, keys, 1).max() == 0
    assert effect(tmp_path, keys + ";emitter pool.density=4", 1)[..., RED].max() > 0.7


def still_smoke(dimensions, keys):
    """The same smoke in every cell, seen square on."""
    return (
        burner(dimensions=dimensions)
        + ";fluid.gravity=0;camera.azimuth=0;camera.elevation=0;camera.field_of_view=0"
        + section("emitter pool", "power=0;fuel=1e-9")
        + section("emitter all", f"center=1 2{' 1' * (dimensions - 2)};radius=9;{keys}")
    )


@pytest.mark.parametrize("dimensions", [2, 3])
def test_smoke_thins_out_far_below_an_open_top_and_not_under_a_ceiling(dimensions, tmp_path):
    keys = still_smoke(dimensions, "density=0.5")
    high, low = effect(tmp_path, keys, 1)[[12, 44], 8:24, ALPHA].mean(axis=1)
    assert 0.2 * low < high < 0.7 * low
    high, low = effect(tmp_path, keys + ";boundary.top=wall", 1)[[6, 44], 8:24, ALPHA].mean(axis=1)
    assert high == pytest.approx(low, rel=0.05)


@pytest.mark.parametrize(("fuel", "kelvin"), [("propane", 1800), ("wood", 1250)])
def test_soot_is_golden_in_a_fuels_hottest_flames_and_red_at_half_that(fuel, kelvin, tmp_path):
    def color(temperature):
        keys = still_smoke(2, f"density=4;temperature={temperature}")
        return effect(tmp_path, f"{keys};combustion.fuel={fuel};render.smoke_color=0", 1)[44, 16]

    core, tip = color(kelvin), color(kelvin / 2)
    assert core[RED] > 0.7
    assert core[GREEN] > 0.6 * core[RED]
    assert tip[GREEN] < 0.45 * tip[RED]


def test_a_change_of_fuel_or_model_changes_the_flames(tmp_path):
    keys = ";render.sheets=2;render.sheet_fuel=1;render.blue=1;render.opacity=0;render.fade=0"
    wood = effect(tmp_path, burner("wood") + keys)
    for start in "combustion.fuel=methane", "combustion.model=simple":
        change = section("change", "time=0;combustion.model=physical;combustion.fuel=wood")
        changed = effect(tmp_path, f"{burner('wood')}{keys};{start}{change}")
        assert changed[..., RED].sum() == pytest.approx(wood[..., RED].sum(), rel=0.2)


def test_the_oxygen_view_is_dark_where_the_fire_has_spent_the_air(tmp_path):
    keys = burner() + section("render", "view=oxygen;width=320;height=640")
    out = bake(tmp_path, keys, "png,npy")
    shown = np.asarray(Image.open(out / "frame_0010.png").convert("L"))[10::20, 10::20]
    oxygen = np.load(out / "oxygen_0010.npy")[::-1]
    above_legend = slice(0, 26)
    assert np.corrcoef(shown[above_legend].ravel(), oxygen[above_legend].ravel())[0, 1] > 0.9


def look_of(folder, keys):
    return json.loads((bake(folder, keys, "vdb", 1) / "smoke.json").read_text())


@needs_vdb
def test_soot_is_as_opaque_as_its_field_says_unless_the_scene_says_otherwise(tmp_path):
    fire = burner(width=0.1, dimensions=3)
    look = look_of(tmp_path, fire)
    assert look["extinction"] == pytest.approx(1, rel=0.03)
    assert max(look["smoke_color"]) < 0.2
    given = look_of(tmp_path, fire + section("render", "smoke_color=0.8;opacity=3;flame=4"))
    assert given["smoke_color"] == [0.8] * 3
    assert given["extinction"] == pytest.approx(3 / given["reference_length"])
    assert given["smoke_glow"] == pytest.approx(2 * look["smoke_glow"])
    assert given["background"] == look["background"]


def test_a_gas_with_no_fire_is_drawn_as_ordinary_smoke(tmp_path):
    keys = burner(width=0.1) + section("emitter pool", "power=0;density=1")
    pixels = effect(tmp_path, keys + ";fluid.density_ratio=0.14")
    assert pixels[..., ALPHA].max() > 0.9
    assert pixels[..., GREEN].max() > 0.5


def test_flame_and_oxygen_are_baked_at_their_own_sizes(tmp_path):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    out = bake(tmp_path, burner() + ";detail.factor=2", "npy,vti")
    flame, oxygen = (np.load(out / f"{name}_0010.npy") for name in ("flame", "oxygen"))
    assert (flame.shape, oxygen.shape) == ((64, 32), (32, 16))
    assert oxygen.max() == pytest.approx(0.2095)
    assert oxygen.flat[flame[::2, ::2].argmax()] < 0.19
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(out / "fields_0010.vti"))
    reader.Update()
    cells = reader.GetOutput().GetCellData()
    assert np.array_equal(vtk_to_numpy(cells.GetArray("flame")), flame.ravel())
    fine_oxygen = oxygen.repeat(2, axis=0).repeat(2, axis=1)
    assert np.array_equal(vtk_to_numpy(cells.GetArray("oxygen")), fine_oxygen.ravel())

    bake(tmp_path, burner() + ";combustion.model=simple;combustion.burn_rate=5", "npy", 1)
    assert not [*out.glob("flame_*"), *out.glob("oxygen_*")]
