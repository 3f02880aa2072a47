"""The words over the 3D view that tell the user what to do next."""

from app.window.state.live import Live, is_virtual
from app.window.state.wording import spoken
from app.window.state.workspace import View, Workspace
from models.clouds import Subject

_STARTING = "Getting ready… The first start can take a minute"


def guidance(workspace: Workspace, *, editing_zones: bool) -> str:
    live, replay, picture = workspace.live, workspace.replay, workspace.picture
    if workspace.opening:
        return f"Opening {workspace.opening.name}…"
    if workspace.view is View.REPLAY and replay is None:
        return "Drop a .mkv recording here, or choose Open"
    if workspace.on_camera and (live is None or live.trouble):
        return "Waiting for the camera. Or choose another sensor below" if live else "Looking for a camera…"
    if picture is None:
        return _STARTING
    if workspace.model is None:
        return "Loading the model…" if workspace.loading else "Choose a model above to recognise gestures"
    if editing_zones:
        return "Drag on the floor to draw a zone" if picture.levelled else "Looking for the floor…"
    if live is None or workspace.view is View.REPLAY:
        analysing = replay and replay.analysis and replay.analysis.running
        return "This part is still being analysed…" if analysing and not picture.searched else ""

    if countdown_s := live.empty_room.countdown_s:
        return f"Leave the camera's view: {countdown_s}"
    if not picture.searched:
        return _STARTING
    if picture.figures and not any(figure.watched for figure in picture.figures):
        return "Step into a zone"
    if workspace.view is View.RECORD:
        return _for_recording(workspace)
    if live.simulated:
        return _for_simulation(live, workspace.model.labels)
    if workspace.model.subject is Subject.PAIR and len(picture.figures) < 2:
        return "Step in front of the camera with a partner, 2 to 4.5 m away"
    if not picture.figures:
        return "Step in front of the camera, 1.5 to 3.5 m away"
    return "" if live.saw_gesture_lately else "Make one of the gestures below"


def _for_recording(workspace: Workspace) -> str:
    if workspace.booth.finished:
        return "Recorded. Check the labels, or teach these gestures"
    return (
        "Press Start recording, then step back"
        if workspace.booth.gestures
        else "Name your gestures on the right"
    )


def _for_simulation(live: Live, labels: tuple[str, ...]) -> str:
    if not live.requestable:
        return "Nobody is in this room. Choose another sensor below"
    if set(labels).isdisjoint(live.requestable):
        return "This model knows none of these movements. Choose another above"
    if live.requested:
        return f"Next: {spoken(live.requested)}"
    return "" if live.was_asked else "Click a gesture below, and the figure makes it"


def simulation_notice(workspace: Workspace) -> str:
    live = workspace.live
    if not (live and workspace.on_camera and live.simulated):
        return ""
    if workspace.sensors and is_virtual(workspace.sensors[0].spec):
        return "Simulated Kinect: no camera was found"
    return "Simulated Kinect"
