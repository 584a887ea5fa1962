"""How VRML97 differs from X3D."""

from x3drt.core.fields import INITIALIZE_ONLY, INPUT_ONLY, INPUT_OUTPUT, OUTPUT_ONLY

ACCESS_WORDS = {INITIALIZE_ONLY: "field", INPUT_ONLY: "eventIn", OUTPUT_ONLY: "eventOut", INPUT_OUTPUT: "exposedField"}
#: Readers take the words of either language in both.
ACCESS_BY_WORD = {word: access for access, old in ACCESS_WORDS.items() for word in (old, access.value)}

#: Fields that X3D renamed, by node and by their name in VRML97.
FORMER_NAMES = {"LOD": {"level": "children"}, "Switch": {"choice": "children"}, "Collision": {"collide": "enabled"}}

_GROUP = "children addChildren removeChildren bboxCenter bboxSize"
_BOUND = "set_bind isBound"
_LIGHT = "ambientIntensity color intensity on"
_TIMED = "loop startTime stopTime isActive"
_DRAG = "autoOffset enabled offset isActive trackPoint_changed"
_SHADED = "color colorPerVertex normal normalPerVertex texCoord ccw solid creaseAngle"
_INTERPOLATOR = "key keyValue set_fraction value_changed"
_FIELDS = {
    "Anchor": f"{_GROUP} description parameter url",
    "Appearance": "material texture textureTransform",
    "AudioClip": f"{_TIMED} description pitch url duration_changed",
    "Background": f"{_BOUND} groundAngle groundColor skyAngle skyColor "
    "backUrl bottomUrl frontUrl leftUrl rightUrl topUrl",
    "Billboard": f"{_GROUP} axisOfRotation",
    "Box": "size",
    "Collision": f"{_GROUP} enabled proxy collideTime",
    "Color": "color",
    "ColorInterpolator": _INTERPOLATOR,
    "Cone": "bottomRadius height side bottom",
    "Coordinate": "point",
    "CoordinateInterpolator": _INTERPOLATOR,
    "Cylinder": "bottom height radius side top",
    "CylinderSensor": f"{_DRAG} diskAngle maxAngle minAngle rotation_changed",
    "DirectionalLight": f"{_LIGHT} direction",
    "ElevationGrid": f"{_SHADED} height set_height xDimension xSpacing zDimension zSpacing",
    "Extrusion": "beginCap endCap ccw convex solid creaseAngle crossSection orientation scale spine "
    "set_crossSection set_orientation set_scale set_spine",
    "Fog": f"{_BOUND} color fogType visibilityRange",
    "FontStyle": "family horizontal justify language leftToRight size spacing style topToBottom",
    "Group": _GROUP,
    "ImageTexture": "url repeatS repeatT",
    "IndexedFaceSet": f"{_SHADED} coord convex colorIndex coordIndex normalIndex texCoordIndex "
    "set_colorIndex set_coordIndex set_normalIndex set_texCoordIndex",
    "IndexedLineSet": "color coord colorIndex colorPerVertex coordIndex set_colorIndex set_coordIndex",
    "Inline": "url bboxCenter bboxSize",
    "LOD": "children center range",
    "Material": "ambientIntensity diffuseColor emissiveColor shininess specularColor transparency",
    "MovieTexture": f"{_TIMED} speed url repeatS repeatT duration_changed",
    "NavigationInfo": f"{_BOUND} avatarSize headlight speed type visibilityLimit",
    "Normal": "vector",
    "NormalInterpolator": _INTERPOLATOR,
    "OrientationInterpolator": _INTERPOLATOR,
    "PixelTexture": "image repeatS repeatT",
    "PlaneSensor": f"{_DRAG} maxPosition minPosition translation_changed",
    "PointLight": f"{_LIGHT} attenuation location radius",
    "PointSet": "color coord",
    "PositionInterpolator": _INTERPOLATOR,
    "ProximitySensor": "center size enabled isActive position_changed orientation_changed enterTime exitTime",
    "ScalarInterpolator": _INTERPOLATOR,
    "Script": "url directOutput mustEvaluate",
    "Shape": "appearance geometry",
    "Sound": "direction intensity location maxBack maxFront minBack minFront priority source spatialize",
    "Sphere": "radius",
    "SphereSensor": f"{_DRAG} rotation_changed",
    "SpotLight": f"{_LIGHT} attenuation beamWidth cutOffAngle direction location radius",
    "Switch": "children whichChoice",
    "Text": "string fontStyle length maxExtent",
    "TextureCoordinate": "point",
    "TextureTransform": "center rotation scale translation",
    "TimeSensor": f"{_TIMED} cycleInterval enabled cycleTime fraction_changed time",
    "TouchSensor": "enabled hitNormal_changed hitPoint_changed hitTexCoord_changed isActive isOver touchTime",
    "Transform": f"{_GROUP} center rotation scale scaleOrientation translation",
    "Viewpoint": f"{_BOUND} bindTime fieldOfView jump orientation position description",
    "VisibilitySensor": "center enabled size enterTime exitTime isActive",
    "WorldInfo": "info title",
}
#: Its 54 nodes, with their fields under their X3D names.
NODES = {name: frozenset(fields.split()) for name, fields in _FIELDS.items()}

FIELD_TYPES = frozenset(
    {"SFBool", "SFImage"}
    | {
        count + name
        for count in ("SF", "MF")
        for name in ("Color", "Float", "Int32", "Node", "Rotation", "String", "Time", "Vec2f", "Vec3f")
    }
)
