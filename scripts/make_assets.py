"""Writes the mesh and the images that the built-in scenes use."""

import math
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

Vector = tuple[float, ...]

OUTPUT_DIRECTORY = Path(__file__).resolve().parent.parent / "assets" / "scenes"
RINGS, SIDES, RADIUS, REPEATS = 160, 20, 0.21, 10
TEXTURE_SIDE = 256
STRIPES = [(24, 96, 122), (240, 228, 200), (212, 92, 52), (240, 228, 200)]


def combine_vectors(a: Vector, a_weight: float, b: Vector, b_weight: float) -> Vector:
    return tuple(a_weight * x + b_weight * y for x, y in zip(a, b, strict=True))


def compute_unit_cross(a: Vector, b: Vector) -> Vector:
    cross = [a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3] for i in range(3)]
    return tuple(x / math.hypot(*cross) for x in cross)


def evaluate_knot(angle: float) -> Vector:
    radius = 1 + 0.45 * math.cos(3 * angle)
    return (radius * math.sin(2 * angle), radius * math.cos(2 * angle), 0.5 * math.sin(3 * angle))


def format_knot_obj() -> str:
    lines = ["# Written by scripts/make_assets.py", "mtllib knot.mtl", "usemtl rope"]
    for ring in range(RINGS):
        angle = math.tau * ring / RINGS
        tangent = combine_vectors(evaluate_knot(angle + 1e-4), 1, evaluate_knot(angle - 1e-4), -1)
        across = compute_unit_cross(tangent, (0, 0, 1))
        for side in range(SIDES):
            turn = math.tau * side / SIDES
            normal = combine_vectors(across, math.cos(turn), compute_unit_cross(tangent, across), math.sin(turn))
            lines.append("v {:.4f} {:.4f} {:.4f}".format(*combine_vectors(evaluate_knot(angle), 1, normal, RADIUS)))
            lines.append("vn {:.3f} {:.3f} {:.3f}".format(*normal))
    lines += [f"vt {REPEATS * r / RINGS:g} {s / SIDES:g}" for r in range(RINGS + 1) for s in range(SIDES + 1)]

    def format_face_vertex(ring: int, side: int) -> str:
        vertex = ring % RINGS * SIDES + side % SIDES + 1
        return f"{vertex}/{ring * (SIDES + 1) + side + 1}/{vertex}"

    for r in range(RINGS):
        for s in range(SIDES):
            lines.append(
                f"f {format_face_vertex(r, s)} {format_face_vertex(r, s + 1)} {format_face_vertex(r + 1, s + 1)} {format_face_vertex(r + 1, s)}"
            )
    return "\n".join(lines) + "\n"


def compute_knot_texel(u: float, v: float) -> bytes:
    stripe, stripe_fraction = divmod(2 * len(STRIPES) * (u + v), 1)
    groove = 0.45 + 0.55 * math.sin(math.pi * stripe_fraction) ** 0.4
    return bytes(round(groove * channel) for channel in STRIPES[int(stripe) % len(STRIPES)])


def compute_ball_texel(u: float, v: float) -> bytes:
    """A beach ball: six gores, and a cap at each pole."""
    white = (240, 236, 226)
    gores = [(214, 58, 44), white, (240, 184, 48), white, (44, 110, 196), white]
    return bytes(white if abs(v - 0.5) > 0.42 else gores[int(u * len(gores))])


def compute_path_texel(u: float, v: float) -> bytes:
    """A mask that is black along a winding path from top to bottom."""
    center = 0.5 + 0.05 * math.sin(5 * math.pi * (v - 0.5)) - 0.1 * (v - 0.5) + 0.002 * math.sin(130 * v)
    grass = (abs(u - center) - 0.013) / 0.007 + 9 * max(abs(v - 0.5) - 0.37, 0) ** 0.5
    return bytes([round(255 * min(max(grass, 0), 1))] * 3)


def compute_sprite_texel(u: float, v: float) -> bytes:
    """A flower of five petals, one of which points up, on a transparent background."""
    radius, angle = 2 * math.hypot(u - 0.5, v - 0.5), math.atan2(u - 0.5, 0.5 - v)
    edge = 0.5 + 0.45 * abs(math.cos(2.5 * angle)) ** 0.7
    petal = (250, round(110 + 130 * min(radius, 1)), round(150 + 90 * min(radius, 1)))
    color = (250, 200, 60) if radius < 0.22 else petal
    return bytes([*color, round(255 * min(max(0.5 + 30 * (edge - radius), 0), 1))])


def encode_png(side: int, compute_texel: Callable[[float, float], bytes]) -> bytes:
    def encode_chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = b"".join(b"\0" + b"".join(compute_texel(x / side, y / side) for x in range(side)) for y in range(side))
    color_type = 6 if len(compute_texel(0, 0)) == 4 else 2
    header = b"IHDR" + struct.pack(">2I5B", side, side, 8, color_type, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + encode_chunk(header)
        + encode_chunk(b"IDAT" + zlib.compress(rows, 9))
        + encode_chunk(b"IEND")
    )


if __name__ == "__main__":
    (OUTPUT_DIRECTORY / "knot.obj").write_text(format_knot_obj(), encoding="utf-8")
    (OUTPUT_DIRECTORY / "knot.png").write_bytes(encode_png(TEXTURE_SIDE, compute_knot_texel))
    (OUTPUT_DIRECTORY / "ball.png").write_bytes(encode_png(256, compute_ball_texel))
    (OUTPUT_DIRECTORY / "path.png").write_bytes(encode_png(512, compute_path_texel))
    (OUTPUT_DIRECTORY / "sprite.png").write_bytes(encode_png(128, compute_sprite_texel))
