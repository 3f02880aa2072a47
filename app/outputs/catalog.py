"""Every output there is."""

from app.outputs.keys import KeysOutput
from app.outputs.osc import OscOutput
from app.outputs.output import Output
from app.outputs.websocket import WebSocketOutput

OUTPUTS: dict[str, type[Output]] = {kind.name: kind for kind in (OscOutput, WebSocketOutput, KeysOutput)}
