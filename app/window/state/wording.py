"""How labels and times are written on screen."""


def spoken(label: str) -> str:
    """`swipe_left` as `Swipe left`."""
    words = " ".join(
        word.upper() if word in ("x", "ok") else word for word in label.replace("_", " ").split()
    )
    return words[:1].upper() + words[1:]


def clock(time_s: float, *, tenths: bool = True) -> str:
    """As in `1:07.3`. From the first hour on, hours take the room of the tenths: `1:02:07`."""
    minutes, rest = divmod(round(time_s * 10), 600)
    if minutes >= 60:
        return f"{minutes // 60}:{minutes % 60:02}:{rest // 10:02}"
    return f"{minutes}:{rest // 10:02}" + (f".{rest % 10}" if tenths else "")
