"""The properties and the place of what was clicked."""

from slimgui import imgui

from x3drt.viewer.panels import style
from x3drt.viewer.panels.widgets import facts
from x3drt.viewer.show import Show
from x3drt.viewer.text import file_name, legible

WIDTH = 300
_MOST_PROPERTIES = 200


def draw_feature_card(show: Show, properties: dict[str, object]) -> None:
    hits = show.picked
    assert hits is not None
    feature, shape = int(hits.feature[0]), hits.node[0]
    imgui.text_colored(
        style.ACCENT, f"Feature {feature}" if feature >= 0 else legible(shape.def_name or shape.type_name)
    )
    imgui.same_line(WIDTH - 40)
    if imgui.small_button("\N{MULTIPLICATION SIGN}"):
        show.picked = None
    if place := show.navigator.ride.ground.geodetic(hits.point[0]):
        where = {"longitude": f"{place[0]:.6f}°", "latitude": f"{place[1]:.6f}°", "height": f"{place[2]:,.2f} m"}
    else:
        where = {axis: f"{value:.8g}" for axis, value in zip("xyz", hits.point[0], strict=True)}
    if properties:
        facts("properties", dict(list(properties.items())[:_MOST_PROPERTIES]))
        imgui.separator()
    facts("place", where | {"file": file_name(hits.scene[0].url)})
