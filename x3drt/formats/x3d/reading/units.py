"""UNIT. Values are converted as a file is read, so a scene always holds metres, radians, kilograms and newtons."""

from typing import Any

import numpy as np

from x3drt.core.field_types import frozen
from x3drt.core.fields import Field
from x3drt.core.node import Node, walk
from x3drt.core.prototypes import Prototype, PrototypeInstance
from x3drt.core.scene import Scene

#: A quantity, as the power of each category of unit.
_Quantity = dict[str, int]

_LENGTHS = """anchorPoint avatarSize bboxCenter bboxSize beginPosition bottomRadius center centerOfMass centerOfRotation
    controlPoint crossSection displacements farDistance height innerRadius lineSegments location maxBack maxDistance
    maxExtent maxFront maxPosition minBack minFront minPosition nearDistance offset outerRadius point position radius
    range referenceDistance size spine translation translations centers vertices visibilityLimit visibilityRange
    xSpacing zSpacing length linearVelocity gravity geometricError depth"""
_ANGLES = """beamWidth coneInnerAngle coneOuterAngle creaseAngle cutOffAngle diskAngle endAngle fieldOfView groundAngle
    maxAngle maxAngle1 minAngle minAngle1 skyAngle startAngle angle rotation llimit ulimit angularVelocity"""
_BY_NAME: dict[str, _Quantity] = {
    **{name: {"length": 1} for name in _LENGTHS.split()},
    **{name: {"angle": 1} for name in _ANGLES.split()},
    "mass": {"mass": 1},
    "force": {"force": 1},
    "forces": {"force": 1},
    "torques": {"force": 1, "length": 1},
    "surfaceArea": {"length": 2},
}
_BY_NODE: dict[str, _Quantity] = {
    "CylinderSensor.offset": {"angle": 1},
    "OrthoViewpoint.fieldOfView": {"length": 1},
    "NavigationInfo.speed": {"length": 1},
    **{f"{node}.keyValue": {"length": 1} for node in ("PositionInterpolator", "CoordinateInterpolator")},
    "SplinePositionInterpolator.keyValue": {"length": 1},
    "SplinePositionInterpolator.keyVelocity": {"length": 1},
    **{
        f"{value}{follower}.{field}": {"length": 1}
        for value in ("Position", "Coordinate")
        for follower in ("Chaser", "Damper")
        for field in ("initialValue", "initialDestination")
    },
    # Geodetic coordinates are degrees and metres whatever the file's units, as browsers have always read them.
    **{name: {} for name in ("GeoCoordinate.point", "GeoViewpoint.position", "GeoViewpoint.centerOfRotation")},
    **{name: {} for name in ("GeoLOD.center", "GeoElevationGrid.xSpacing", "GeoElevationGrid.zSpacing")},
    **{name: {} for name in ("GeoProximitySensor.center", "Layout.size", "Layout.offset")},
    **{name: {} for name in ("NurbsTextureCoordinate.controlPoint", "NurbsCurve2D.controlPoint")},
    "ContourPolyline2D.controlPoint": {},
}


def convert_to_base_units(scene: Scene, units: dict[str, float]) -> None:
    """Defaults stay as they are: the standard gives them in base units."""
    for node in walk(scene.nodes):
        _convert_node(node, units)
    for prototype in scene.prototypes:
        _convert_prototype(prototype, units)


def _convert_prototype(prototype: Prototype, units: dict[str, float]) -> None:
    if prototype.body is None:
        kinds = {field.name: field.type for field in prototype.fields.values() if field.initializable}
        unsure = [name for name, kind in kinds.items() if kind.name[2:].startswith(("Float", "Double", "Vec"))]
        if unsure and prototype.fetch:
            message = f"UNIT is not applied to {', '.join(unsure)} of the EXTERNPROTO {prototype.name}"
            prototype.diagnostics.warn(f"{message}; give them in metres and radians", prototype.place)
        return
    defaults = [node for nodes in prototype.default_nodes.values() for node in nodes]
    for node in walk([*prototype.body.nodes, *defaults]):
        _convert_node(node, units)
    for inner in prototype.body.prototypes:
        _convert_prototype(inner, units)
    for field in prototype.fields.values():
        field.default = _converted(field.default, field, _quantity(prototype.node_class, field), units)
        setattr(prototype.node_class, field.attribute, field.default)


def _convert_node(node: Node, units: dict[str, float]) -> None:
    state = node.__dict__
    for field in node.node_fields.values():
        if field.attribute in state:
            state[field.attribute] = _converted(state[field.attribute], field, _quantity(type(node), field), units)


def _quantity(cls: type[Node], field: Field[Any]) -> _Quantity:
    if field.type.dtype not in (np.float32, np.float64):
        return {}
    if field.type.name.endswith("Rotation"):
        return {"angle": 1}
    if issubclass(cls, PrototypeInstance):  # a prototype's field is what it IS
        links = cls.prototype.links.items()
        found = (_quantity(type(node), inner) for node, pairs in links for inner, outer in pairs if outer is field)
        return next(filter(None, found), {})
    if field.name in cls.own_fields or (
        cls.type_name.startswith(("TextureCoordinate", "TextureTransform")) and field.name != "rotation"
    ):
        return {}
    return _BY_NODE.get(f"{cls.type_name}.{field.name}", _BY_NAME.get(field.name, {}))


def _converted(value: Any, field: Field[Any], quantity: _Quantity, units: dict[str, float]) -> Any:
    factor: Any = float(np.prod([units.get(category, 1) ** power for category, power in quantity.items()]))
    unset = field.name in ("bboxSize", "farDistance", "nearDistance") and np.all(np.equal(value, -1))
    if factor == 1 or unset:
        return value
    if field.type.name.endswith("Rotation"):
        factor = [1, 1, 1, factor]
    scaled = np.multiply(value, factor, dtype=np.float64)
    return frozen(scaled.astype(field.type.dtype)) if field.type.many else field.type.coerce(scaled)
