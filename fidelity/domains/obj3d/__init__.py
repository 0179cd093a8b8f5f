"""Wavefront OBJ and MTL: https://paulbourke.net/dataformats/obj/ and https://paulbourke.net/dataformats/mtl/

Content: vertices, faces with their winding, object, group, material and smoothing; other statements;
materials; comments.
Ignored: the numbers and the order of vertices, the order of faces and materials, and a face's first corner.
"""

from collections.abc import Sequence

from fidelity.domains.obj3d.materials import read_materials
from fidelity.domains.obj3d.mesh import read_mesh
from fidelity.domains.obj3d.settings import without_used
from fidelity.options import Options
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Domain, Format, Node, Side


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    return reconcile_remarks(without_used(seed, candidate.root), without_used(candidate, seed.root), options)


DOMAIN = Domain(
    "obj3d",
    [
        Format("obj", read_mesh, (".obj",), pattern=r"^(?:v[tn]?(?:[ \t]++[-+]?[\d.][-+\d.eE]*+){2,7}[ \t]*+\n){3}"),
        Format("mtl", read_materials, (".mtl",), pattern=r"^newmtl .*+\n(?:.*+\n){0,8}?[ \t]*+(?:K[ads]|map_Kd) "),
    ],
    aliases=("obj", "wavefront", "mtl"),
    summary="Wavefront OBJ meshes and MTL materials",
    files="pooled",
    reconcile=_reconcile,
)
