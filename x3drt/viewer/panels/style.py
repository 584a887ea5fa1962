"""The look of the panels."""

from importlib import resources

from slimgui import imgui

ACCENT, WARNING, FAULT = (0.36, 0.66, 1.0, 1.0), (1.0, 0.78, 0.3, 1.0), (1.0, 0.48, 0.45, 1.0)
BACKDROP = 0.07, 0.08, 0.1
CHOSEN, HOVERED, UNSEEN = (0.2, 0.45, 0.8, 1.0), (1.0, 1.0, 1.0, 0.16), (0.0, 0.0, 0.0, 0.0)
_FONT = "files/IBMPlexSans[wdth,wght].ttf"
_COLOURS = {
    "TEXT": (0.93, 0.94, 0.96, 1.0),
    "TEXT_DISABLED": (0.62, 0.66, 0.72, 1.0),
    "WINDOW_BG": (*BACKDROP, 0.92),
    "POPUP_BG": (0.1, 0.11, 0.14, 0.97),
    "FRAME_BG BUTTON": (1.0, 1.0, 1.0, 0.07),
    "FRAME_BG_HOVERED BUTTON_HOVERED HEADER_HOVERED SCROLLBAR_GRAB": HOVERED,
    "FRAME_BG_ACTIVE SEPARATOR": (1.0, 1.0, 1.0, 0.12),
    "BUTTON_ACTIVE HEADER HEADER_ACTIVE CHECKBOX_SELECTED_BG SLIDER_GRAB": CHOSEN,
    "SLIDER_GRAB_ACTIVE PLOT_HISTOGRAM": ACCENT,
    "CHECK_MARK": (1.0, 1.0, 1.0, 1.0),
    "SCROLLBAR_BG": UNSEEN,
}
_SIZES = {
    "window_rounding": 8,
    "popup_rounding": 6,
    "frame_rounding": 5,
    "grab_rounding": 4,
    "window_border_size": 0,
    "popup_border_size": 0,
    "separator_text_border_size": 1,
    "scrollbar_size": 10,
    "window_padding": (12, 10),
    "frame_padding": (8, 3),
    "item_spacing": (6, 5),
    "cell_padding": (4, 1),
    "separator_text_padding": (0, 5),
    "window_min_size": (8, 8),
}


def apply() -> None:
    font = (resources.files("fontpkg_ibm_plex_sans") / _FONT).read_bytes()
    imgui.get_io().fonts.add_font_from_memory_ttf(font, 17)
    style = imgui.get_style()
    for name, size in _SIZES.items():
        setattr(style, name, size)
    for names, colour in _COLOURS.items():
        for name in names.split():
            style.colors[imgui.Col[name]] = colour
