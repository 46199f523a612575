"""Checks `sward export` and blender_curves.py against Blender. Run it through scripts/check_exports."""

import csv
import io
import json
import math
import os
import re
import runpy
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, redirect_stderr
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import bpy
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

CURVES_SCRIPT = Path(__file__).resolve().with_name("blender_curves.py")
TIMEOUT_SECONDS = 300
MAX_ROOT_DISTANCE = 0.05
# A smooth normal may be behind a sliver or a strongly twisted triangle.
MAX_REVERSED_NORMAL_FRACTION = 0.01
RENDER_SIZE = 8
CIRCLE_LENGTH = 2 * math.pi

# The texels of the test images, in the order top left, top right, bottom left, bottom right.
QUADRANT_COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]
QUADRANT_ALPHAS = [0, 255, 255, 255]
# In sRGB, at the two ends of a tube.
VERTEX_COLORS = ["#ffffff", "#ff8020"]

QUAD_OBJ = """mtllib {name}.mtl
usemtl surface
v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
f 1/1 2/2 3/3 4/4
"""
QUAD_MATERIALS = {
    "texture": "map_Kd colors.png",
    "cutout-alpha": "map_Kd colors-alpha.png\nmap_d colors-alpha.png",
    "cutout-mask": "map_Kd colors.png\nmap_d mask.png",
}
GENERATED_SCENES = {
    "glass": '[[spheres]]\nmaterial = "glass"\nior = 1.33',
    "emission": '[[spheres]]\ncolor = "#ffffff"\nemission = 20',
    "colors": f'[[curves]]\npoints = [[0, 0, 0], [0, 1, 0]]\nbasis = "linear"\nwidth = 0.1\ncolors = {VERTEX_COLORS}',
    "trees": "[[trees]]\nheight = 4\n[[trees]]\nposition = [5, 0, 0]\n[[rocks]]\n[water]\nlevel = 0",
    "finite-field": "[terrain]\nrelief = 16\nseed = 6\n[grass]\nextent = 30\ndensity = 0.5",
    "large-field": "[terrain]\nrelief = 16\nseed = 6\n[grass]\nextent = 400\nrange = 400\ndensity = 0.005",
    "infinite-field": "[camera]\neye = [40, 30, -25]\n[terrain]\nrelief = 16\nseed = 6\n[grass]\ndensity = 5",
    "heightmap-field": '[terrain]\nheightmap = "mask.png"\nsize = 8\nrelief = 1\n[grass]\nextent = 6\ndensity = 10',
    **{name: f'[[meshes]]\nfile = "{name}.obj"' for name in QUAD_MATERIALS},
}
EXPORT_ARGUMENTS = {
    "tuft": ["tuft"],
    "wheat": ["wheat", "--radius", "1"],
    "curl": ["curl"],
    "line": ["curl", "--set", "curves.0.style=line"],
    **{name: [f"inputs/{name}.toml"] for name in GENERATED_SCENES},
}
# Only a .glb has these.
GLB_ARGUMENTS = {
    "instanced": ["meadow", "--radius", "1", "--instanced"],
    "instanced-tree": ["inputs/trees.toml", "--instanced"],
    "baked": ["meadow", "--radius", "1", "--frames", "0..12", "--fps", "12"],
}


class CheckError(Exception):
    pass


def assert_true(condition: object, message: str) -> None:
    if not condition:
        raise CheckError(message)


def assert_close(name: str, actual: float, expected: float, tolerance: float = 1e-3) -> None:
    assert_true(abs(actual - expected) <= tolerance, f"{name} is {actual:.5g}, expected {expected:.5g}")


def run_command(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(arguments, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    assert_true(result.returncode == 0, f"{arguments[0]} exited with {result.returncode}: {result.stderr.strip()}")
    return result


# Exports


def write_quadrant_png(path: Path, texels: Sequence[tuple[int, ...]]) -> None:
    """Writes a 16 x 16 image with one of `texels` in each quadrant. They have 1, 3 or 4 channels."""
    rows = [b"\0" + bytes(left) * 8 + bytes(right) * 8 for left, right in (texels[:2], texels[2:])]
    color_type = {1: 0, 3: 2, 4: 6}[len(texels[0])]
    header = struct.pack(">IIBBBBB", 16, 16, 8, color_type, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows[0] * 8 + rows[1] * 8), b"IEND"]
    encoded = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(encoded))


def write_inputs(directory: Path) -> None:
    directory.mkdir()
    write_quadrant_png(directory / "colors.png", QUADRANT_COLORS)
    rgba_texels = [(*color, alpha) for color, alpha in zip(QUADRANT_COLORS, QUADRANT_ALPHAS, strict=True)]
    write_quadrant_png(directory / "colors-alpha.png", rgba_texels)
    write_quadrant_png(directory / "mask.png", [(alpha,) for alpha in QUADRANT_ALPHAS])
    for name, statements in QUAD_MATERIALS.items():
        (directory / f"{name}.obj").write_text(QUAD_OBJ.format(name=name))
        (directory / f"{name}.mtl").write_text(f"newmtl surface\nKd 1 1 1\n{statements}\n")
    for name, text in GENERATED_SCENES.items():
        (directory / f"{name}.toml").write_text(f"version = 1\n{text}\n")


class Export(NamedTuple):
    path: Path
    triangle_count: int


@cache
def export_scene(scene: str, extension: str) -> Export:
    # A directory for each export, so that none can use another's sidecar files.
    path = Path(f"{scene}-{extension}", f"{scene}.{extension}").resolve()
    path.parent.mkdir(exist_ok=True)
    stderr = run_command(os.environ["SWARD"], "export", *(EXPORT_ARGUMENTS | GLB_ARGUMENTS)[scene], "-o", path).stderr
    match = re.search(r"^wrote (\d+)", stderr, re.MULTILINE)
    if match is None:
        raise CheckError(f"stderr has no `wrote N`: {stderr!r}")
    return Export(path, int(match[1]))


def import_scene(scene: str, extension: str) -> list[bpy.types.Object]:
    """Replaces Blender's scene with the export, and returns its mesh objects."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    import_file = {
        "glb": bpy.ops.import_scene.gltf,
        "obj": bpy.ops.wm.obj_import,
        "ply": partial(bpy.ops.wm.ply_import, up_axis="Y", forward_axis="NEGATIVE_Z"),
    }[extension]
    import_file(filepath=str(export_scene(scene, extension).path))
    mesh_objects = [scene_object for scene_object in bpy.data.objects if scene_object.type == "MESH"]
    assert_true(mesh_objects and all(item.data.polygons for item in mesh_objects), "Blender imported no faces")
    return mesh_objects


def read_glb_json(scene: str) -> dict[str, Any]:
    data = export_scene(scene, "glb").path.read_bytes()
    (json_length,) = struct.unpack_from("<I", data, 12)
    return dict(json.loads(data[20 : 20 + json_length]))


def import_shader_inputs(scene: str) -> bpy.types.NodeInputs:
    (scene_object,) = import_scene(scene, "glb")
    (shader,) = (node for node in scene_object.active_material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    return shader.inputs


def render_quadrants() -> list[Sequence[float]]:
    """Renders the imported quad under uniform white light, and returns the linear RGBA of each quadrant."""
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(0, -3, 0), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.type = "ORTHO"
    scene.camera.data.ortho_scale = 2
    scene.world = bpy.data.worlds.new("white")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 32
    scene.cycles.use_denoising = False
    scene.cycles.filter_width = 0.01
    scene.render.film_transparent = True
    scene.render.resolution_x = scene.render.resolution_y = RENDER_SIZE
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = str(Path("render.exr").resolve())
    bpy.ops.render.render(write_still=True)
    pixels = list(bpy.data.images.load(scene.render.filepath).pixels)
    # Blender's rows are ordered bottom to top.
    low, high = RENDER_SIZE // 4, RENDER_SIZE * 3 // 4
    offsets = [4 * (row * RENDER_SIZE + column) for row in (high, low) for column in (low, high)]
    return [pixels[offset : offset + 4] for offset in offsets]


def check_validator(scene: str) -> None:
    script = """require("gltf-validator").validateBytes(new Uint8Array(fs.readFileSync(process.argv[1])))
        .then(report => console.log(JSON.stringify(report.issues)))"""
    issues = json.loads(run_command("node", "-e", script, export_scene(scene, "glb").path).stdout)
    error_codes = {message["code"] for message in issues["messages"] if message["severity"] == 0}
    assert_true(issues["numErrors"] == 0, f"{issues['numErrors']} errors: {', '.join(sorted(error_codes))}")


def check_triangle_count(scene: str, extension: str) -> None:
    actual_count = sum(len(scene_object.data.loop_triangles) for scene_object in import_scene(scene, extension))
    expected_count = export_scene(scene, extension).triangle_count
    assert_true(actual_count == expected_count, f"Blender has {actual_count} triangles, sward wrote {expected_count}")


def check_normals(scene: str, extension: str) -> None:
    failures = []
    for scene_object in import_scene(scene, extension):
        mesh = scene_object.data
        # Otherwise Blender derives the normals from the winding.
        assert_true(mesh.has_custom_normals, f"{scene_object.name} has no normals")
        normals = [normal.vector.copy() for normal in mesh.corner_normals]
        reversed_count = sum(face.normal.dot(normals[i]) < 0 for face in mesh.polygons for i in face.loop_indices)
        if reversed_count > MAX_REVERSED_NORMAL_FRACTION * len(normals):
            failures.append(f"{scene_object.name} {reversed_count / len(normals):.1%}")
    assert_true(not failures, f"normals oppose the winding: {', '.join(failures)}")


def check_glass() -> None:
    inputs = import_shader_inputs("glass")
    assert_close("transmission", inputs["Transmission Weight"].default_value, 1)
    assert_close("IOR", inputs["IOR"].default_value, 1.33)


def check_emission() -> None:
    inputs = import_shader_inputs("emission")
    assert_close("emission strength", inputs["Emission Strength"].default_value, 20)
    assert_close("the minimum channel of the emission colour", min(inputs["Emission Color"].default_value), 1)


def check_texture(extension: str) -> None:
    import_scene("texture", extension)
    assert_true(bpy.data.images, "Blender imported no image")
    for index, (pixel, color) in enumerate(zip(render_quadrants(), QUADRANT_COLORS, strict=True)):
        for channel, actual, expected in zip("RGBA", pixel, (*color, 255), strict=True):
            # The tolerance covers specular reflection and noise.
            assert_close(f"{channel} of quadrant {index}", actual, expected / 255, 0.25)


def check_cutout(scene: str, extension: str) -> None:
    import_scene(scene, extension)
    for index, (pixel, alpha) in enumerate(zip(render_quadrants(), QUADRANT_ALPHAS, strict=True)):
        assert_close(f"alpha of quadrant {index}", pixel[3], alpha / 255, 0.05)


def decode_srgb(color: str) -> list[float]:
    channels = [byte / 255 for byte in bytes.fromhex(color[1:])]
    return [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]


def check_vertex_colors(extension: str) -> None:
    (scene_object,) = import_scene("colors", extension)
    mesh = scene_object.data
    assert_true(mesh.color_attributes, "Blender imported no colour attribute")
    attribute = mesh.color_attributes[0]
    factor = [1.0] * 4
    if extension == "glb":
        factor = read_glb_json("colors")["materials"][0]["pbrMetallicRoughness"].get("baseColorFactor", factor)
    vertex_indices = (
        [loop.vertex_index for loop in mesh.loops] if attribute.domain == "CORNER" else range(len(mesh.vertices))
    )
    heights = [(scene_object.matrix_world @ mesh.vertices[index].co).z for index in vertex_indices]
    for height, color in zip((min(heights), max(heights)), VERTEX_COLORS, strict=True):
        actual = attribute.data[heights.index(height)].color
        for channel, expected in enumerate(decode_srgb(color)):
            assert_close(f"linear channel {channel} of {color}", actual[channel] * factor[channel], expected, 0.01)


def check_unlit_lines() -> None:
    (scene_object,) = import_scene("line", "glb")
    node_types = {node.type for node in scene_object.active_material.node_tree.nodes}
    is_unlit = "EMISSION" in node_types and "BSDF_PRINCIPLED" not in node_types
    assert_true(is_unlit, f"the material's nodes are {sorted(node_types)}, expected EMISSION and no BSDF_PRINCIPLED")


def list_world_positions() -> list[Vector]:
    """Returns every vertex of the evaluated scene, with its instances and shape keys."""
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return [
        instance.matrix_world @ vertex.co
        for instance in instances
        if instance.object.type == "MESH"
        for vertex in instance.object.data.vertices
    ]


def check_instances(scene: str) -> None:
    import_scene(scene, "glb")
    positions = list_world_positions()
    info = json.loads(run_command(os.environ["SWARD"], "info", export_scene(scene, "glb").path, "--json").stdout)
    for axis, values in enumerate(zip(*((x, z, -y) for x, y, z in positions), strict=True)):
        for actual, corner in zip((min(values), max(values)), info["bounds"], strict=True):
            assert_close(f"a bound along axis {axis}", actual, corner[axis])


def check_baked_wind() -> None:
    import_scene("baked", "glb")
    poses = []
    for seconds in (0, 0.5, 1):
        bpy.context.scene.frame_set(round(seconds * bpy.context.scene.render.fps))
        poses.append(list_world_positions())
    middle, end = (max((a - b).length for a, b in zip(poses[0], pose, strict=True)) for pose in poses[1:])
    assert_true(middle > 0.02, f"no vertex moves by more than {middle:.4f} m")
    assert_close("the distance between the ends of the loop", end, 0)


def check_grass_roots(scene: str, extension: str) -> None:
    meshes = {}
    for scene_object in import_scene(scene, extension):
        scene_object.data.transform(scene_object.matrix_world)
        meshes[scene_object.name] = scene_object.data
    terrain, grass = meshes["terrain"], meshes["grass"]
    tree = BVHTree.FromPolygons(
        [vertex.co for vertex in terrain.vertices], [face.vertices for face in terrain.polygons]
    )
    # A blade's V is 0 at its root.
    uvs = grass.uv_layers[0].uv
    root_indices = {loop.vertex_index for loop in grass.loops if abs(uvs[loop.index].vector.y) < 1e-4}
    assert_true(len(root_indices) >= 100, f"{len(root_indices)} root vertices, expected at least 100")
    distances = [tree.find_nearest(grass.vertices[index].co)[3] for index in root_indices]
    distant_count = sum(distance > MAX_ROOT_DISTANCE for distance in distances)
    assert_true(
        distant_count == 0,
        f"{distant_count} of {len(distances)} root vertices are over {MAX_ROOT_DISTANCE} m from the terrain, "
        f"up to {max(distances):.3f} m",
    )


# blender_curves.py


def add_circle(bevel_depth: float = 0) -> bpy.types.Object:
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.object.data.bevel_depth = bevel_depth
    return bpy.context.object


def add_square(spline_type: str) -> bpy.types.Object:
    """Adds a closed spline whose control points are a square of side 2."""
    scene_object = add_circle()
    scene_object.data.splines.clear()
    spline = scene_object.data.splines.new(spline_type)
    spline.points.add(3)
    for point, (x, y) in zip(spline.points, [(-1, -1), (1, -1), (1, 1), (-1, 1)], strict=True):
        point.co = (x, y, 0, 1)
    spline.use_cyclic_u = True
    spline.order_u = 4
    return scene_object


def convert_to_curves(scene_object: bpy.types.Object) -> bpy.types.Object:
    bpy.context.view_layer.objects.active = scene_object
    bpy.ops.object.convert(target="CURVES")
    return bpy.context.object


def add_plane() -> bpy.types.Object:
    bpy.ops.mesh.primitive_plane_add()
    return bpy.context.object


def add_node_chain(scene_object: bpy.types.Object, *node_types: str) -> list[bpy.types.Node]:
    """Adds a Geometry Nodes modifier with nodes of `node_types` in series, and returns them."""
    tree = bpy.data.node_groups.new("chain", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    nodes = [tree.nodes.new(node_type) for node_type in ("NodeGroupInput", *node_types, "NodeGroupOutput")]
    for source, target in pairwise(nodes):
        if target.inputs[0].type == "GEOMETRY":
            tree.links.new(next(output for output in source.outputs if output.type == "GEOMETRY"), target.inputs[0])
    scene_object.modifiers.new("nodes", "NODES").node_group = tree
    return nodes[1:-1]


def add_scale_node(scene_object: bpy.types.Object) -> None:
    add_node_chain(scene_object, "GeometryNodeTransform")[0].inputs["Scale"].default_value = (2, 2, 2)


def add_shape_key(bevel_depth: float) -> None:
    scene_object = add_circle(bevel_depth)
    scene_object.shape_key_add()
    key = scene_object.shape_key_add()
    key.value = 1
    for point in key.data:
        point.co, point.handle_left, point.handle_right = 2 * point.co, 2 * point.handle_left, 2 * point.handle_right


def add_hook_modifier() -> None:
    scene_object = add_circle(0.1)
    bpy.ops.object.empty_add()
    modifier = scene_object.modifiers.new("hook", "HOOK")
    modifier.object = bpy.context.object
    modifier.matrix_inverse = Matrix.Scale(2, 4)
    modifier.vertex_indices_set(range(12))


def add_node_instances() -> bpy.types.Object:
    """Instances a circle of radius 2 on each vertex of a plane."""
    scene_object = add_plane()
    (instancer,) = add_node_chain(scene_object, "GeometryNodeInstanceOnPoints")
    tree = instancer.id_data
    tree.links.new(tree.nodes.new("GeometryNodeCurvePrimitiveCircle").outputs[0], instancer.inputs["Instance"])
    instancer.inputs["Scale"].default_value = (2, 2, 2)
    return scene_object


def add_object_instances() -> None:
    """Instances a hidden circle object on each vertex of a plane."""
    circle = add_circle(0.1)
    circle.hide_set(True)
    (instancer,) = add_node_chain(add_plane(), "GeometryNodeInstanceOnPoints")
    object_info = instancer.id_data.nodes.new("GeometryNodeObjectInfo")
    object_info.inputs["Object"].default_value = circle
    object_info.inputs["As Instance"].default_value = True
    instancer.id_data.links.new(object_info.outputs["Geometry"], instancer.inputs["Instance"])


def add_collection_instances(*scene_objects: bpy.types.Object) -> None:
    """Hides `scene_objects`, and instances them at x = 10 and x = 20."""
    collection = bpy.data.collections.new("instanced")
    for scene_object in scene_objects:
        collection.objects.link(scene_object)
        scene_object.hide_set(True)
    for x in (10, 20):
        bpy.ops.object.collection_instance_add(collection=collection.name, location=(x, 0, 0))


def add_weighted_nurbs() -> bpy.types.Object:
    bpy.ops.curve.primitive_nurbs_circle_add()
    return bpy.context.object


def add_transformed_circle() -> None:
    add_circle(0.1).matrix_world = Matrix.Translation((1, 2, 3)) @ Matrix.Scale(2, 4)


def add_catmull_rom_curve() -> None:
    curves = bpy.data.hair_curves.new("hair")
    curves.add_curves([3])
    for index, point in enumerate(curves.points):
        point.position, point.radius = (0, 0, index), 0.02
    bpy.context.collection.objects.link(bpy.data.objects.new("hair", curves))


def add_particle_hair() -> None:
    scene_object = add_plane()
    scene_object.location = (0, 0, 5)
    settings = scene_object.modifiers.new("hair", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.hair_length = "HAIR", 10, 2


class CurvesCase(NamedTuple):
    create_objects: Callable[[], object]
    length: float
    strand_count: int = 1
    is_closed: bool = True
    max_radius: float | None = None
    # The maximum corner of the bounds, with Y up.
    max_position: tuple[float, float, float] | None = None
    warning: str | None = None


# The length of the closed uniform cubic B-spline of `add_square`.
BSPLINE_LENGTH = 5.8411
CURVES_CASES = {
    "legacy Bezier": CurvesCase(add_transformed_circle, 2 * CIRCLE_LENGTH, max_radius=0.2, max_position=(3, 3, 0)),
    "legacy poly": CurvesCase(lambda: add_square("POLY"), 8, max_radius=0.005),
    "legacy uniform NURBS": CurvesCase(lambda: setattr(add_square("NURBS").data, "bevel_depth", 0.1), BSPLINE_LENGTH),
    "Curves Bezier": CurvesCase(lambda: convert_to_curves(add_circle()), CIRCLE_LENGTH),
    "Curves poly": CurvesCase(lambda: convert_to_curves(add_square("POLY")), 8),
    "Curves uniform NURBS": CurvesCase(lambda: convert_to_curves(add_square("NURBS")), BSPLINE_LENGTH),
    "Curves Catmull-Rom": CurvesCase(add_catmull_rom_curve, 2, is_closed=False, max_radius=0.02),
    "particle hair": CurvesCase(add_particle_hair, 20, strand_count=10, is_closed=False, max_radius=0.005),
    "shape key": CurvesCase(lambda: add_shape_key(0), 2 * CIRCLE_LENGTH),
    "shape key with bevel": CurvesCase(lambda: add_shape_key(0.1), 2 * CIRCLE_LENGTH, max_radius=0.1),
    "Hook modifier with bevel": CurvesCase(add_hook_modifier, 2 * CIRCLE_LENGTH),
    "Array modifier": CurvesCase(lambda: add_circle().modifiers.new("array", "ARRAY"), 2 * CIRCLE_LENGTH, 2),
    "Array modifier with bevel": CurvesCase(
        lambda: add_circle(0.1).modifiers.new("array", "ARRAY"), CIRCLE_LENGTH, warning="modifier 'array'"
    ),
    "nodes on legacy": CurvesCase(lambda: add_scale_node(add_circle()), 2 * CIRCLE_LENGTH),
    "nodes on Curves": CurvesCase(lambda: add_scale_node(convert_to_curves(add_circle())), 2 * CIRCLE_LENGTH),
    "nodes on mesh": CurvesCase(lambda: add_node_chain(add_plane(), "GeometryNodeMeshToCurve"), 8),
    "node instances": CurvesCase(add_node_instances, 8 * CIRCLE_LENGTH, 4, max_position=(3, 0, 3)),
    "object instances": CurvesCase(add_object_instances, 4 * CIRCLE_LENGTH, 4, max_position=(2, 0, 2)),
    "collection instances": CurvesCase(
        lambda: add_collection_instances(add_circle(0.1)), 2 * CIRCLE_LENGTH, 2, max_position=(21, 0, 1)
    ),
    "nested instances": CurvesCase(
        lambda: add_collection_instances(add_node_instances()), 16 * CIRCLE_LENGTH, 8, max_position=(23, 0, 3)
    ),
    "weighted NURBS": CurvesCase(
        lambda: add_collection_instances(add_circle(), add_weighted_nurbs()), 2 * CIRCLE_LENGTH, 2, warning="NURBS"
    ),
    "text": CurvesCase(lambda: (add_circle(), bpy.ops.object.text_add()), CIRCLE_LENGTH, warning="text"),
}


def check_curves(case: CurvesCase) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    case.create_objects()
    path = Path("curves.csv")
    path.unlink(missing_ok=True)
    with patch.object(sys, "argv", ["blender", "--", str(path)]), redirect_stderr(io.StringIO()) as stderr:
        runpy.run_path(str(CURVES_SCRIPT), run_name="__main__")
    info = json.loads(run_command(os.environ["SWARD"], "info", path, "--json").stdout)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert_close("the strand count", info["strands"], case.strand_count, 0)
    assert_close("the length", info["length"], case.length, 0.003 * case.length)
    closed_flags = {row["closed"] == "1" for row in rows}
    assert_true(closed_flags == {case.is_closed}, f"closed is {closed_flags}, expected {case.is_closed}")
    if case.max_radius is not None:
        assert_close("the maximum radius", max(float(row["radius"]) for row in rows), case.max_radius, 1e-5)
    if case.max_position is not None:
        actual = Vector([max(float(row[axis]) for row in rows) for axis in "xyz"])
        assert_close(
            f"the distance of {actual} from {case.max_position}", (actual - Vector(case.max_position)).length, 0
        )
    warnings = stderr.getvalue().splitlines()
    if case.warning is None:
        assert_true(not warnings, f"unexpected warnings: {warnings}")
    else:
        assert_true(len(warnings) == 1 and case.warning in warnings[0], f"expected one {case.warning!r} in {warnings}")


def list_checks() -> Iterator[tuple[str, Callable[[], None]]]:
    for scene in ("instanced", "instanced-tree"):
        yield f"instances: {scene}.glb", partial(check_instances, scene)
    yield "baked wind: baked.glb", check_baked_wind
    yield "triangle count: wheat.ply", partial(check_triangle_count, "wheat", "ply")
    yield "vertex colours: colors.ply", partial(check_vertex_colors, "ply")
    for scene in EXPORT_ARGUMENTS | GLB_ARGUMENTS:
        yield f"validator: {scene}.glb", partial(check_validator, scene)
    yield "glass: glass.glb", check_glass
    yield "emission: emission.glb", check_emission
    yield "unlit: line.glb", check_unlit_lines
    for extension in ("glb", "obj"):
        for scene in EXPORT_ARGUMENTS:
            yield f"triangle count: {scene}.{extension}", partial(check_triangle_count, scene, extension)
        for scene in ("tuft", "wheat", "curl"):
            yield f"normals: {scene}.{extension}", partial(check_normals, scene, extension)
        yield f"texture: texture.{extension}", partial(check_texture, extension)
        for scene in ("cutout-alpha", "cutout-mask"):
            yield f"cut-out: {scene}.{extension}", partial(check_cutout, scene, extension)
        yield f"vertex colours: colors.{extension}", partial(check_vertex_colors, extension)
        for scene in ("wheat", "finite-field", "large-field", "infinite-field", "heightmap-field"):
            yield f"grass roots: {scene}.{extension}", partial(check_grass_roots, scene, extension)
    for name, case in CURVES_CASES.items():
        yield f"blender_curves: {name}", partial(check_curves, case)


def main() -> int:
    substrings = sys.argv[1:] or [""]
    checks = [(name, check) for name, check in list_checks() if any(substring in name for substring in substrings)]
    if not checks:
        print(f"error: no check's name contains any of {substrings}", file=sys.stderr)
        return 2
    failure_count = 0
    # Blender logs to file descriptor 1, so the report uses a duplicate of it.
    with open(os.dup(1), "w", buffering=1) as report, open(os.devnull, "w") as null_device:
        os.dup2(null_device.fileno(), 1)
        print(f"Blender {bpy.app.version_string}", file=report)
        with tempfile.TemporaryDirectory() as directory, chdir(directory):
            write_inputs(Path("inputs"))
            for name, check in checks:
                try:
                    check()
                    print(f"PASS {name}", file=report)
                except Exception as error:  # noqa: BLE001 - Any exception fails one check, and the rest still run.
                    failure_count += 1
                    print(f"FAIL {name}: {error if isinstance(error, CheckError) else repr(error)}", file=report)
        print(f"{len(checks) - failure_count} passed, {failure_count} failed", file=report)
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())
