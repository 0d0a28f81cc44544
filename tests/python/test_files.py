"""What the package's own writers do with paths that are not plain files."""

import os

import pytest
from stepping import flue, load


@pytest.fixture
def sim():
    return load("campfire", "grid.cells=8 8")


def writers(sim):
    return [sim.scene.save, sim.render(width=8).save, sim.save_checkpoint]


def test_a_pipe_or_a_device_is_not_replaced(sim, tmp_path):
    pipe = tmp_path / "pipe.png"
    os.mkfifo(pipe)
    for write in writers(sim):
        with pytest.raises(flue.RunError, match="a folder or a device"):
            write(pipe)
        assert pipe.is_fifo() and list(tmp_path.iterdir()) == [pipe]


def test_saving_a_scene_through_a_link_changes_the_file_that_it_leads_to(sim, tmp_path):
    link, file = tmp_path / "link.ini", tmp_path / "file.ini"
    file.touch()
    link.symlink_to(file.name)
    sim.scene.save(link)
    assert link.is_symlink() and file.read_text() == str(sim.scene)


def test_a_path_may_be_bytes(sim, tmp_path):
    paths = [os.fsencode(tmp_path / name) for name in ("é.ini", "é.png", "é.flue")]
    for write, path in zip(writers(sim), paths, strict=True):
        write(path)
    assert sorted(os.listdir(tmp_path)) == ["é.flue", "é.flue.ini", "é.ini", "é.png"]
    assert flue.load(paths[0]).cells == (8, 8)
    assert flue.resume(paths[2]).state_hash() == sim.state_hash()
