# Building Blender's shader nodes.

from collections.abc import Sequence
from typing import Any

import bpy


def with_empty_tree(material: Any) -> Any:
    """A world serves as a material too."""
    if not material.node_tree:  # from Blender 5 on it has one, and use_nodes is deprecated
        material.use_nodes = True
    material.node_tree.nodes.clear()
    return material


def empty_material(name: str) -> Any:
    return with_empty_tree(bpy.data.materials.new(name))


def stop_sampling_as_light(material: Any) -> None:
    """A large or scattered light that is dim would take samples from those that matter."""
    settings = getattr(material, "cycles", None)  # which is absent if Cycles is switched off
    if settings and bpy.app.version < (3, 5):
        settings.sample_as_light = False
    elif settings:
        settings.emission_sampling = "NONE"


def connect(socket: Any, value: Any) -> None:
    if isinstance(value, bpy.types.NodeSocket):
        socket.id_data.links.new(value, socket)
    else:
        socket.default_value = value


def add_node(material: Any, kind: str, *inputs: Any) -> Any:
    """Each input is a value, or another node's output. A world serves as a material too."""
    tree = material.node_tree
    node = tree.nodes.new("ShaderNode" + kind)
    node.location = (200 * len(tree.nodes), 0)
    for socket, value in zip(node.inputs, inputs, strict=False):
        connect(socket, value)
    return node


def add_attribute(material: Any, name: str) -> tuple[Any, Any]:
    """Returns a grid or an attribute as a colour, and as a number."""
    node = add_node(material, "Attribute")
    node.attribute_name = name
    return node.outputs["Color"], node.outputs[2]  # which is Fac, or from Blender 5 on Factor


def add_math(material: Any, operation: str, *inputs: Any) -> Any:
    node = add_node(material, "Math", *inputs)
    node.operation = operation
    return node.outputs[0]


def add_product(material: Any, first: Any, *factors: Any) -> Any:
    for factor in factors:
        first = add_math(material, "MULTIPLY", first, factor)
    return first


def add_vector_math(material: Any, operation: str, *inputs: Any) -> Any:
    node = add_node(material, "VectorMath")
    node.operation = operation  # which decides what inputs it has
    for socket, value in zip(node.inputs, inputs, strict=False):
        connect(socket, value)
    return node.outputs[0]


def add_smoothstep(material: Any, value: Any, start: float, end: float) -> Any:
    """Rises from 0 at `start` to 1 at `end`, which may be the lower."""
    fraction = add_math(material, "MULTIPLY_ADD", value, 1 / (end - start), start / (start - end))
    node = add_node(material, "MapRange", fraction)
    node.interpolation_type = "SMOOTHSTEP"
    return node.outputs[0]


def add_ramp(material: Any, label: str, stops: Sequence[Sequence[float]], position: Any) -> Any:
    """Each stop is a position, and a colour or a factor. With no stops, the ramp is white."""
    if not stops:
        white = add_node(material, "RGB")
        white.label, white.outputs[0].default_value = label, (1, 1, 1, 1)
        return white.outputs[0]
    start, span = stops[0][0], stops[-1][0] - stops[0][0] or 1
    fraction = add_math(material, "MULTIPLY_ADD", position, 1 / span, -start / span)
    node = add_node(material, "ValToRGB", fraction)
    node.label = label
    elements = node.color_ramp.elements
    elements.remove(elements[1])
    for index, (place, *value) in enumerate(stops):
        element = elements.new((place - start) / span) if index else elements[0]
        element.color = (*(value * 3)[:3], 1)
    return node.outputs["Color"]
