# tests/python/make_stubs.py writes this from the table of keys. Do not edit it.
from collections.abc import Sequence
from typing import Any

from ._native import StrPath
from ._section import Section
from ._values import Keyframes, Number, Value, Vector

class Grid(Section):
    """The grid's resolution and size. Only `cells` is required."""

    def __init__(
        self,
        *,
        origin: Number | Vector | str | None = ...,
        cells: Vector | str | None = ...,
        height: Number | str | None = ...,
        follow: bool | str | None = ...,
        follow_margin: Number | Keyframes | str | None = ...,
        follow_threshold: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Time(Section):
    """The length and number of frames, and how they are split into substeps."""

    def __init__(
        self,
        *,
        dt: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        fps: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        frames: Number | str | None = ...,
        first_frame: Number | str | None = ...,
        run_up: Number | str | None = ...,
        speed: Number | Keyframes | str | None = ...,
        max_cfl: Number | Keyframes | str | None = ...,
        max_substeps: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Boundary(Section):
    """The conditions at the grid's sides. `left` and `right` are the sides along x, `bottom` and `top` along y, and `back` and `front` along z."""

    def __init__(
        self,
        *,
        all: str | None = ...,
        left: str | None = ...,
        left_velocity: Number | Vector | str | None = ...,
        left_temperature: Number | str | None = ...,
        left_density: Number | str | None = ...,
        right: str | None = ...,
        right_velocity: Number | Vector | str | None = ...,
        right_temperature: Number | str | None = ...,
        right_density: Number | str | None = ...,
        bottom: str | None = ...,
        bottom_velocity: Number | Vector | str | None = ...,
        bottom_temperature: Number | str | None = ...,
        bottom_density: Number | str | None = ...,
        top: str | None = ...,
        top_velocity: Number | Vector | str | None = ...,
        top_temperature: Number | str | None = ...,
        top_density: Number | str | None = ...,
        back: str | None = ...,
        back_velocity: Number | Vector | str | None = ...,
        back_temperature: Number | str | None = ...,
        back_density: Number | str | None = ...,
        front: str | None = ...,
        front_velocity: Number | Vector | str | None = ...,
        front_temperature: Number | str | None = ...,
        front_density: Number | str | None = ...,
    ) -> None: ...

class Fluid(Section):
    """The physics of the air. An effect that is not named is off, but for the physical model's gravity. That model ignores the two buoyancies and `radiation`."""

    def __init__(
        self,
        *,
        density_buoyancy: Number | Keyframes | str | None = ...,
        heat_buoyancy: Number | Keyframes | str | None = ...,
        confinement: Number | Keyframes | str | None = ...,
        viscosity: Number | Keyframes | str | None = ...,
        heat_diffusion: Number | Keyframes | str | None = ...,
        density_diffusion: Number | Keyframes | str | None = ...,
        density_decay: Number | Keyframes | str | None = ...,
        velocity_decay: Number | Keyframes | str | None = ...,
        cooling: Number | Keyframes | str | None = ...,
        radiation: Number | Keyframes | str | None = ...,
        confinement_mask: str | None = ...,
        confinement_mask_level: Number | Keyframes | str | None = ...,
        gravity: Number | Keyframes | str | None = ...,
        density_ratio: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Combustion(Section):
    """How fuel burns. In the simple model it burns only if `burn_rate` is set. The physical model needs only an emitter's `power`, and uses just `fuel` and `soot_color` of the other keys."""

    def __init__(
        self,
        *,
        burn_rate: Number | Keyframes | str | None = ...,
        ignition: Number | Keyframes | str | None = ...,
        heat: Number | Keyframes | str | None = ...,
        soot: Number | Keyframes | str | None = ...,
        soot_color: Number | Vector | Keyframes | str | None = ...,
        expansion: Number | Keyframes | str | None = ...,
        flame_speed: Number | Keyframes | str | None = ...,
        model: str | None = ...,
        fuel: str | None = ...,
    ) -> None: ...

class Wind(Section):
    """A steady wind. It needs open or periodic sides to blow through."""

    def __init__(
        self,
        *,
        velocity: Number | Vector | Keyframes | str | None = ...,
        drag: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Turbulence(Section):
    """A random force, made from curl noise, that stirs the air."""

    def __init__(
        self,
        *,
        strength: Number | Keyframes | str | None = ...,
        size: Number | Keyframes | str | None = ...,
        rate: Number | Keyframes | str | None = ...,
        seed: Number | str | None = ...,
        mask: str | None = ...,
        mask_level: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Detail(Section):
    """Carries smoke, heat, fuel and colour on a finer grid, with turbulence below the size of a cell. The velocity stays the same."""

    def __init__(
        self,
        *,
        factor: Number | str | None = ...,
        strength: Number | Keyframes | str | None = ...,
        seed: Number | str | None = ...,
    ) -> None: ...

class Solver(Section):
    """The numerical methods, which trade accuracy against speed."""

    def __init__(
        self,
        *,
        advection: str | None = ...,
        backtrace: str | None = ...,
        pressure: str | None = ...,
        tolerance: Number | Keyframes | str | None = ...,
        max_iterations: Number | Keyframes | str | None = ...,
        conserve_density: bool | str | None = ...,
    ) -> None: ...

class Bodies(Section):
    """Settings that all particles, balls and springs share."""

    def __init__(
        self,
        *,
        integrator: str | None = ...,
        substeps: Number | Keyframes | str | None = ...,
        particle_substeps: Number | Keyframes | str | None = ...,
        air_density: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Liquids(Section):
    """Settings that all liquids share."""

    def __init__(
        self,
        *,
        method: str | None = ...,
        gravity: Number | Keyframes | str | None = ...,
        smoothing: Number | Keyframes | str | None = ...,
        confinement: Number | Keyframes | str | None = ...,
        compression: Number | Keyframes | str | None = ...,
        max_particles: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Waves(Section):
    """Makes a 2D grid the surface of shallow water, seen from above. With `cells = N 1` it is one row, seen from the side, and `height` is the size of a cell."""

    def __init__(
        self,
        *,
        depth: Number | Keyframes | str | None = ...,
        gravity: Number | Keyframes | str | None = ...,
        drag: Number | Keyframes | str | None = ...,
        rain: Number | Keyframes | str | None = ...,
        drop_radius: Number | Keyframes | str | None = ...,
        drop_dent: Number | Keyframes | str | None = ...,
        seed: Number | str | None = ...,
        slope: Number | Vector | str | None = ...,
        bowl: Number | str | None = ...,
        bumps: Number | str | None = ...,
        bump_size: Number | str | None = ...,
        bump_seed: Number | str | None = ...,
    ) -> None: ...

class Initial(Section):
    """The fields at the start, as `.npy` files with paths relative to the scene. A field that is not named starts at zero."""

    def __init__(
        self,
        *,
        density: StrPath | None = ...,
        temperature: StrPath | None = ...,
        fuel: StrPath | None = ...,
        u: StrPath | None = ...,
        v: StrPath | None = ...,
        w: StrPath | None = ...,
        height: StrPath | None = ...,
        bed: StrPath | None = ...,
    ) -> None: ...

class Render(Section):
    """How the scene is drawn. Colours are linear RGB, as one number or three."""

    def __init__(
        self,
        *,
        width: Number | str | None = ...,
        height: Number | str | None = ...,
        exposure: Number | Keyframes | str | None = ...,
        background: Number | Vector | Keyframes | str | None = ...,
        background_top: Number | Vector | Keyframes | str | None = ...,
        opacity: Number | Keyframes | str | None = ...,
        smoke_color: Number | Vector | Keyframes | str | None = ...,
        light: Number | Vector | Keyframes | str | None = ...,
        light_color: Number | Vector | Keyframes | str | None = ...,
        ambient: Number | Vector | Keyframes | str | None = ...,
        shadow: Number | Keyframes | str | None = ...,
        relief: Number | Keyframes | str | None = ...,
        flame: Number | Keyframes | str | None = ...,
        reaction: Number | Keyframes | str | None = ...,
        blue: Number | Keyframes | str | None = ...,
        temperature_scale: Number | Keyframes | str | None = ...,
        glow: Number | Keyframes | str | None = ...,
        firelight: Number | Keyframes | str | None = ...,
        flame_opacity: Number | Keyframes | str | None = ...,
        sheets: Number | Keyframes | str | None = ...,
        sheet_fuel: Number | Keyframes | str | None = ...,
        flame_color_ramp: Keyframes | bool | str | None = ...,
        flame_opacity_ramp: Keyframes | bool | str | None = ...,
        smoke_color_ramp: Keyframes | bool | str | None = ...,
        smoke_opacity_ramp: Keyframes | bool | str | None = ...,
        fuel_opacity: Number | Keyframes | str | None = ...,
        fuel_color: Number | Vector | Keyframes | str | None = ...,
        solid_color: Number | Vector | Keyframes | str | None = ...,
        ground: Number | Vector | Keyframes | str | None = ...,
        fade: Number | Keyframes | str | None = ...,
        view: str | None = ...,
        range: Number | Keyframes | str | None = ...,
        arrows: bool | str | None = ...,
        slice_axis: str | None = ...,
        slice: Number | Keyframes | str | None = ...,
        foam: Number | Keyframes | str | None = ...,
        ripples: Number | Keyframes | str | None = ...,
        tiles: Number | Keyframes | str | None = ...,
        tank: bool | str | None = ...,
        swirl_width: Number | Keyframes | str | None = ...,
        shutter: Number | Keyframes | str | None = ...,
        anisotropy: Number | Keyframes | str | None = ...,
        ground_size: Number | Keyframes | str | None = ...,
        ground_texture: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Camera(Section):
    """The camera that views a 3D scene."""

    def __init__(
        self,
        *,
        follow: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        azimuth: Number | Keyframes | str | None = ...,
        elevation: Number | Keyframes | str | None = ...,
        zoom: Number | Keyframes | str | None = ...,
        field_of_view: Number | Keyframes | str | None = ...,
        aim: Number | Keyframes | str | None = ...,
        orbit: Number | Keyframes | str | None = ...,
        position: Number | Vector | Keyframes | str | None = ...,
        target: Number | Vector | Keyframes | str | None = ...,
        lens: Number | Keyframes | str | None = ...,
        follow_offset: Number | Vector | Keyframes | str | None = ...,
    ) -> None: ...

class Flipbook(Section):
    """The layout of the sheets that `--write flipbook` makes."""

    def __init__(
        self,
        *,
        columns: Number | str | None = ...,
        rows: Number | str | None = ...,
        tile_width: Number | str | None = ...,
        tile_height: Number | str | None = ...,
        margin: Number | str | None = ...,
        loop: bool | str | None = ...,
        overlap: Number | str | None = ...,
        alpha: str | None = ...,
        emission: bool | str | None = ...,
        motion: bool | str | None = ...,
        six_way: bool | str | None = ...,
    ) -> None: ...

class Emitter(Section):
    """A source of smoke, heat, fuel or wind."""

    def __init__(
        self,
        name: str | None = None,
        *,
        path: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        loop: bool | str | None = ...,
        shape: str | None = ...,
        center: Number | Vector | Keyframes | str | None = ...,
        radius: Number | Keyframes | str | None = ...,
        size: Number | Vector | Keyframes | str | None = ...,
        length: Number | Keyframes | str | None = ...,
        rotation: Number | Vector | Keyframes | str | None = ...,
        spin: Number | Vector | Keyframes | str | None = ...,
        file: StrPath | None = ...,
        invert: bool | str | None = ...,
        scale: Number | Keyframes | str | None = ...,
        up: str | None = ...,
        sequence_start: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        sequence_fps: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        density: Number | Keyframes | str | None = ...,
        temperature: Number | Keyframes | str | None = ...,
        fuel: Number | Keyframes | str | None = ...,
        velocity: Number | Vector | Keyframes | str | None = ...,
        color: Number | Vector | Keyframes | str | None = ...,
        density_rate: Number | Keyframes | str | None = ...,
        temperature_rate: Number | Keyframes | str | None = ...,
        fuel_rate: Number | Keyframes | str | None = ...,
        softness: Number | Keyframes | str | None = ...,
        start: Number | str | None = ...,
        stop: Number | str | None = ...,
        noise: Number | Keyframes | str | None = ...,
        noise_size: Number | Keyframes | str | None = ...,
        noise_rate: Number | Keyframes | str | None = ...,
        seed: Number | str | None = ...,
        emit_from: str | None = ...,
        thickness: Number | Keyframes | str | None = ...,
        normal_speed: Number | Keyframes | str | None = ...,
        inherit: Number | Keyframes | str | None = ...,
        collide: bool | str | None = ...,
        power: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Obstacle(Section):
    """A solid object. It blocks the flow even if it is thinner than a cell."""

    def __init__(
        self,
        name: str | None = None,
        *,
        path: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        loop: bool | str | None = ...,
        shape: str | None = ...,
        center: Number | Vector | Keyframes | str | None = ...,
        radius: Number | Keyframes | str | None = ...,
        size: Number | Vector | Keyframes | str | None = ...,
        length: Number | Keyframes | str | None = ...,
        rotation: Number | Vector | Keyframes | str | None = ...,
        spin: Number | Vector | Keyframes | str | None = ...,
        file: StrPath | None = ...,
        invert: bool | str | None = ...,
        scale: Number | Keyframes | str | None = ...,
        up: str | None = ...,
        sequence_start: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        sequence_fps: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        surface: str | None = ...,
        start: Number | str | None = ...,
        stop: Number | str | None = ...,
    ) -> None: ...

class Force(Section):
    """Pushes, swirls, slows, swallows or swells the fluid within a shape. With no shape it acts everywhere."""

    def __init__(
        self,
        name: str | None = None,
        *,
        path: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        loop: bool | str | None = ...,
        points: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        shape: str | None = ...,
        center: Number | Vector | Keyframes | str | None = ...,
        radius: Number | Keyframes | str | None = ...,
        size: Number | Vector | Keyframes | str | None = ...,
        length: Number | Keyframes | str | None = ...,
        rotation: Number | Vector | Keyframes | str | None = ...,
        spin: Number | Vector | Keyframes | str | None = ...,
        file: StrPath | None = ...,
        invert: bool | str | None = ...,
        scale: Number | Keyframes | str | None = ...,
        up: str | None = ...,
        sequence_start: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        sequence_fps: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        kind: str | None = ...,
        strength: Number | Keyframes | str | None = ...,
        direction: Number | Vector | Keyframes | str | None = ...,
        falloff: Number | Keyframes | str | None = ...,
        inward: Number | Keyframes | str | None = ...,
        lift: Number | Keyframes | str | None = ...,
        mask: str | None = ...,
        mask_level: Number | Keyframes | str | None = ...,
        start: Number | str | None = ...,
        stop: Number | str | None = ...,
        eddy_size: Number | Keyframes | str | None = ...,
        octaves: Number | Keyframes | str | None = ...,
        rate: Number | Keyframes | str | None = ...,
        seed: Number | str | None = ...,
        speed: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Particles(Section):
    """Tracers, rain, dust or embers, born in a shape or in the flames."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        path: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        loop: bool | str | None = ...,
        kind: str | None = ...,
        source: str | None = ...,
        shape: str | None = ...,
        center: Number | Vector | Keyframes | str | None = ...,
        radius: Number | Keyframes | str | None = ...,
        size: Number | Vector | Keyframes | str | None = ...,
        length: Number | Keyframes | str | None = ...,
        rotation: Number | Vector | Keyframes | str | None = ...,
        spin: Number | Vector | Keyframes | str | None = ...,
        file: StrPath | None = ...,
        invert: bool | str | None = ...,
        scale: Number | Keyframes | str | None = ...,
        up: str | None = ...,
        sequence_start: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        sequence_fps: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        capacity: Number | str | None = ...,
        burst: Number | str | None = ...,
        rate: Number | Keyframes | str | None = ...,
        spread: Number | Keyframes | str | None = ...,
        lifetime: Number | Keyframes | str | None = ...,
        on_hit: str | None = ...,
        temperature: Number | Keyframes | str | None = ...,
        cooling: Number | Keyframes | str | None = ...,
        seed: Number | str | None = ...,
        trail_density: Number | Keyframes | str | None = ...,
        trail_temperature: Number | Keyframes | str | None = ...,
        trail_fuel: Number | Keyframes | str | None = ...,
        trail_radius: Number | Keyframes | str | None = ...,
        trail_taper: Number | Keyframes | str | None = ...,
        trail_noise: Number | Keyframes | str | None = ...,
        point_radius: Number | Keyframes | str | None = ...,
        color: Number | Vector | Keyframes | str | None = ...,
        velocity: Number | Vector | Keyframes | str | None = ...,
        gravity: Number | Keyframes | str | None = ...,
        drag: Number | Keyframes | str | None = ...,
        quadratic_drag: Number | Keyframes | str | None = ...,
        restitution: Number | Keyframes | str | None = ...,
        friction: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Balls(Section):
    """Discs or spheres that collide."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        count: Number | str | None = ...,
        center: Number | Vector | str | None = ...,
        size: Number | Vector | str | None = ...,
        point_radius: Number | Keyframes | str | None = ...,
        color: Number | Vector | Keyframes | str | None = ...,
        velocity: Number | Vector | str | None = ...,
        gravity: Number | Keyframes | str | None = ...,
        drag: Number | Keyframes | str | None = ...,
        quadratic_drag: Number | Keyframes | str | None = ...,
        restitution: Number | Keyframes | str | None = ...,
        friction: Number | Keyframes | str | None = ...,
        mass: Number | Keyframes | str | None = ...,
        max_speed: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Springs(Section):
    """A soft body of up to 512 points, joined by springs."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        form: str | None = ...,
        center: Number | Vector | str | None = ...,
        from_: Number | Vector | str | None = ...,
        to: Number | Vector | str | None = ...,
        size: Number | Vector | str | None = ...,
        segments: Number | str | None = ...,
        pin: str | None = ...,
        points: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        links: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        stiffness: Number | Keyframes | str | None = ...,
        damping: Number | Keyframes | str | None = ...,
        pressure: Number | Keyframes | str | None = ...,
        attraction: Number | Keyframes | str | None = ...,
        point_radius: Number | Keyframes | str | None = ...,
        color: Number | Vector | Keyframes | str | None = ...,
        velocity: Number | Vector | str | None = ...,
        gravity: Number | Keyframes | str | None = ...,
        drag: Number | Keyframes | str | None = ...,
        quadratic_drag: Number | Keyframes | str | None = ...,
        restitution: Number | Keyframes | str | None = ...,
        friction: Number | Keyframes | str | None = ...,
        mass: Number | Keyframes | str | None = ...,
        max_speed: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Liquid(Section):
    """Fills a shape with a liquid, where it is inside the grid and outside solids, in place of any liquid that is there. Sections with the same material and colour are one liquid, and a scene may have 8 different ones."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        velocity: Number | Vector | str | None = ...,
        shape: str | None = ...,
        center: Number | Vector | str | None = ...,
        radius: Number | str | None = ...,
        size: Number | Vector | str | None = ...,
        length: Number | str | None = ...,
        rotation: Number | Vector | str | None = ...,
        spin: Number | Vector | str | None = ...,
        file: StrPath | None = ...,
        invert: bool | str | None = ...,
        scale: Number | str | None = ...,
        up: str | None = ...,
        sequence_start: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        sequence_fps: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        density: Number | Keyframes | str | None = ...,
        viscosity: Number | Keyframes | str | None = ...,
        surface_tension: Number | Keyframes | str | None = ...,
        elasticity: Number | Keyframes | str | None = ...,
        relaxation: Number | Keyframes | str | None = ...,
        color: Number | Vector | Keyframes | str | None = ...,
        clarity: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Tap(Section):
    """A source of liquid, which flows through its shape."""

    def __init__(
        self,
        name: str | None = None,
        *,
        path: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        loop: bool | str | None = ...,
        shape: str | None = ...,
        center: Number | Vector | Keyframes | str | None = ...,
        radius: Number | Keyframes | str | None = ...,
        size: Number | Vector | Keyframes | str | None = ...,
        length: Number | Keyframes | str | None = ...,
        rotation: Number | Vector | Keyframes | str | None = ...,
        spin: Number | Vector | Keyframes | str | None = ...,
        file: StrPath | None = ...,
        invert: bool | str | None = ...,
        scale: Number | Keyframes | str | None = ...,
        up: str | None = ...,
        sequence_start: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        sequence_fps: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        velocity: Number | Vector | Keyframes | str | None = ...,
        start: Number | str | None = ...,
        stop: Number | str | None = ...,
        density: Number | Keyframes | str | None = ...,
        viscosity: Number | Keyframes | str | None = ...,
        surface_tension: Number | Keyframes | str | None = ...,
        elasticity: Number | Keyframes | str | None = ...,
        relaxation: Number | Keyframes | str | None = ...,
        color: Number | Vector | Keyframes | str | None = ...,
        clarity: Number | Keyframes | str | None = ...,
    ) -> None: ...

class Drain(Section):
    """Removes all liquid that enters its shape."""

    def __init__(
        self,
        name: str | None = None,
        *,
        path: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        loop: bool | str | None = ...,
        shape: str | None = ...,
        center: Number | Vector | Keyframes | str | None = ...,
        radius: Number | Keyframes | str | None = ...,
        size: Number | Vector | Keyframes | str | None = ...,
        length: Number | Keyframes | str | None = ...,
        rotation: Number | Vector | Keyframes | str | None = ...,
        spin: Number | Vector | Keyframes | str | None = ...,
        file: StrPath | None = ...,
        invert: bool | str | None = ...,
        scale: Number | Keyframes | str | None = ...,
        up: str | None = ...,
        sequence_start: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        sequence_fps: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        start: Number | str | None = ...,
        stop: Number | str | None = ...,
    ) -> None: ...

class Probe(Section):
    """Writes fields at a point, totals over the grid, or the force on an obstacle to `probes.csv`, in every frame of `flue run`."""

    def __init__(
        self,
        name: str | None = None,
        *,
        position: Number | Vector | Keyframes | str | None = ...,
        target: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        measure: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
    ) -> None: ...

class Stroke(Section):
    """A brush stroke, as the viewer records them."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        brush: str | None = ...,
        from_: Number | Vector | str | None = ...,
        to: Number | Vector | str | None = ...,
        radius: Number | str | None = ...,
        density: Number | str | None = ...,
        temperature: Number | str | None = ...,
        fuel: Number | str | None = ...,
        velocity: Number | Vector | str | None = ...,
        color: Number | Vector | str | None = ...,
        liquid: Number | str | None = ...,
        dent: Number | str | None = ...,
    ) -> None: ...

class Move(Section):
    """Moves an emitter, an obstacle, a force, a tap or a drain during one frame."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        target: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        to: Number | Vector | str | None = ...,
    ) -> None: ...

class Grab(Section):
    """Pulls a ball, or a point of springs, until it is released."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        target: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        point: Number | str | None = ...,
        to: Number | Vector | str | None = ...,
    ) -> None: ...

class Release(Section):
    """Releases the ball or point that a `[grab]` holds."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        target: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
    ) -> None: ...

class Stiffen(Section):
    """Changes the stiffness of all springs."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        factor: Number | str | None = ...,
    ) -> None: ...

class Change(Section):
    """Changes settings during the run. Its other keys are `SECTION.KEY`, for any key of `fluid`, `combustion`, `wind`, `turbulence`, `solver`, `bodies`, `liquids`, `render` and `camera`, and for `time.max_cfl` and `time.max_substeps`."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        **keys: Value,
    ) -> None: ...

class Adjust(Section):
    """Changes an emitter or a force during the run, as the viewer records it. Its other keys are any of the target's numbers that could have keyframes, but have none."""

    def __init__(
        self,
        name: str | None = None,
        *,
        time: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        target: Number | Sequence[Any] | Vector | Keyframes | str | None = ...,
        **keys: Value,
    ) -> None: ...
