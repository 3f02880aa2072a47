"""The two networks that find people. Both read upright patches of relief, in metres.

The scout glances at a small patch around many points and says which lie near a neck. The examiner looks at
a body-sized patch around one of those, and says whether it shows a person and which cells are theirs.
"""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from models.errors import ModelError
from models.relief import BODY, GLANCE, REACH_M

FORMAT = "kinesic-people/1"
SHIFT_UNIT_M = 0.2


class Scout(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(2 * GLANCE.rows * GLANCE.columns, 96),
            nn.ReLU(),
            nn.Linear(96, 64),
            nn.ReLU(),
            nn.Linear(64, 4),
        )

    def forward(self, relief: Tensor) -> tuple[Tensor, Tensor]:
        """(n, *GLANCE) -> the logit of a neck near by (n,), and the shift to it (n, 3) along the patch."""
        near = (relief.flatten(1) / 0.4).clamp(-1, 1)
        out = self.layers(torch.cat([near, 1 - 2 * near.abs()], dim=1)).float()
        return out[:, 0], out[:, 1:] * SHIFT_UNIT_M


class Block(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
        super().__init__(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))

    def fuse(self) -> None:
        """Fold the normalisation into the convolution, for inference."""
        convolution, norm = self[0], self[1]
        assert isinstance(convolution, nn.Conv2d)
        assert isinstance(norm, nn.BatchNorm2d)
        self[0] = fuse_conv_bn_eval(convolution, norm)
        del self[1]


class Examiner(nn.Module):
    """A U-Net whose narrowest level also passes through a dense layer, which knows where the anchor is."""

    below_m: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.down1 = Block(8, 16, 4, 2)
        self.down2 = nn.Sequential(Block(16, 48, 3, 2), Block(48, 48))
        self.down3 = nn.Sequential(Block(48, 80, 3, 2), Block(80, 80))
        self.down4 = Block(80, 64, 3, 2)
        self.summary = nn.Sequential(nn.Flatten(), nn.Linear(64 * 4 * 4, 128), nn.ReLU(inplace=True))
        self.verdict = nn.Linear(128, 4)
        self.layout = nn.Linear(128, 8 * 7 * 16)
        self.up3 = nn.Sequential(Block(80 + 16, 80), nn.Conv2d(80, 48, 1))
        self.up2 = nn.Sequential(Block(48, 32), nn.Conv2d(32, 16, 1))
        self.up1 = Block(16, 16)
        self.cells = nn.Conv2d(16 + 16, 4, 3, padding=1)
        below_m = (torch.arange(BODY.rows) + 0.5 - BODY.rows_above) * BODY.pitch_m
        self.register_buffer("below_m", below_m[:, None], persistent=False)

    def forward(self, relief: Tensor, origins: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`relief` is (n, *BODY); `origins` (n, 3) are the anchors along their patches' axes.

        Returns the logit of a person (n,), the shift to their neck (n, 3) and each cell's logit (n, *BODY).
        """
        half = self.down1(self._encode(relief, origins))
        quarter = self.down2(half)
        eighth = self.down3(quarter)
        summary = self.summary(self.down4(eighth))
        layout = self.layout(summary).view(-1, 8, 7, 16).permute(0, 3, 1, 2)
        rising = self.up3(torch.cat([eighth, layout], dim=1))
        rising = self.up2(quarter + functional.interpolate(rising, scale_factor=2))
        rising = self.up1(half + functional.interpolate(rising, scale_factor=2))
        cells = functional.pixel_shuffle(self.cells(torch.cat([rising, half], dim=1)), 2)
        verdict = self.verdict(summary).float()
        return verdict[:, 0], verdict[:, 1:] * SHIFT_UNIT_M, cells[:, 0].float()

    def _encode(self, relief: Tensor, origins: Tensor) -> Tensor:
        drop, distance = origins[:, 1, None, None], origins[:, 2, None, None]
        present = (relief.abs() < REACH_M - 0.01).float()
        channels = [
            relief,
            present,
            (relief * 4).clamp(-1, 1),
            (relief < 0.01 - REACH_M).float(),
            ((relief - relief.roll(1, 1)) * 10).clamp(-1, 1),
            ((relief - relief.roll(1, 2)) * 10).clamp(-1, 1),
            present
            * (self.below_m + (self.below_m + drop) * relief / distance),  # true height: floors are flat
            self.below_m.expand_as(relief),
        ]
        return torch.stack(channels, dim=-1).permute(0, 3, 1, 2)


class PeopleNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.scout = Scout()
        self.examiner = Examiner()


def save_people_net(net: PeopleNet, path: Path, card: Mapping[str, str]) -> None:
    weights = {name: tensor.cpu().contiguous() for name, tensor in net.state_dict().items()}
    weights = {name: tensor.half() if tensor.dim() > 1 else tensor for name, tensor in weights.items()}
    save_file(weights, path, {**card, "format": FORMAT})


def load_people_net(path: Path) -> PeopleNet:
    """The networks, ready for inference on the CPU."""
    net = PeopleNet()
    try:
        with safe_open(path, "pt") as stored:
            if (stored.metadata() or {}).get("format") != FORMAT:
                raise ModelError(f"{path} is not a people finder for this version. Install Kinesic again.")
            net.load_state_dict({name: stored.get_tensor(name) for name in stored.keys()})  # noqa: SIM118
    except (OSError, SafetensorError, RuntimeError) as error:
        raise ModelError(f"The people finder {path} is missing or damaged. Install Kinesic again.") from error
    for module in list(net.eval().modules()):
        if isinstance(module, Block):
            module.fuse()
    for module in net.modules():
        if isinstance(module, nn.Conv2d):
            module.weight.data = module.weight.data.contiguous(memory_format=torch.channels_last)
    return net.requires_grad_(False)
