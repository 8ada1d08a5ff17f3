"""The colours of the window and its charts. They stay apart for colour-blind readers."""

BACKGROUND = "#14181d"
PANEL = "#1d232a"
RAISED = "#2a323c"
BORDER = "#3a4552"
TEXT = "#e3e8ee"
MUTED = "#9daab8"
ACCENT = "#56b4e9"
SELECTION = "#2b5f85"
GOOD = "#4cc9a4"
CAUTION = "#f0c24b"
BAD = "#ff8a65"


def legible(rgb: tuple[int, int, int]) -> str:
    """A structure's own colour, mixed with white if it would vanish on the dark background."""
    red, green, blue = rgb
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    white = max(110 - luma, 0) / (256 - luma)
    return "#" + "".join(f"{round(part + (255 - part) * white):02x}" for part in rgb)
