"""GeoTouchSensor."""

from x3drt.components.geospatial import X3DGeospatialObject
from x3drt.components.pointing_device_sensor import X3DTouchSensorNode
from x3drt.core.behaviour import Context
from x3drt.core.field_types import SFVec3d
from x3drt.core.fields import OUTPUT_ONLY, Field
from x3drt.core.roles import Touch


class GeoTouchSensor(X3DGeospatialObject, X3DTouchSensorNode, component="Geospatial"):
    hitGeoCoord_changed = Field(SFVec3d, access=OUTPUT_ONLY)

    def on_hover(self, touch: Touch | None, context: Context) -> None:
        super().on_hover(touch, context)
        if touch is not None:
            context.emit(self, "hitGeoCoord_changed", self.from_local(touch.point))
