"""What the settings fixtures hold."""

from app.outputs.spot import Spot
from app.settings import OutputChoice, Settings

MEANT = Settings(
    sensitivity=0.25,
    outputs={
        "osc": OutputChoice(on=True, options={"osc": ("127.0.0.1:9000",)}),
        "keys": OutputChoice(on=False, options={"key": ("おいで=right",)}),
    },
    everyone=True,
    spots={"azure:000123": Spot(0.5, 2.0, 1.0, 1.25)},
)
